//! A condition lets the world react to what the agent does, whenever it does it.

use soundstage_api::apps::{EmailClient, System, UserInterface};
use soundstage_api::prelude::*;

const HOTEL: &str = "desk@hotel.example";

/// Tutorial: events that wait for a condition.
#[scenario(tags("tutorial"))]
pub fn tutorial_conditional_events(stage: &mut Stage) -> Result<()> {
    let user = stage.add::<UserInterface>()?;
    let mail = stage.add::<EmailClient>()?;
    stage.add::<System>()?;

    let task = stage.schedule(user.send_message_to_agent(format!(
        "Email {HOTEL} with the subject \"Booking\" and the text \"One room, please\". \
         Forward their answer to travel@company.com."
    )));
    let request =
        mail.send_email().recipients([HOTEL]).subject("Booking").content("One room, please");
    let request = stage.schedule(request.oracle().depends_on(&task, 1).with_id("request"));

    // The hotel's answer cannot depend on `request`, since oracle steps never run when an agent
    // plays. It depends on a test of the world instead, which is true whoever wrote the email.
    let asked = Event::when(move |world| world.agent_did(mail.send_email().recipients([HOTEL])));
    let asked = stage.schedule(
        asked.every_ticks(5).timeout(300).depends_on(&task, 0).with_id("hotel_was_asked"),
    );

    // Had the condition timed out, this would be listed at the end as never fired.
    let answer =
        mail.send_email_to_user_only(HOTEL).subject("Your booking").content("Room 12 is yours.");
    let answer = stage.schedule(answer.depends_on(&asked, 30).with_id("hotel_answers"));

    let forward = mail.forward_email(answer.result()).recipients(["travel@company.com"]);
    stage.schedule(forward.oracle().depends_on([&request, &answer], 1).with_id("forward"));
    Ok(())
}
