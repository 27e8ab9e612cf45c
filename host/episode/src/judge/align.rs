//! The oracle's writes beside the agent's, for a person to read.

use serde::Serialize;
use serde_json::Value;
use soundstage_engine::{EventIx, Log};

use crate::judge::attempt::{Attempt, Pairing};
use crate::judge::{Likeness, Question, Rubric, Ruling, TextJudge};

/// An oracle step, the write that the judge takes for it, or both.
pub struct Pair {
    pub event: Option<EventIx>,
    /// The write's place in the log.
    pub place: Option<usize>,
    pub fit: Fit,
    pub arguments: Vec<Argument>,
    /// Why the write came at the wrong time.
    pub misplaced: Option<String>,
    /// What a judge model has to decide about it.
    pub question: Option<Question>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    Matched,
    Undecided,
    Wrong,
    Missing,
    Extra,
}

pub struct Argument {
    pub name: String,
    pub expected: Option<Value>,
    pub actual: Option<Value>,
    pub likeness: Likeness,
}

impl Rubric {
    /// Every step in the oracle's order, and then the writes that stand for none.
    pub fn align(&self, log: &Log, text_judge: &dyn TextJudge) -> Vec<Pair> {
        let attempt = Attempt::new(self, log, self.reference.plan().turns.len());
        let (mut pairing, _) = attempt.first_fit();
        if attempt.counts_agree() {
            attempt.settle(&mut pairing, text_judge);
        }
        let mut is_taken = vec![false; attempt.writes.len()];
        pairing.iter().flatten().for_each(|write| is_taken[*write] = true);
        let extra = attempt.writes.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken).map(
            |(write, _)| {
                let arguments = write.args.iter().map(|(name, value)| Argument {
                    name: name.clone(),
                    expected: None,
                    actual: Some(value.clone()),
                    likeness: Likeness::Same,
                });
                let (place, arguments) = (Some(write.place), arguments.collect());
                Pair {
                    event: None,
                    place,
                    fit: Fit::Extra,
                    arguments,
                    misplaced: None,
                    question: None,
                }
            },
        );
        (0..pairing.len())
            .map(|step| attempt.pair(step, &pairing, text_judge))
            .chain(extra)
            .collect()
    }
}

impl Attempt<'_> {
    fn pair(&self, step: usize, pairing: &Pairing, text_judge: &dyn TextJudge) -> Pair {
        let (write, paired) = (pairing[step], |step: usize| pairing[step]);
        let arguments = self.steps[step].checks.iter().map(|check| Argument {
            name: check.name.clone(),
            expected: self.passed_on(check, paired).or_else(|| Some(check.expected.clone())),
            actual: write.and_then(|write| self.writes[write].args.get(&check.name).cloned()),
            likeness: write.map_or(Likeness::Same, |write| self.check(check, write, paired)),
        });
        let arguments: Vec<_> = arguments.collect();
        let has = |wanted: fn(Likeness) -> bool| arguments.iter().any(|it| wanted(it.likeness));
        let misplaced = write.and_then(|write| self.misplaced(step, write, pairing));
        let is_wrong =
            misplaced.is_some() || has(|it| !matches!(it, Likeness::Same | Likeness::Reworded));
        let reworded = write.filter(|_| !is_wrong && has(|it| it == Likeness::Reworded));
        let question = reworded.map(|write| self.question(step, write));
        let fit = match (write, question.as_ref().map(|question| text_judge.rule(question))) {
            (None, _) => Fit::Missing,
            _ if is_wrong => Fit::Wrong,
            (_, None | Some(Ruling::Accept)) => Fit::Matched,
            (_, Some(Ruling::Reject(_))) => Fit::Wrong,
            (_, Some(Ruling::Undecided | Ruling::Error(_))) => Fit::Undecided,
        };
        let (event, place) =
            (Some(self.steps[step].event), write.map(|write| self.writes[write].place));
        Pair { event, place, fit, arguments, misplaced, question }
    }
}
