//! Gathers every judge's criteria into one verdict.

use serde::{Deserialize, Serialize};
use soundstage_api::model::Usage;
use soundstage_api::wire::{Caller, ContentCheck, Finding, Role};
use soundstage_engine::{AppTable, Broke, End, Log, PlayedBy, Unfired, World};

use crate::judge::{
    Criterion, Question, Ruling, TextJudge, Verdict, answers, failed_events, final_state, sayings,
};
use crate::{Episode, Scenario};

/// The one criterion of a run in which a pack broke, and of one whose agent or user could not go on.
const PACK: &str = "pack";
const AGENT: &str = "agent";
const USER: &str = "user";
/// The criterion of a failure that may be due to files without contents.
const FILES: &str = "files";

/// What to tell of replies that were cut short.
pub const CUT_ADVICE: &str = "some replies were cut short or refused; \
                              to allow longer ones, give --model-arg max_tokens=N";

/// What `run --json` prints. It holds no wall-clock figure, so equal runs give equal outcomes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub scenario: String,
    pub verdict: Verdict,
    /// Those of the criteria that decided the verdict.
    pub reasons: Vec<String>,
    pub criteria: Vec<Criterion>,
    /// Absent if the run was not played here.
    pub ended: Option<Ending>,
    pub seed: u64,
    /// How many calls the agent made.
    pub calls: usize,
    #[serde(flatten)]
    pub effort: Effort,
    pub unfired: Vec<Unfired>,
    pub warnings: Vec<String>,
    /// The files that were read as empty, because nobody supplied them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    /// Unix seconds in the world.
    pub time: f64,
    pub cause: String,
}

/// What an agent spent on an episode.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effort {
    /// Calls of its model; for an agent that has none, its moves.
    pub steps: u64,
    /// Replies with no usable action, unknown tools, and arguments that do not fit.
    pub malformed: u64,
    /// Replies that ran into the limit on their length, or were refused.
    #[serde(skip_serializing_if = "is_zero")]
    pub cut: u64,
    /// Absent if no model told of any.
    pub tokens: Option<Usage>,
    /// Those of the user's model, which count towards no limit of the agent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_tokens: Option<Usage>,
    /// The limit that ended the episode.
    pub limit: Option<Limit>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Steps,
    Tokens,
    /// The agent's thinking time.
    Time,
    /// The scenario's own, in world time.
    Duration,
    /// The conversation outgrew the model's context.
    Context,
    /// Several replies in a row were cut short or refused.
    CutReplies,
    /// A conversation's own, on the messages of both sides.
    Messages,
    /// The same, on their failed calls.
    Errors,
}

impl Limit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Steps => "steps",
            Self::Tokens => "tokens",
            Self::Time => "time",
            Self::Duration => "duration",
            Self::Context => "context",
            Self::CutReplies => "cut_replies",
            Self::Messages => "messages",
            Self::Errors => "errors",
        }
    }
}

impl Outcome {
    pub fn new(scenario: &str, seed: u64, mut criteria: Vec<Criterion>) -> Self {
        if criteria.is_empty() {
            let reason =
                "nothing judges this scenario: it has no oracle steps, validation or validators";
            criteria.push(Criterion::new("scenario", Verdict::Undecided, reason));
        }
        let verdict =
            criteria.iter().map(|criterion| criterion.verdict).fold(Verdict::Pass, Verdict::max);
        let deciding = criteria.iter().filter(|criterion| criterion.verdict == verdict);
        let reasons = deciding
            .flat_map(|Criterion { name, reasons, .. }| {
                reasons.iter().map(move |reason| format!("{name}: {reason}"))
            })
            .collect();
        let (unfired, warnings) = (Vec::new(), Vec::new());
        Self {
            scenario: scenario.into(),
            verdict,
            reasons,
            criteria,
            ended: None,
            seed,
            calls: 0,
            effort: Effort::default(),
            unfired,
            warnings,
            missing_files: Vec::new(),
        }
    }

