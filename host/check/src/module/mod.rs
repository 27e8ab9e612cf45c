//! Tries an agent or an environment in a small society.
//!
//! Pack code may crash or hang at any point, so [`examine`] runs in a worker of its own and tells its
//! [`News`] as it goes. An [`Examination`] gathers what arrives.

mod agent;
mod environment;
mod examiner;
mod test_society;

use anyhow::Result;
pub use environment::default_state;
pub(crate) use examiner::ExamineModule;
pub use examiner::Examiner;
use serde::{Deserialize, Serialize};
use soundstage_api::wire::{ComponentInfo, group};
use soundstage_engine::Catalog;
use soundstage_formats::text::shortened;

use crate::Finding;

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub catalog: &'a dyn Catalog,
    /// A resident or an app.
    pub info: &'a ComponentInfo,
    /// The environments that an agent lives in, beside those that it calls by name.
    pub companions: &'a [String],
    pub depth: Depth,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Depth {
    /// Constructs it, and reads what it says of itself.
    Shape,
    /// Also calls, steps, saves and restores it.
    Behaviour,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum News {
    /// Pack code is about to run for this check.
    Began(String),
    Checked(Check),
    Described(Description),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    /// What was seen, if all is well.
    pub outcome: Result<String, Finding>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Description {
    /// What its `kwargs` may hold.
    pub settings: String,
    /// Each tool's name and description.
    pub tools: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Examination {
    /// One for each name, with the worst that it found.
    pub checks: Vec<Check>,
    pub description: Description,
    under_way: Option<String>,
}

impl Check {
    pub fn passed(&self) -> bool {
        self.severity() < Some(crate::Severity::Error)
    }

    fn severity(&self) -> Option<crate::Severity> {
        self.outcome.as_ref().err().map(|finding| finding.severity)
    }
}

impl Examination {
    pub fn hear(&mut self, news: News) {
        match news {
            News::Began(name) => self.under_way = Some(name),
            News::Described(description) => self.description = description,
            News::Checked(check) => match self.checks.iter_mut().find(|its| its.name == check.name)
            {
                Some(earlier) if earlier.severity() < check.severity() => *earlier = check,
                Some(_) => {}
                None => self.checks.push(check),
            },
        }
    }

    /// The worker was lost, which fails the check that was under way.
    pub fn cut_short(&mut self, how: String, cure: &str) {
        let name = self.under_way.take().unwrap_or_else(|| "pack".into());
        let outcome = Err(Finding::error(&name, how, cure));
        self.hear(News::Checked(Check { name, outcome }));
    }

    pub fn passed(&self) -> bool {
        self.checks.iter().all(Check::passed)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.checks.iter().filter_map(|check| check.outcome.as_ref().err())
    }
}

pub fn examine(subject: Subject, tell: &mut dyn FnMut(News)) {
    let mut log = CheckLog { tell, has_failed: false };
    let summary = &subject.info.summary;
    log.check("description", || match summary.trim().is_empty() {
        false => Ok(summary.clone()),
        true => Err(Fault::warning(
            "it has no description",
            "write a doc comment on an agent's struct, or on an environment's `impl`; in Python, the class's docstring",
        )),
    });
    match subject.info.group.as_str() {
        group::RESIDENT => agent::examine(subject, &mut log),
        _ => environment::examine(subject, &mut log),
    }
}

struct CheckLog<'a> {
    tell: &'a mut dyn FnMut(News),
    has_failed: bool,
}

impl CheckLog<'_> {
    fn check(&mut self, name: &str, work: impl FnOnce() -> Result<String, Fault>) {
        (self.tell)(News::Began(name.into()));
        let outcome = work().map_err(|Fault(finding)| Finding { check: name.into(), ..finding });
        let check = Check { name: name.into(), outcome };
        self.has_failed |= !check.passed();
        (self.tell)(News::Checked(check));
    }
}

/// A finding that has yet to be given its check's name.
struct Fault(Finding);

impl Fault {
    const MEND: &str = "mend the module's code";

    fn error(message: impl std::fmt::Display, cure: &str) -> Self {
        Self(Finding::error("", format!("{message:#}"), cure))
    }

    fn warning(message: impl Into<String>, cure: &str) -> Self {
        Self(Finding::warning("", message, cure))
    }
}

impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        Self::error(error, Self::MEND)
    }
}

/// The start of a text that may be of any length.
fn excerpt(text: &str) -> String {
    shortened(text, 200)
}
