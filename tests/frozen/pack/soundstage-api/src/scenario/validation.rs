use crate::wire::{ContentCheck, Finding};

/// A scenario's judgement: named criteria, all of which must hold. Each appears in the verdict.
///
/// ```
/// # use soundstage_api::Validation;
/// # let sent = ["Dear Ada, the plan is attached."];
/// let validation = Validation::new()
///     .check("one_email", sent.len() == 1)
///     .because(format!("{} were sent", sent.len()))
///     .check("has_greeting", sent[0].starts_with("Dear"));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Validation {
    pub(crate) findings: Vec<Finding>,
}

impl Validation {
    /// No criteria yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Success, for this reason.
    pub fn pass(rationale: impl Into<String>) -> Self {
        Self::new().check("validation", true).because(rationale)
    }

    /// Failure, for this reason.
    pub fn fail(rationale: impl Into<String>) -> Self {
        Self::new().check("validation", false).because(rationale)
    }

    /// Adds a criterion.
    pub fn check(mut self, name: impl Into<String>, passed: bool) -> Self {
        self.findings.push(Finding {
            name: name.into(),
            passed,
            rationale: String::new(),
            content: None,
        });
        self
    }

    /// Adds a criterion that a judge model decides: whether `text` meets `requirement`, such as "It
    /// apologises for the delay". With no model, the criterion is undecided.
    pub fn check_content(
        mut self,
        name: impl Into<String>,
        text: impl Into<String>,
        requirement: impl Into<String>,
    ) -> Self {
        let content = Some(ContentCheck { requirement: requirement.into(), text: text.into() });
        self.findings.push(Finding {
            name: name.into(),
            passed: false,
            rationale: String::new(),
            content,
        });
        self
    }

    /// Says what was found for the criterion added last.
    pub fn because(mut self, rationale: impl Into<String>) -> Self {
        if let Some(finding) = self.findings.last_mut() {
            finding.rationale = rationale.into();
        }
        self
    }
}