    /// Our lack is never the agent's failure: after reading files that had no contents, a `fail` is an
    /// `error`. Any other verdict stands.
    pub fn after_missing(mut self, files: Vec<String>) -> Self {
        let Some(first) = files.first() else { return self };
        let others =
            if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
        let lack = format!(
            "{first}{others} had no contents and read as empty; give them with --files DIR"
        );
        if self.verdict == Verdict::Fail {
            (self.verdict, self.reasons) = (Verdict::Error, vec![format!("{FILES}: {lack}")]);
            self.criteria.push(Criterion::new(FILES, Verdict::Error, &lack));
        }
        if !self.warnings.contains(&lack) {
            self.warnings.push(lack);
        }
        Self { missing_files: files, ..self }
    }

    /// Whether it is an `error` for want of [`Self::missing_files`], and for nothing else.
    pub fn is_error_of_files(&self) -> bool {
        self.criteria
            .last()
            .is_some_and(|last| last.name == FILES && last.verdict == Verdict::Error)
    }

    /// Without all that tells of the oracle's solution or the plan, for an agent that may play again.
    pub fn for_agent(&self) -> Self {
        let ended =
            self.ended.as_ref().map(|ending| Ending { time: ending.time, cause: String::new() });
        let (reasons, criteria, unfired, warnings, missing_files) = Default::default();
        Self { ended, reasons, criteria, unfired, warnings, missing_files, ..self.clone() }
    }

    /// For a run in which a pack broke.
    pub fn broken(scenario: &str, seed: u64, how: impl Into<String>) -> Self {
        Self::new(scenario, seed, vec![Criterion::new(PACK, Verdict::Error, how)])
    }

    /// For a run whose agent's or user's model, program or code failed. What it had done is not judged.
    pub(crate) fn abandoned(episode: &Episode, how: impl Into<String>) -> Self {
        let culprit = if episode.tally.has_user_failed { USER } else { AGENT };
        Self::with(episode, vec![Criterion::new(culprit, Verdict::Error, how)])
    }

    /// Adds what the agent spent. If a limit of its own stopped it, that is why the episode ended.
    pub(crate) fn add_effort(&mut self, effort: Effort) {
        if let (Some(limit), Some(ending)) = (effort.limit, &mut self.ended) {
            let is_shared = matches!(limit, Limit::Messages | Limit::Errors);
            let who = if is_shared { "conversation" } else { "agent" };
            ending.cause =
                format!("the {who} reached its limit on {}", limit.name().replace('_', " "));
        }
        if effort.cut > 0 {
            self.warnings.push(CUT_ADVICE.into());
        }
        self.effort = Effort { limit: effort.limit.or(self.effort.limit), ..effort };
    }

    /// Whether a limit or an error cut it short, as opposed to its coming to its own end.
    pub fn is_truncated(&self) -> bool {
        self.effort.limit.is_some() || self.verdict == Verdict::Error
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_error_of(AGENT) || self.is_error_of(USER)
    }

    /// Whether a pack broke, or the agent or the user could not go on.
    pub fn is_broken(&self) -> bool {
        self.is_error_of(PACK) || self.is_abandoned()
    }

    /// For [`Self::calls`].
    pub fn count_calls(apps: &AppTable, log: &Log) -> usize {
        let own = log.iter().filter(|entry| entry.caller == Caller::Agent);
        own.filter(|entry| apps.tool(entry.target).role != Some(Role::Aside)).count()
    }

    fn is_error_of(&self, culprit: &str) -> bool {
        matches!(&self.criteria[..], [Criterion { name, verdict: Verdict::Error, .. }] if name == culprit)
    }

    pub(crate) fn of(episode: &Episode) -> Self {
        let criteria = criteria(episode)
            .unwrap_or_else(|Broke(how)| vec![Criterion::new(PACK, Verdict::Error, how)]);
        let missing = episode.world.missing_files().iter().map(|path| path.to_string());
        Self::with(episode, criteria).after_missing(missing.collect())
    }

    fn with(episode: &Episode, criteria: Vec<Criterion>) -> Self {
        let (scenario, world) = (&episode.scenario, &episode.world);
        let limit = (world.end() == Some(&End::TimeUp)).then_some(Limit::Duration);
        Self {
            effort: Effort { limit, ..Effort::default() },
            ended: world.end().map(|end| Ending { time: world.now(), cause: describe(end, world) }),
            calls: Self::count_calls(world.apps(), world.log()),
            unfired: world.unfired(),
            ..Self::new(&scenario.id, scenario.seed, criteria)
        }
    }
}

