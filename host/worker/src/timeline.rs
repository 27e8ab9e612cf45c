//! What happened in a world, in words.

use serde::{Deserialize, Serialize};
use soundstage_api::wire::Caller;
use soundstage_engine::{Kind, World};
use soundstage_episode::judge::{call_text, value_text};

#[derive(Serialize, Deserialize)]
pub struct Moment {
    pub time: f64,
    pub who: String,
    pub what: String,
}

/// Every call, and every other event that happened, in order.
pub fn timeline(world: &World) -> Vec<Moment> {
    let calls = world.log().iter().map(|entry| {
        let who = match entry.caller {
            Caller::Agent if entry.event.is_some() => "oracle",
            Caller::Agent => "agent",
            Caller::User => "user",
            _ => "world",
        };
        let answer = match &entry.outcome {
            Ok(result) if result.text() == "null" => String::new(),
            Ok(result) => format!("  → {}", value_text(&result.value(), 48)),
            Err(error) => format!("  ✗ {}", soundstage_scenarios::python::split_traceback(error).0),
        };
        Moment {
            time: entry.time,
            who: who.into(),
            what: call_text(world.apps(), entry.target, &entry.args) + &answer,
        }
    });
    let others = world.plan().events.iter().enumerate().filter_map(|(at, event)| {
        let (who, what) = match event.kind {
            Kind::Condition(_) => ("when", "came true"),
            Kind::Validator(_) | Kind::AgentValidator(_) => ("check", "is satisfied"),
            Kind::Stop => ("stop", "ends the episode"),
            _ => return None,
        };
        Some(Moment {
            time: world.time_of(at)?,
            who: who.into(),
            what: format!("`{}` {what}", event.id),
        })
    });
    let mut moments: Vec<_> = calls.chain(others).collect();
    moments.sort_by(|a, b| a.time.total_cmp(&b.time));
    moments
}
