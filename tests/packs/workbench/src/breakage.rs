//! Pack code that goes wrong, in each place where pack code runs.

use std::hint::black_box;
use std::{process, thread};

use soundstage_api::prelude::*;

use crate::notebook::Notebook;

pub fn register(registry: &mut Registry) {
    registry.app::<Hazard>();
    registry.scenario(breaks);
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mishap {
    Error,
    Panic,
    Overflow,
    Exit,
    Hang,
    Print,
}

impl Mishap {
    fn happen(self) -> Result<()> {
        match self {
            Self::Error => bail!("out of cheese"),
            Self::Panic => panic!("out of cheese"),
            Self::Overflow => drop(black_box(descend(u64::MAX))),
            Self::Exit => process::exit(0),
            Self::Hang => loop {
                thread::park();
            },
            Self::Print => println!("hello from the pack"),
        }
        Ok(())
    }
}

fn descend(levels: u64) -> Vec<u64> {
    if levels == 0 { Vec::new() } else { black_box(descend(levels - 1)).repeat(2) }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hazard {
    on_wake: Option<Mishap>,
    on_drop: Option<Mishap>,
}

/// Goes wrong on request.
#[app]
impl Hazard {
    /// Go wrong now.
    pub fn trip(&self, how: Mishap) -> Result<()> {
        how.happen()
    }

    /// Go wrong in a second.
    pub fn trip_on_wake(&mut self, ctx: &mut Context, how: Mishap) -> Result<()> {
        self.on_wake = Some(how);
        ctx.wake_at(ctx.now() + 1.0)
    }

    /// Go wrong when this state is dropped: by the host later, or at once if the call fails.
    pub fn trip_on_drop(&mut self, how: Mishap, #[default(false)] fail: bool) -> Result<()> {
        self.on_drop = Some(how);
        ensure!(!fail, "the call failed");
        Ok(())
    }

    #[hook(wake)]
    fn wake(&mut self, _: &mut Context) -> Result<()> {
        self.on_wake.map_or(Ok(()), Mishap::happen)
    }
}

impl Drop for Hazard {
    fn drop(&mut self) {
        let _ = self.on_drop.map(Mishap::happen);
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Accident {
    place: String,
    how: Mishap,
}

/// Goes wrong as its config says, and would pass otherwise.
#[scenario]
fn breaks(stage: &mut Stage, accident: Accident) -> Result<()> {
    let (hazard, book) = (stage.add::<Hazard>()?, stage.add::<Notebook>()?);
    let Accident { place, how } = accident;
    let test = move |_: &World| how.happen().map(|()| true);
    match place.as_str() {
        "build" => how.happen()?,
        // Ignoring the result must not hide a panic.
        "set-up" => drop(stage.run(hazard.trip(how))),
        "tool" => drop(stage.schedule(hazard.trip(how))),
        "nested" => drop(stage.schedule(book.relay("Hazard", "trip").args(json!({"how": how})))),
        "wake" => drop(stage.schedule(hazard.trip_on_wake(how))),
        "drop" => drop(stage.schedule(hazard.trip_on_drop(how))),
        "rollback" => drop(stage.schedule(hazard.trip_on_drop(how).fail(true))),
        "condition" => drop(stage.schedule(Event::when(test))),
        "milestone" => drop(stage.schedule(Event::validator().milestone("reached", test))),
        "validation" => stage.validate(move |_| how.happen().map(|()| Validation::new())),
        _ => {}
    }
    stage.schedule(book.write("the end").after(5));
    stage.validate(|_| Ok(Validation::pass("nothing broke")));
    Ok(())
}
