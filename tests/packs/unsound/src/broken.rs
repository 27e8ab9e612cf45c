//! Scenarios that cannot be built, or cannot be passed.

use std::time::Duration;
use std::{process, thread};

use soundstage_api::prelude::*;

use crate::helpdesk::with_task;

pub fn register(registry: &mut Registry) {
    registry.scenario(graph_has_a_cycle);
    registry.scenario(graph_names_no_event);
    registry.scenario(event_comes_too_late);
    registry.scenario(oracle_call_fails);
    registry.scenario(oracle_misses_the_validation);
    registry.scenario(pack_panics);
    registry.scenario(pack_crashes);
}

/// Two steps wait for each other.
#[scenario]
fn graph_has_a_cycle(stage: &mut Stage) -> Result<()> {
    let (desk, _) = with_task(stage)?;
    stage.schedule(desk.open_ticket("Hen").oracle().depends_on("egg", 1).with_id("hen"));
    stage.schedule(desk.open_ticket("Egg").oracle().depends_on("hen", 1).with_id("egg"));
    Ok(())
}

/// A dependency is misspelt.
#[scenario]
fn graph_names_no_event(stage: &mut Stage) -> Result<()> {
    let (desk, _) = with_task(stage)?;
    stage.schedule(desk.open_ticket("Printer").oracle().depends_on("tasks", 1).with_id("report"));
    Ok(())
}

/// An event is due after the end.
#[scenario]
fn event_comes_too_late(stage: &mut Stage) -> Result<()> {
    let (desk, task) = with_task(stage)?;
    stage.lasts(60);
    stage.schedule(desk.open_ticket("Printer").oracle().depends_on(&task, 1));
    stage.schedule(desk.open_ticket("Scanner").after(120).with_id("latecomer"));
    Ok(())
}

/// The oracle closes a ticket that was never opened.
#[scenario]
fn oracle_call_fails(stage: &mut Stage) -> Result<()> {
    let (desk, task) = with_task(stage)?;
    stage.schedule(desk.close_ticket("unknown").oracle().depends_on(&task, 1).with_id("close"));
    Ok(())
}

/// The validation wants another ticket than the oracle opens.
#[scenario]
fn oracle_misses_the_validation(stage: &mut Stage) -> Result<()> {
    let (desk, task) = with_task(stage)?;
    stage.schedule(desk.open_ticket("Scanner").oracle().depends_on(&task, 1));
    stage.validate(move |world| {
        Ok(Validation::new().check("printer_reported", world.ask(desk.titles())? == ["Printer"]))
    });
    Ok(())
}

/// The validation panics.
#[scenario]
fn pack_panics(stage: &mut Stage) -> Result<()> {
    with_task(stage)?;
    stage.validate(|_| panic!("out of toner"));
    Ok(())
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Manner {
    /// Hang first. It is an option so that checking the whole pack stays quick.
    hang: bool,
}

/// Building it ends the process.
#[scenario]
fn pack_crashes(_: &mut Stage, manner: Manner) -> Result<()> {
    if manner.hang {
        thread::sleep(Duration::MAX);
    }
    process::abort()
}
