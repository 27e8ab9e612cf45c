//! An agent's log beside the rubric: which call could be which step.

use std::cell::RefCell;
use std::collections::HashMap;

use serde_json::Value;
use soundstage_api::time;
use soundstage_api::wire::{Caller, Object, Role};
use soundstage_engine::{Entry, EventIx, Log, Target};

use crate::judge::compare::{Likeness, compare, text};
use crate::judge::question::{Field, Question, Ruling, TextJudge};
use crate::judge::rubric::{Check, Rubric, Source, Step, judged_target};
use crate::judge::search::{self, TooHard};
use crate::judge::show::value_text;
use crate::judge::{Judgement, Verdict};

/// One of the agent's successful writes.
pub(crate) struct Write<'a> {
    pub entry: &'a Entry,
    /// Its place in the log.
    pub place: usize,
    pub turn: usize,
    pub target: Target,
    pub args: Object,
}

/// A call by the user or the environment, in the agent's run.
pub(crate) struct WorldCall<'a> {
    pub entry: &'a Entry,
    pub place: usize,
    pub turn: usize,
}

pub(crate) struct Attempt<'a> {
    pub rubric: &'a Rubric,
    pub turns: usize,
    /// How many of those turns the agent answered.
    pub answered: usize,
    pub steps: &'a [Step],
    pub writes: Vec<Write<'a>>,
    pub world_calls: HashMap<EventIx, WorldCall<'a>>,
    /// The writes of each turn and tool, in order.
    groups: HashMap<(usize, Target), Vec<usize>>,
    /// For pairs of a step and a write whose text has been put to the text judge.
    rulings: RefCell<HashMap<(usize, usize), Ruling>>,
}

/// For each step, the write that is taken for it.
pub(crate) type Pairing = Vec<Option<usize>>;

impl<'a> Attempt<'a> {
    pub fn new(rubric: &'a Rubric, log: &'a Log, turns: usize) -> Self {
        let (plan, apps) = (rubric.reference.plan(), rubric.reference.apps());
        let (mut writes, mut world_calls, mut groups) =
            (Vec::new(), HashMap::new(), HashMap::<_, Vec<_>>::new());
        let mut turn = 0;
        for (place, entry) in log.iter().enumerate() {
            let tool = apps.tool(entry.target);
            if turn == turns {
                break;
            } else if entry.caller != Caller::Agent {
                world_calls
                    .extend(entry.event.map(|event| (event, WorldCall { entry, place, turn })));
            } else if entry.outcome.is_ok() {
                let is_reply = tool.role == Some(Role::EndsTurn) && plan.conversation.is_none();
                // An agent may always close with an answer, even if the oracle does not.
                let is_spare = is_reply && plan.turns[turn].is_none();
                let args = (tool.write && !is_spare).then(|| entry.full_args(apps));
                if let Some(args) = args.filter(|args| tool.writes(args)) {
                    let target = judged_target(apps, entry.target);
                    groups.entry((turn, target)).or_default().push(writes.len());
                    writes.push(Write { entry, place, turn, target, args });
                }
                turn += usize::from(is_reply);
            }
        }
        let steps = &rubric.steps
            [..rubric.steps.iter().rposition(|step| step.turn < turns).map_or(0, |at| at + 1)];
        Self {
            rubric,
            turns,
            answered: turn,
            steps,
            writes,
            world_calls,
            groups,
            rulings: RefCell::default(),
        }
    }

    pub fn judge(&self, text_judge: &dyn TextJudge) -> Judgement {
        let (mut pairing, mut faults) = self.first_fit();
        let missed = self.missed_events();
        let (verdict, reasons) =
            if missed.is_empty() && faults.is_empty() && self.reworded(&pairing).is_empty() {
                (Verdict::Pass, Vec::new())
            } else if missed.is_empty() && self.counts_agree() {
                self.settle(&mut pairing, text_judge)
            } else {
                faults.extend(missed);
                (Verdict::Fail, faults)
            };
        let results = self.steps.iter().zip(pairing).filter_map(|(step, write)| {
            Some((step.event, self.writes[write?].entry.outcome.clone().ok()?))
        });
        Judgement { verdict, reasons, results: results.collect() }
    }

