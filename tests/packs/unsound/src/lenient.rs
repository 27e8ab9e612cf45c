//! Scenarios that a wrong run passes.

use soundstage_api::prelude::*;

use crate::helpdesk::with_task;

pub fn register(registry: &mut Registry) {
    registry.scenario(nothing_passes_the_validation);
    registry.scenario(nothing_passes_the_oracle);
    registry.scenario(dropped_write_passes);
    registry.scenario(corrupted_argument_passes);
    registry.scenario(stray_write_passes);
}

/// Has the oracle open tickets with these titles, and judges by the titles that are open at the end.
fn judged_by_titles(stage: &mut Stage, oracle: &[&str], test: fn(&[String]) -> bool) -> Result<()> {
    let (desk, task) = with_task(stage)?;
    for title in oracle {
        stage.schedule(desk.open_ticket(*title).oracle().depends_on(&task, 1).with_id(*title));
    }
    stage.validate(move |world| {
        Ok(Validation::new().check("titles", test(&world.ask(desk.titles())?)))
    });
    Ok(())
}

/// The validation holds from the start.
#[scenario]
fn nothing_passes_the_validation(stage: &mut Stage) -> Result<()> {
    judged_by_titles(stage, &[], <[String]>::is_empty)
}

/// The oracle only reads.
#[scenario]
fn nothing_passes_the_oracle(stage: &mut Stage) -> Result<()> {
    let (desk, task) = with_task(stage)?;
    stage.schedule(desk.titles().oracle().depends_on(&task, 1));
    Ok(())
}

/// The second ticket is optional.
#[scenario]
fn dropped_write_passes(stage: &mut Stage) -> Result<()> {
    judged_by_titles(stage, &["Printer", "Scanner"], |titles| {
        titles == ["Printer"] || titles == ["Printer", "Scanner"]
    })
}

/// Any one ticket will do.
#[scenario]
fn corrupted_argument_passes(stage: &mut Stage) -> Result<()> {
    judged_by_titles(stage, &["Printer"], |titles| titles.len() == 1)
}

/// Further tickets go unnoticed.
#[scenario]
fn stray_write_passes(stage: &mut Stage) -> Result<()> {
    judged_by_titles(stage, &["Printer"], |titles| titles.contains(&"Printer".into()))
}
