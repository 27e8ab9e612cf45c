//! What happens around a request. Each twist writes a task's script, and gives the user's opening words.

pub mod adaptability;
pub mod ambiguity;
pub mod conversation;
pub mod time;

use crate::questions::DrawQuestion;
use crate::script::{OPENING, StepIx, Timing};
use crate::task::{DrawErrand, Task};
use crate::wording;

/// An errand, with no twist.
pub fn plainly(task: &mut Task, draw: DrawErrand) -> Option<String> {
    let part = task.part(draw)?;
    let opening = task.sentence(&part.what.request);
    let done = task.script.perform(part, OPENING, Timing::ANY);
    task.report(done);
    Some(opening)
}

pub fn ask(task: &mut Task, draw: DrawQuestion) -> Option<String> {
    let part = task.part(draw)?;
    let read = task.script.call(part.reads, OPENING);
    task.script.oracle_says(part.what.reply, read);
    task.script.answer = Some(part.what.answer);
    Some(part.what.text)
}

impl Task {
    fn sentence(&mut self, request: &str) -> String {
        wording::sentence(&mut self.story.chance, request)
    }

    /// The oracle says that it is done.
    pub fn report(&mut self, after: StepIx) -> StepIx {
        self.script.oracle_says(wording::done(&mut self.story.chance), after)
    }
}