    /// Looks for a full pairing, putting no more text to the text judge than that pairing needs.
    pub fn settle(
        &self,
        pairing: &mut Pairing,
        text_judge: &dyn TextJudge,
    ) -> (Verdict, Vec<String>) {
        loop {
            let found = search::pair_up(self, false).and_then(|found| match found {
                Some(certain) => Ok(Some(certain)),
                None => search::pair_up(self, true),
            });
            *pairing = match found {
                Ok(Some(found)) => found,
                Ok(None) => return (Verdict::Fail, self.why_no_pairing()),
                Err(TooHard) => {
                    let reason = "there are too many look-alike calls to tell which is which";
                    return (Verdict::Error, vec![reason.into()]);
                }
            };
            let (mut undecided, mut rejected) = (Vec::new(), false);
            for (step, write) in self.reworded(pairing) {
                let ruling = text_judge.rule(&self.question(step, write));
                match &ruling {
                    Ruling::Accept => {}
                    Ruling::Reject(_) => rejected = true,
                    Ruling::Undecided => undecided.push(format!(
                        "{}: only a judge model can tell whether this is the same: {}",
                        self.describe_step(step),
                        self.differences(step, write, pairing).join("; ")
                    )),
                    Ruling::Error(error) => return (Verdict::Error, vec![error.clone()]),
                }
                self.rulings.borrow_mut().insert((step, write), ruling);
                if rejected {
                    break;
                }
            }
            if !rejected {
                return (
                    if undecided.is_empty() { Verdict::Pass } else { Verdict::Undecided },
                    undecided,
                );
            }
        }
    }

    pub fn counts_agree(&self) -> bool {
        self.steps.len() == self.writes.len() && self.extra_writes() == 0
    }

    /// How many writes go beyond the oracle's count for their turn and tool.
    pub fn extra_writes(&self) -> usize {
        let mut wanted = HashMap::<_, usize>::new();
        self.steps
            .iter()
            .for_each(|step| *wanted.entry((step.turn, step.target)).or_default() += 1);
        let beyond = |(group, writes): (_, &Vec<usize>)| {
            writes.len().saturating_sub(wanted.get(group).copied().unwrap_or(0))
        };
        self.groups.iter().map(beyond).sum()
    }

    /// The writes of the step's turn and tool.
    pub fn candidates(&self, step: usize) -> &[usize] {
        self.groups
            .get(&(self.steps[step].turn, self.steps[step].target))
            .map_or(&[], Vec::as_slice)
    }

    /// The pairs whose text differs and has not been accepted.
    fn reworded(&self, pairing: &Pairing) -> Vec<(usize, usize)> {
        let pairs = pairing.iter().enumerate().filter_map(|(step, write)| Some((step, (*write)?)));
        pairs
            .filter(|(step, write)| self.likeness(*step, *write, pairing) == Likeness::Reworded)
            .collect()
    }

    /// Of all arguments together. Those that come from a step not yet in `pairing` are passed over.
    pub fn likeness(&self, step: usize, write: usize, pairing: &[Option<usize>]) -> Likeness {
        let mut all = Likeness::Same;
        for check in &self.steps[step].checks {
            match self.check(check, write, |source| pairing.get(source).copied().flatten()) {
                Likeness::Same => {}
                Likeness::Reworded => all = Likeness::Reworded,
                wrong => return wrong,
            }
        }
        match self.ruling(step, write).filter(|_| all == Likeness::Reworded) {
            Some(Ruling::Accept) => Likeness::Same,
            Some(Ruling::Reject(_)) => Likeness::Different,
            _ => all,
        }
    }

    pub fn ruling(&self, step: usize, write: usize) -> Option<Ruling> {
        self.rulings.borrow().get(&(step, write)).cloned()
    }

    pub fn check(
        &self,
        check: &Check,
        write: usize,
        paired: impl Fn(usize) -> Option<usize>,
    ) -> Likeness {
        // Tools that are judged as one need not have the same parameters.
        let Some(actual) = self.writes[write].args.get(&check.name) else { return Likeness::Same };
        let user = self.rubric.user.as_ref().map_or("", |user| &user.name);
        if check.source.is_none() {
            return compare(&check.rule, &check.expected, actual, user);
        }
        match self
            .passed_on(check, paired)
            .map(|expected| compare(&check.rule, &expected, actual, user))
        {
            None | Some(Likeness::Same) => Likeness::Same,
            Some(_) => Likeness::Different,
        }
    }

    /// The value that a placeholder has in the agent's run, once its source is known.
    pub fn passed_on(
        &self,
        check: &Check,
        paired: impl Fn(usize) -> Option<usize>,
    ) -> Option<Value> {
        let (source, reference) = check.source.as_ref()?;
        let result = self.locate(*source, paired)?.0.outcome.as_ref().ok()?;
        Some(reference.pick(result).unwrap_or_default())
    }