fn criteria(episode: &Episode) -> Result<Vec<Criterion>, Broke> {
    let (scenario, world, text_judge) = (&episode.scenario, &episode.world, &*episode.text_judge);
    if let Some(End::Broke(broke)) = world.end() {
        return Err(broke.clone());
    }
    let mut criteria = Vec::new();
    if world.plan().judged_by_oracle {
        criteria.push(oracle_criterion(scenario, world.log(), text_judge));
    } else if episode.played_by == PlayedBy::Oracle && !world.plan().judged_by_state {
        criteria.extend(unsound(world));
    }
    if world.plan().judged_by_state {
        let reference = scenario.reference();
        criteria.push(unsound(reference).map_or_else(|| final_state(scenario, world), Ok)?);
    }
    criteria.extend(sayings(world));
    criteria.extend(answers(world));
    criteria.extend(world.watch_results().into_iter().map(|result| {
        Criterion::new(
            result.name,
            if result.passed { Verdict::Pass } else { Verdict::Fail },
            result.detail,
        )
    }));

    let mut findings = world.validate()?;
    if world.plan().validates && findings.is_empty() {
        criteria.push(Criterion::new("validation", Verdict::Undecided, "it names no criterion"));
    }
    for evaluator in &scenario.evaluators {
        findings.extend(world.evaluate(evaluator)?);
    }
    criteria.extend(findings.into_iter().map(|finding| decide(finding, text_judge)));
    Ok(criteria)
}

/// Whether a log matches the oracle's run.
pub fn oracle_criterion(scenario: &Scenario, log: &Log, text_judge: &dyn TextJudge) -> Criterion {
    let rubric = scenario.rubric();
    unsound(rubric.reference()).unwrap_or_else(|| {
        let mut judgement = rubric.judge(log, scenario.world().plan().turns.len(), text_judge);
        if judgement.verdict == Verdict::Pass {
            judgement.reasons.push(match judgement.results.len() {
                0 => "no write was needed, and none was made".into(),
                1 => "the one write that was needed was made, and no other".into(),
                count => format!("all {count} writes that were needed were made, and no other"),
            });
        }
        Criterion { name: "oracle".into(), verdict: judgement.verdict, reasons: judgement.reasons }
    })
}

fn unsound(oracle_run: &World) -> Option<Criterion> {
    let reasons = failed_events(oracle_run);
    (!reasons.is_empty()).then(|| Criterion {
        name: "scenario".into(),
        verdict: Verdict::Error,
        reasons,
    })
}

fn decide(
    Finding { name, passed, rationale, content }: Finding,
    text_judge: &dyn TextJudge,
) -> Criterion {
    let (verdict, reason) = match content {
        None if passed => (Verdict::Pass, "met".into()),
        None => (Verdict::Fail, "not met".into()),
        Some(ContentCheck { requirement, text }) => {
            match text_judge.rule(&Question::Content { requirement: requirement.clone(), text }) {
                Ruling::Accept => (Verdict::Pass, format!("met {requirement:?}")),
                Ruling::Reject(grounds) => {
                    (Verdict::Fail, format!("not met {requirement:?}; {grounds}"))
                }
                Ruling::Undecided => {
                    (Verdict::Undecided, format!("only a judge model can check {requirement:?}"))
                }
                Ruling::Error(error) => (Verdict::Error, error),
            }
        }
    };
    Criterion::new(
        name,
        verdict,
        if rationale.is_empty() { reason } else { format!("{reason} ({rationale})") },
    )
}

fn describe(end: &End, world: &World) -> String {
    let id = |event: &usize| &world.plan().events[*event].id;
    match end {
        End::Answered if world.plan().conversation.is_some() => "the conversation was ended".into(),
        End::Answered => "the last turn was answered".into(),
        End::Finished => "no more was done".into(),
        End::TurnFailed => format!("turn {} did not pass", world.replies()),
        End::TimeUp => "the scenario's duration was over".into(),
        End::Stopped(event) => format!("`{}` stopped it", id(event)),
        End::ValidatorFailed(event) => format!("the validator `{}` failed", id(event)),
        End::Broke(_) => "a pack broke".into(),
    }
}
