//! Scenarios in which `check` must find nothing.

use soundstage_api::prelude::*;

use crate::helpdesk::{Helpdesk, with_task};

pub fn register(registry: &mut Registry) {
    registry.scenario(sound_by_oracle);
    registry.scenario(sound_by_every_judge);
    registry.scenario(sound_without_a_task);
}

/// Judged by the oracle alone, on declared and undeclared comparisons.
#[scenario]
fn sound_by_oracle(stage: &mut Stage) -> Result<()> {
    let (desk, task) = with_task(stage)?;
    let report = (desk.open_ticket("The printer is jammed").priority(1).queue("hardware"))
        .labels(["office", "paper"])
        .phone("+32 12 34")
        .note("Second floor");
    stage.schedule(report.oracle().depends_on(&task, 1).with_id("report"));
    Ok(())
}

/// Judged by the oracle, a state check, a content check and an evaluator.
#[scenario]
fn sound_by_every_judge(stage: &mut Stage) -> Result<()> {
    let (desk, task) = with_task(stage)?;
    stage.schedule(desk.open_ticket("Printer").oracle().depends_on(&task, 1));
    stage.judge_by_oracle(true);
    stage.validate(move |world| {
        let titles = world.ask(desk.titles())?;
        Ok(Validation::new().check("reported", !titles.is_empty()).check_content(
            "polite",
            titles.join("\n"),
            "It insults nobody",
        ))
    });
    stage.evaluate_with("few_tickets", json!({"most": 1}))
}

/// Doing nothing passes, and nothing was asked.
#[scenario]
fn sound_without_a_task(stage: &mut Stage) -> Result<()> {
    let desk = stage.add::<Helpdesk>()?;
    stage.schedule(desk.open_ticket("Printer").after(5));
    stage.validate(move |world| {
        Ok(Validation::new().check("arrived", world.ask(desk.titles())?.len() == 1))
    });
    Ok(())
}
