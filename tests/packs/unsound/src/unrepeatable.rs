//! Scenarios whose runs do not repeat, or do not survive being saved.

use std::collections::HashMap;
use std::process;
use std::time::UNIX_EPOCH;

use soundstage_api::prelude::*;

use crate::helpdesk::with_task;

pub fn register(registry: &mut Registry) {
    registry.app::<Sloppy>();
    registry.scenario(reads_the_real_clock);
    registry.scenario(lists_a_hash_map);
    registry.scenario(reads_the_process_id);
    registry.scenario(skips_what_the_agent_wrote);
    registry.scenario(skips_what_the_world_wrote);
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sloppy {
    #[serde(skip)]
    count: u32,
}

// Each read takes an argument, or `check` would call it in every scenario that has the app.
/// One bad habit in each tool.
#[app]
impl Sloppy {
    /// The real time, in whole seconds, so that two quick runs agree.
    pub fn clock(&self, _zone: String) -> Result<u64> {
        Ok(UNIX_EPOCH.elapsed()?.as_secs())
    }

    /// Two names, so that two runs agree half the time.
    pub fn names(&self, _team: String) -> Vec<&'static str> {
        HashMap::from([("Ada", ()), ("Bo", ())]).into_keys().collect()
    }

    /// Add to a count that is never saved.
    pub fn count_up(&mut self) {
        self.count += 1;
    }

    /// Whether the count is this number.
    pub fn counted(&self, count: u32) -> bool {
        self.count == count
    }
}

/// A sound task, with the app beside it.
fn with_sloppy(stage: &mut Stage) -> Result<SloppyHandle> {
    let (desk, task) = with_task(stage)?;
    stage.schedule(desk.open_ticket("Printer").oracle().depends_on(&task, 1));
    stage.add::<Sloppy>()
}

/// A tool tells the real time.
#[scenario]
fn reads_the_real_clock(stage: &mut Stage) -> Result<()> {
    let sloppy = with_sloppy(stage)?;
    stage.schedule(sloppy.clock("UTC").oracle().depends_on("task", 1).with_id("look"));
    Ok(())
}

/// A tool lists a `HashMap`.
#[scenario]
fn lists_a_hash_map(stage: &mut Stage) -> Result<()> {
    let sloppy = with_sloppy(stage)?;
    stage.schedule(sloppy.names("Support").oracle().depends_on("task", 1).with_id("look"));
    Ok(())
}

/// The plan holds the process id.
#[scenario]
fn reads_the_process_id(stage: &mut Stage) -> Result<()> {
    let (desk, task) = with_task(stage)?;
    let report = desk.open_ticket(process::id().to_string());
    stage.schedule(report.oracle().depends_on(&task, 1).with_id("report"));
    Ok(())
}

/// The oracle reads back a count that saving loses.
#[scenario]
fn skips_what_the_agent_wrote(stage: &mut Stage) -> Result<()> {
    let sloppy = with_sloppy(stage)?;
    let up = stage.schedule(sloppy.count_up().oracle().depends_on("task", 1));
    stage.schedule(sloppy.counted(1).oracle().depends_on(&up, 1).with_id("look"));
    Ok(())
}

/// Only the validation reads a count that saving loses.
#[scenario]
fn skips_what_the_world_wrote(stage: &mut Stage) -> Result<()> {
    let sloppy = with_sloppy(stage)?;
    stage.schedule(sloppy.count_up().depends_on("task", 1));
    stage.judge_by_oracle(true);
    stage.validate(move |world| Ok(Validation::new().check("once", world.ask(sloppy.counted(1))?)));
    Ok(())
}
