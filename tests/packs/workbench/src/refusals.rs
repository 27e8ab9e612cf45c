//! Scenarios that the host must refuse to play.

use soundstage_api::Call;
use soundstage_api::prelude::*;

use crate::notebook::Notebook;

#[derive(Deserialize, JsonSchema)]
pub struct Choice {
    fault: String,
}

/// Has the one fault that its config names.
#[scenario]
pub fn refused(stage: &mut Stage, choice: Choice) -> Result<()> {
    let book = stage.add::<Notebook>()?;
    stage.schedule(book.write("sound").with_id("opening"));
    stage.schedule(book.write("sound").oracle().with_id("step"));
    stage.schedule(book.write("sound").depends_on("culprit", 0).with_id("follower"));

    let by_name = |app, tool| Call::<Value>::new(app, tool).after(0);
    let write = || Call::<Value>::new("Notebook", "write");
    let culprit = match choice.fault.as_str() {
        "cycle" => book.read().depends_on("follower", 0),
        "unknown dependency" => book.read().depends_on("openning", 0),
        "oracle dependency" => book.read().depends_on("step", 0),
        "negative delay" => book.read().after(-1),
        "endless delay" => book.read().after(f64::INFINITY),
        "milliseconds" => book.read().at(1.7e12),
        "app" => by_name("Notbook", "read"),
        "tool" => by_name("Notebook", "raed"),
        "argument" => write().arg("txet", "hello").after(0),
        "missing argument" => write().after(0),
        "argument type" => write().arg("text", 7).after(0),
        "placeholder" => book.write("{{openning}}").after(0),
        _ => book.read().after(0),
    };
    stage.schedule(culprit.with_id("culprit"));

    match choice.fault.as_str() {
        "duplicate id" => drop(stage.schedule(book.read().with_id("opening"))),
        "oracle tool" => drop(stage.schedule(book.announce().oracle())),
        "polling" => drop(stage.schedule(Event::when(|_| Ok(true)).every_ticks(0))),
        "duplicate app" => drop(stage.add::<Notebook>()?),
        "late start" => stage.starts_at("2024-01-01 00:00:00")?,
        "set-up" => stage.run(book.fumble())?,
        "tick" => stage.ticks_every(0),
        "endless tick" => stage.ticks_every(f64::INFINITY),
        "duration" => stage.lasts(-1),
        "evaluator" => stage.evaluate_with("call_budjet", ())?,
        _ => {}
    }
    Ok(())
}
