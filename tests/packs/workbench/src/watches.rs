//! Conditions and validators, which the agent sets off by writing notes.

use soundstage_api::prelude::*;

use crate::notebook::Notebook;

pub fn register(registry: &mut Registry) {
    registry.scenario(condition);
    registry.scenario(clock_condition);
    registry.scenario(validator);
    registry.scenario(lapsing_minefield);
    registry.scenario(agent_validator);
    registry.scenario(meddling_validation);
}

/// Polls for the note `go` every ten seconds, for a minute.
#[scenario]
fn condition(stage: &mut Stage) -> Result<()> {
    stage.ticks_every(2);
    let book = stage.add::<Notebook>()?;
    let go = stage.schedule(Event::when(book.holds("go")).every_ticks(5).timeout(30).with_id("go"));
    stage.schedule(book.write("released").depends_on(&go, 3).with_id("successor"));
    Ok(())
}

/// One condition that time alone makes true, and one that nothing does.
#[scenario]
fn clock_condition(stage: &mut Stage) -> Result<()> {
    let book = stage.add::<Notebook>()?;
    let noon = stage.schedule(Event::when(|world| Ok(world.now() >= 99.5)));
    stage.schedule(book.write("released").depends_on(&noon, 0));
    stage.schedule(Event::when(|_| Ok(false)).with_id("never"));
    Ok(())
}

/// Wants the notes `a` and `b` within a minute, and never `mine`.
#[scenario]
fn validator(stage: &mut Stage) -> Result<()> {
    let book = stage.add::<Notebook>()?;
    let watch = Event::validator()
        .minefield("mine", book.holds("mine"))
        .milestone("a", book.holds("a"))
        .milestone("b", book.holds("b"));
    let watch = stage.schedule(watch.timeout(60).with_id("watch"));
    stage.schedule(book.write("released").depends_on(&watch, 5).with_id("successor"));
    Ok(())
}

/// Forbids the note `mine` for a minute.
#[scenario]
fn lapsing_minefield(stage: &mut Stage) -> Result<()> {
    let book = stage.add::<Notebook>()?;
    let watch =
        stage.schedule(Event::validator().minefield("mine", book.holds("mine")).timeout(60));
    stage.schedule(book.write("released").depends_on(&watch, 0));
    Ok(())
}

/// Wants the agent to read within a minute, and never to make a call that fails.
#[scenario]
fn agent_validator(stage: &mut Stage) -> Result<()> {
    let book = stage.add::<Notebook>()?;
    let watch = Event::agent_validator()
        .milestone("reads", move |_, call| Ok(call.matches(book.read())))
        .minefield("fails", |_, call| Ok(call.error.is_some()));
    let watch = stage.schedule(watch.timeout(60).with_id("watch"));
    stage.schedule(book.write("released").depends_on(&watch, 5));
    // Neither is the agent's, so neither counts.
    stage.schedule(book.read().after(1));
    stage.schedule(book.fumble().after(1));
    Ok(())
}

/// Its validation asks for a write.
#[scenario]
fn meddling_validation(stage: &mut Stage) -> Result<()> {
    let book = stage.add::<Notebook>()?;
    stage.validate(move |world| {
        world.ask(book.write("meddled"))?;
        Ok(Validation::new().check("untouched", world.ask(book.read())?.is_empty()))
    });
    Ok(())
}
