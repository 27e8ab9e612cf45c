//! Event graphs with no code in them. Each note's text tells which event wrote it.

use soundstage_api::apps::{System, UserInterface};
use soundstage_api::prelude::*;

use crate::notebook::Notebook;

pub fn register(registry: &mut Registry) {
    registry.scenario(desk);
    registry.scenario(timing);
    registry.scenario(ties);
    registry.scenario(placeholders);
    registry.scenario(stopped);
    registry.scenario(short);
    registry.scenario(announcement);
    registry.scenario(two_turns);
    registry.scenario(long_chain);
}

/// Two notebooks and a clock, and nothing that happens or judges.
#[scenario]
fn desk(stage: &mut Stage) -> Result<()> {
    stage.add::<Notebook>()?;
    stage.add_as::<Notebook>("Spare")?;
    stage.add::<System>()?;
    Ok(())
}

/// Delays, absolute times and a join.
#[scenario]
fn timing(stage: &mut Stage) -> Result<()> {
    stage.starts_at("1970-01-01 00:01:40")?;
    let book = stage.add::<Notebook>()?;
    let root = stage.schedule(book.write("root").after(10));
    let quick = stage.schedule(book.write("quick").depends_on(&root, 0.5));
    let slow = stage.schedule(book.write("slow").depends_on(&root, 30));
    stage.schedule(book.write("join").depends_on([&quick, &slow], 2));
    stage.schedule(book.write("absolute").at(120.0));
    stage.schedule(book.write("overdue").depends_on(&slow, 0).at(105.0));
    stage.schedule(book.write("past").at(1.0));
    Ok(())
}

/// Events that are all due at once, with ids that sort another way.
#[scenario]
fn ties(stage: &mut Stage) -> Result<()> {
    let book = stage.add::<Notebook>()?;
    stage.schedule(Event::stop().after(5));
    stage.schedule(book.write("third").depends_on("b", 0).with_id("a"));
    stage.schedule(book.write("first").after(5).with_id("c"));
    stage.schedule(book.write("second").after(5).with_id("b"));
    Ok(())
}

/// Arguments that come from a result, from a field that it lacks, and from a failed call.
#[scenario]
fn placeholders(stage: &mut Stage) -> Result<()> {
    let book = stage.add::<Notebook>()?;
    let note = stage.schedule(book.write("original").with_id("note"));
    stage.schedule(book.write(note.result().field("text")).depends_on(&note, 1));
    stage.schedule(book.write(note.result().field("colour")).depends_on(&note, 2));
    let failed = stage.schedule(book.fumble().with_id("failed"));
    let orphan = stage.schedule(book.write(failed.result()).depends_on(&failed, 3));
    stage.schedule(book.write("goes on").depends_on(&orphan, 1));
    Ok(())
}

/// A stop, with events before and after it.
#[scenario]
fn stopped(stage: &mut Stage) -> Result<()> {
    let book = stage.add::<Notebook>()?;
    stage.schedule(book.write("early").after(5));
    stage.schedule(Event::stop().after(10).with_id("curtain"));
    let late = stage.schedule(book.write("late").after(20).with_id("late"));
    stage.schedule(book.write("later").depends_on(&late, 1).with_id("later"));
    Ok(())
}

/// A duration, with an event at its last instant and one after it.
#[scenario]
fn short(stage: &mut Stage) -> Result<()> {
    stage.lasts(60);
    let book = stage.add::<Notebook>()?;
    stage.schedule(book.write("last").after(60));
    stage.schedule(book.write("too late").after(61).with_id("too_late"));
    Ok(())
}

/// A task at ten seconds, and a notification of each urgency at forty.
#[scenario]
fn announcement(stage: &mut Stage) -> Result<()> {
    let (user, book) = (stage.add::<UserInterface>()?, stage.add::<Notebook>()?);
    stage.add::<System>()?;
    stage.schedule(user.send_message_to_agent("Listen").after(10));
    stage.schedule(book.announce().after(40));
    Ok(())
}

/// The second task names the note that the agent wrote for the first.
#[scenario]
fn two_turns(stage: &mut Stage) -> Result<()> {
    let (user, book) = (stage.add::<UserInterface>()?, stage.add::<Notebook>()?);
    let task = stage.schedule(user.send_message_to_agent("Write one"));
    let note = stage.schedule(book.write("one").oracle().depends_on(&task, 1));
    let done = user.send_message_to_user("Done").oracle();
    let done = stage.schedule(done.depends_on(&note, 1).with_id("done"));
    let task = user.send_message_to_agent(note.result().field("id"));
    let task = stage.schedule(task.depends_on(&done, 30).with_id("second_task"));
    stage.schedule(book.write("two").oracle().depends_on(&task, 1));
    Ok(())
}

/// More events in a row than recursion could follow.
#[scenario]
fn long_chain(stage: &mut Stage) -> Result<()> {
    const LENGTH: usize = 20_000;
    let book = stage.add::<Notebook>()?;
    let first = stage.schedule(book.write("link"));
    (1..LENGTH).fold(first, |last, _| stage.schedule(book.write("link").depends_on(last, 0)));
    stage.validate(move |world| {
        Ok(Validation::new().check("every_link", world.ask(book.read())?.len() == LENGTH))
    });
    Ok(())
}
