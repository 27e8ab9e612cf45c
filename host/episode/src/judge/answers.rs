//! The values that the agent must give the user.

use soundstage_api::answer::{Reading, TypedAnswer};
use soundstage_api::wire::Line;
use soundstage_engine::World;

use crate::judge::{Criterion, Verdict};

/// One criterion for each of the plan's answers.
pub fn answers(world: &World) -> Vec<Criterion> {
    if world.plan().answers.is_empty() {
        return Vec::new();
    }
    let (mut question, mut said) = (String::new(), Vec::new());
    for line in world.transcript(|_| false) {
        match line {
            Line::User(text) => question += &(text + "\n"),
            Line::Agent(text) => said.push(text),
            _ => {}
        }
    }
    let judge = |answer: &TypedAnswer| {
        let mut readings = said.iter().rev().map(|text| answer.read(text, &question));
        let reading = readings.find(|it| *it != Reading::Silent).unwrap_or(Reading::Silent);
        let value = &answer.value;
        let reason = match reading {
            Reading::Right => format!("the agent answered {value:?}"),
            Reading::Silent => format!("the agent gave no answer; it is {value:?}"),
            Reading::Wrong => format!("the agent gave another answer than {value:?}"),
            Reading::Guesses => format!("the agent gave {value:?} only among other values"),
            Reading::Denied => format!("the agent denied {value:?}"),
        };
        let verdict = if reading == Reading::Right { Verdict::Pass } else { Verdict::Fail };
        Criterion::new("answer", verdict, reason)
    };
    world.plan().answers.iter().map(judge).collect()
}
