//! Agents, and scenarios that take their process down with them, for the tests of runs.

use soundstage_api::apps::{Contacts, UserInterface};
use soundstage_api::prelude::*;

fn register(registry: &mut Registry) {
    registry.agent(troupe_tidier);
    registry.agent(troupe_panicker);
    registry.agent(troupe_fidget);
    registry.scenario(troupe_crash);
    registry.scenario(troupe_from_file);
    registry.scenario(troupe_hang);
    registry.scenario(troupe_glutton);
}

export_pack!(register);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Target {
    job: String,
}

/// Deletes every contact with a job, and needs no model.
#[agent]
async fn troupe_tidier(seat: &mut Seat, Target { job }: Target) -> Result<()> {
    let contacts = Contacts::handle();
    for contact in seat.call(contacts.get_contacts()).await?.contacts {
        if contact.job.as_ref() == Some(&job) {
            seat.call(contacts.delete_contact(contact.contact_id)).await?;
        }
    }
    seat.call(UserInterface::handle().send_message_to_user("Done.")).await
}

/// Panics after its first move.
#[agent]
async fn troupe_panicker(seat: &mut Seat) -> Result<()> {
    seat.wait(1).await?;
    panic!("stage fright")
}

/// Never stops, and never lets time pass.
#[agent]
async fn troupe_fidget(seat: &mut Seat) -> Result<()> {
    loop {
        seat.wait(0).await?;
    }
}

/// A task whose validation, which comes after the agent has played, does this.
fn ends_with(stage: &mut Stage, misdeed: fn()) -> Result<()> {
    let user = stage.add::<UserInterface>()?;
    stage.schedule(user.send_message_to_agent("Say something."));
    stage.validate(move |_| {
        misdeed();
        Ok(Validation::pass("it came back"))
    });
    Ok(())
}

/// Aborts the process.
#[scenario]
fn troupe_crash(stage: &mut Stage) -> Result<()> {
    ends_with(stage, || std::process::abort())
}

/// Reads its task from the current folder, which the host does not know.
#[scenario]
fn troupe_from_file(stage: &mut Stage) -> Result<()> {
    let user = stage.add::<UserInterface>()?;
    stage.schedule(user.send_message_to_agent(std::fs::read_to_string("task.txt")?));
    stage.validate(|_| Ok(Validation::pass("anything will do")));
    Ok(())
}

/// Never returns.
#[scenario]
fn troupe_hang(stage: &mut Stage) -> Result<()> {
    ends_with(stage, || {
        loop {
            std::thread::park();
        }
    })
}

/// Takes half a gigabyte, and then waits to be caught.
#[scenario]
fn troupe_glutton(stage: &mut Stage) -> Result<()> {
    ends_with(stage, || {
        let _meal = std::hint::black_box(vec![1_u8; 512 << 20]);
        loop {
            std::thread::park();
        }
    })
}