    /// The entry that stands for a source in the agent's log, and its place there.
    pub fn locate(
        &self,
        source: Source,
        paired: impl Fn(usize) -> Option<usize>,
    ) -> Option<(&Entry, usize)> {
        match source {
            Source::Step(step) => {
                paired(step).map(|write| (self.writes[write].entry, self.writes[write].place))
            }
            Source::World(event) => {
                self.world_calls.get(&event).map(|world_call| (world_call.entry, world_call.place))
            }
        }
    }

    /// How long after the step's anchors a write came, if the step has a window and they are known.
    pub fn delay(
        &self,
        step: usize,
        write: usize,
        paired: impl Fn(usize) -> Option<usize>,
    ) -> Option<f64> {
        let anchors = self.steps[step].window.as_ref()?.anchors.iter();
        let times =
            anchors.map(|anchor| self.locate(*anchor, &paired).map(|(entry, _)| entry.time));
        let latest = times.collect::<Option<Vec<_>>>()?.into_iter().reduce(f64::max);
        Some(self.writes[write].entry.time - latest.unwrap_or(self.rubric.reference.plan().start))
    }

    pub fn is_on_time(
        &self,
        step: usize,
        write: usize,
        paired: impl Fn(usize) -> Option<usize>,
    ) -> bool {
        let window = self.steps[step].window.as_ref();
        window
            .zip(self.delay(step, write, paired))
            .is_none_or(|(window, delay)| window.seconds.contains(&delay))
    }

    /// A parent of the step that did not come before the write. Unpaired steps are passed over.
    pub fn parent_out_of_order(
        &self,
        step: usize,
        write: usize,
        pairing: &[Option<usize>],
    ) -> Option<Source> {
        self.steps[step].parents.iter().copied().find(|parent| {
            match self.locate(*parent, |step| pairing.get(step).copied().flatten()) {
                Some((_, place)) => place > self.writes[write].place,
                None => matches!(parent, Source::World(_)),
            }
        })
    }

    /// Each argument that is not the same, with both values.
    pub fn differences(&self, step: usize, write: usize, pairing: &Pairing) -> Vec<String> {
        let paired = |step: usize| pairing[step];
        let checks =
            self.steps[step].checks.iter().map(|check| (check, self.check(check, write, paired)));
        let checks: Vec<_> = checks.filter(|(_, likeness)| *likeness != Likeness::Same).collect();
        // Beside a plain fault, wording is beside the point.
        let only_wording = checks.iter().all(|(_, likeness)| *likeness == Likeness::Reworded);
        let faults = checks
            .into_iter()
            .filter(|(_, likeness)| only_wording || *likeness != Likeness::Reworded);
        faults
            .map(|(check, likeness)| {
                let expected =
                    self.passed_on(check, paired).unwrap_or_else(|| check.expected.clone());
                let (name, actual) =
                    (&check.name, value_text(&self.writes[write].args[&check.name], 240));
                let both = format!("`{name}` is {actual}, expected {}", value_text(&expected, 240));
                match likeness {
                    Likeness::Unfilled(blank) => {
                        format!("{both}: it holds the unfilled blank {blank:?}")
                    }
                    _ => both,
                }
            })
            .collect()
    }

    /// The step's free text on both sides, whether it differs or not: one field explains another.
    pub fn fields(&self, step: usize, write: usize) -> Vec<Field> {
        let checks = self.steps[step]
            .checks
            .iter()
            .filter(|check| check.rule.is_free_text() && check.source.is_none());
        checks
            .filter_map(|check| {
                let (expected, actual) =
                    (text(&check.expected), text(self.writes[write].args.get(&check.name)?));
                let field =
                    Field { name: check.name.clone(), rule: check.rule.clone(), expected, actual };
                (!field.expected.is_empty() || !field.actual.is_empty()).then_some(field)
            })
            .collect()
    }

    pub fn question(&self, step: usize, write: usize) -> Question {
        let Step { turn, time, target, .. } = self.steps[step];
        let day = time::format(time);
        Question::Call {
            task: self.rubric.tasks[..=turn].concat().trim_end().to_owned(),
            date: format!("{} {}", time::weekday(time), day.split(' ').next().unwrap_or(&day)),
            user: self.rubric.user.clone(),
            tool: self.rubric.reference.apps().full_name(target),
            fields: self.fields(step, write),
        }
    }
}
