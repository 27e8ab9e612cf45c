//! The world does not wait for the agent: people write, and things happen at their own time.

use soundstage_api::apps::{EmailClient, System, UserInterface};
use soundstage_api::prelude::*;
use soundstage_api::time;

/// Tutorial: events at a delay, at a time of day, and with each other's results.
#[scenario(tags("tutorial"))]
pub fn tutorial_events(stage: &mut Stage) -> Result<()> {
    stage.starts_at("2024-03-04 09:00:00")?;
    let user = stage.add::<UserInterface>()?;
    let mail = stage.add::<EmailClient>()?;
    // With this app the agent can wait for a notification.
    stage.add::<System>()?;

    // `after` counts from the start, and `with_id` names the event in timelines and verdicts.
    let task = stage.schedule(
        user.send_message_to_agent(
            "The door code will come by email. Forward it to guest@example.org within a minute.",
        )
        .after(5)
        .with_id("task"),
    );

    // `at` is a time of day. A `background` event is a distraction, which the judge ignores.
    let newsletter = mail.send_email_to_user_only("news@example.org").subject("This week");
    stage.schedule(
        newsletter.depends_on(&task, 0).at(time::parse("2024-03-04 09:00:20")?).background(),
    );

    // `depends_on` counts from another event. A new email notifies the agent.
    let code = stage.schedule(
        mail.send_email_to_user_only("host@example.org")
            .subject("Door code")
            .content("It is 4471.")
            .depends_on(&task, 90)
            .with_id("code_arrives"),
    );

    // That email has no id yet; `result()` stands for it. A delay of over a second on an oracle step
    // is a demand on the agent too, and `or_earlier` makes it a deadline.
    let forward = mail.forward_email(code.result()).recipients(["guest@example.org"]);
    stage.schedule(forward.oracle().depends_on(&code, 60).or_earlier().with_id("forward"));
    Ok(())
}
