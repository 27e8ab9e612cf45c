//! A config, a steps file and a table of profiles: the society is built, stepped, saved and restored.

use anyhow::{Result, ensure};
use serde_json::Value;
use soundstage_episode::society::{Question, Society, SocietyIo};
use soundstage_formats::config::Node;
use soundstage_runs::society::{InitConfig, Steps, first_state};

use super::BETWEEN_FILES;
use crate::rig::REGISTRY;

const MAX_COUNT: f64 = 20.0;

pub fn run(input: &[u8]) -> Result<()> {
    let text = soundstage_formats::text::decode(input)?;
    let mut files = text.splitn(3, BETWEEN_FILES);
    let [config, steps, table] = [(); 3].map(|()| files.next().unwrap_or_default());
    let (config, steps) = (Node::parse("config", config)?, Node::parse("steps", steps)?);
    ensure!(!is_crowded(&config), "it has too many agents to be quick");

    let table = table.to_owned();
    let config = InitConfig::of(config, "".into(), move |_| Ok(table.clone()))?;
    let mut society = first_state(&*REGISTRY, config, Steps::of(&steps)?)?;
    society.start(&mut SocietyIo::default())?;
    for entry in steps.to_value()["steps"].as_array().into_iter().flatten().take(8) {
        make(entry, &mut society)?;
    }

    let (saved, agents) = society.save().unwrap();
    let restored = Society::restore(&*REGISTRY, &saved, agents);
    let restored = restored.unwrap_or_else(|error| panic!("it cannot be restored: {error:#}"));
    assert_eq!(as_text(&restored), as_text(&society), "it is changed by restoring");
    Ok(())
}

fn is_crowded(config: &Node) -> bool {
    let populations = config.get("agents").and_then(Node::as_list).unwrap_or_default();
    let mut counts = populations.iter().filter_map(|it| it.get("count")?.as_text()?.parse().ok());
    counts.any(|count: f64| count > MAX_COUNT)
}

/// An entry's first move. The real runner cannot be used, as it names files after what it reads.
fn make(entry: &Value, society: &mut Society) -> Result<()> {
    let outside = &mut SocietyIo::default();
    if entry["type"] == "run" {
        society.step(entry["tick"].as_f64().unwrap_or(1.0), outside)?;
    } else if let Some(call) = entry["call"].as_str() {
        let target = society.world().apps().offered(call, |_| true)?;
        let _ = society.call(None, target, &entry["args"].to_string(), outside)?;
    } else if let Ok(asked) = serde_json::from_value::<Vec<Question>>(entry["questions"].clone()) {
        let everyone: Vec<_> = society.agents().map(|(id, ..)| id).collect();
        society.poll(&everyone, &asked, outside)?;
    }
    society.statistics(outside)?;
    Ok(())
}

fn as_text(society: &Society) -> String {
    let (saved, agents) = society.save().unwrap();
    serde_json::to_string(&(saved, agents.collect::<Result<Vec<_>>>().unwrap())).unwrap()
}
