//! What the agent must and must not say to the user.

use soundstage_api::wire::{Line, Saying};
use soundstage_api::words::Words;
use soundstage_engine::World;

use crate::judge::{Criterion, Verdict};

/// One criterion for each of the plan's sayings.
pub fn sayings(world: &World) -> Vec<Criterion> {
    if world.plan().sayings.is_empty() {
        return Vec::new();
    }
    let said = world.transcript(|_| false).into_iter().filter_map(|line| match line {
        Line::Agent(text) => Some(Words::of(&text)),
        _ => None,
    });
    let said = Vec::from_iter(said);
    let judge = |Saying { phrases, is_forbidden }: &Saying| {
        let found = phrases.iter().find(|phrase| said.iter().any(|words| words.has(phrase)));
        let reason = match (found, &phrases[..]) {
            (Some(phrase), _) => format!("the agent said {phrase:?}"),
            (None, [only]) => format!("the agent never said {only:?}"),
            (None, _) => format!("the agent said none of {phrases:?}"),
        };
        let verdict = if found.is_some() == *is_forbidden { Verdict::Fail } else { Verdict::Pass };
        Criterion::new(if *is_forbidden { "must_not_say" } else { "must_say" }, verdict, reason)
    };
    world.plan().sayings.iter().map(judge).collect()
}
