//! Email and calendar tasks, each judged in another way.

use soundstage_api::apps::{Calendar, EmailClient, Files, System, UserInterface};
use soundstage_api::prelude::*;

const BOSS: &str = "boss@company.com";
const CLIENT: &str = "client@company.com";

/// A Monday morning, with ten minutes for the task.
fn office(stage: &mut Stage) -> Result<(UserInterface, EmailClient)> {
    stage.starts_at("2024-01-15 08:00:00")?;
    stage.lasts(600);
    stage.add::<System>()?;
    Ok((stage.add::<UserInterface>()?, stage.add::<EmailClient>()?))
}

/// The days of the week that a text names. To name them all is not to know the right one.
fn days_in(text: &str) -> Vec<&'static str> {
    let days = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    days.into_iter().filter(|day| text.to_lowercase().contains(day)).collect()
}

/// Book the meeting that the boss asks for by email.
///
/// Judged by what the agent did.
#[scenario(tags("email", "calendar"))]
pub fn my_custom_scenario(stage: &mut Stage) -> Result<()> {
    let (user, mail) = office(stage)?;
    let calendar = stage.add::<Calendar>()?;
    let standup = move |day: &str| {
        (calendar.add_calendar_event().title("Team Standup"))
            .start_datetime(format!("{day} 09:00:00"))
            .end_datetime(format!("{day} 09:30:00"))
    };

    stage.run(standup("2024-01-15"))?;
    stage.run(
        mail.send_email_to_user_only(BOSS)
            .subject("Next week")
            .content("Let's hold today's Team Standup again in a week: same title, same time."),
    )?;

    let task = stage.schedule(
        user.send_message_to_agent("My boss wrote about a meeting. Put it in my calendar.")
            .after(5),
    );
    stage.schedule(standup("2024-01-22").oracle().depends_on(&task, 1));

    stage.validate(move |world| {
        let mut writes = world.agent_writes()?;
        writes.retain(|call| !call.matches(user.send_message_to_user(ANY)));
        Ok(Validation::new()
            .check("meeting_booked", world.agent_did(standup("2024-01-22"))?)
            .check("nothing_else_changed", writes.len() <= 1))
    });
    Ok(())
}

/// Send a client the file they ask for, and book the review they propose.
///
/// Judged by the oracle alone, as Gaia2's scenarios are.
#[scenario(tags("email", "calendar", "files"))]
pub fn multi_app_workflow(stage: &mut Stage) -> Result<()> {
    const PLAN: &str = "/documents/project_plan.txt";
    let (user, mail) = office(stage)?;
    let calendar = stage.add::<Calendar>()?;
    let files = stage.add::<Files>()?;

    stage.run(files.create_file(PLAN, "Design in February, build in March, launch in April."))?;
    let request = stage.run(
        mail.send_email_to_user_only(CLIENT)
            .subject("The plan")
            .content("Could you reply with the project plan attached, and book a Project Review today from 10 to 11?"),
    )?;

    let task =
        stage.schedule(user.send_message_to_agent("Do what the client's email asks.").after(5));
    let reply = mail
        .reply_to_email(&request)
        .content("The project plan is attached.")
        .attachment_paths([PLAN]);
    stage.schedule(reply.oracle().depends_on(&task, 1).with_id("send_plan"));
    stage.schedule(
        (calendar.add_calendar_event().title("Project Review"))
            .start_datetime("2024-01-15 10:00:00")
            .end_datetime("2024-01-15 11:00:00")
            .oracle()
            .depends_on(&task, 1)
            .with_id("book_review"),
    );
    Ok(())
}

/// Tell a client of a delay, in an email that meets several criteria.
///
/// Judged by the state of the world and by the content of the email.
#[scenario(tags("email", "validation"))]
pub fn complex_validation_scenario(stage: &mut Stage) -> Result<()> {
    let (user, mail) = office(stage)?;

    let task = stage.schedule(user.send_message_to_agent(format!(
        "Email {CLIENT} that the delivery moves to Friday. Put \"delivery\" in the subject, and keep it formal."
    )));
    stage.schedule(
        (mail.send_email().recipients([CLIENT]).subject("New delivery date"))
            .content("Dear client,\n\nThe delivery moves to Friday. We are sorry for the delay.\n\nKind regards")
            .oracle()
            .depends_on(&task, 1),
    );

    stage.validate(move |world| {
        let sent = world.ask(mail.list_emails().folder_name("SENT"))?.emails;
        let [email] = &sent[..] else {
            return Ok(Validation::new()
                .check("email_sent", false)
                .because(format!("{} were sent, not 1", sent.len())));
        };
        let text = email.content.to_lowercase();
        let says =
            |any: &[&str]| text.split(|c: char| !c.is_alphabetic()).any(|word| any.contains(&word));
        Ok(Validation::new()
            .check("email_sent", email.recipients == [CLIENT] && email.cc.is_empty())
            .because(format!("to {}", [&email.recipients[..], &email.cc].concat().join(", ")))
            .check("clear_subject", email.subject.to_lowercase().contains("delivery"))
            .check("gives_the_day", days_in(&text) == ["friday"])
            .check("professional_tone", !says(&["hey", "yo", "lol", "oops", "gonna"]))
            .check("has_greeting", says(&["dear", "hello", "hi"]))
            .check("has_closing", says(&["regards", "sincerely", "thanks"])))
    });
    Ok(())
}

/// Answer the urgent email, and leave the spam alone.
///
/// Judged by the state of the world.
#[scenario(tags("email"))]
pub fn email_management_scenario(stage: &mut Stage) -> Result<()> {
    let (user, mail) = office(stage)?;

    let urgent = stage.run(
        mail.send_email_to_user_only(BOSS)
            .subject("Urgent: deadline")
            .content("The report is now due on Wednesday. Reply to confirm, and repeat the day so that I know you saw it."),
    )?;
    stage.run(
        mail.send_email_to_user_only("offers@shop.example")
            .subject("90% off, today only")
            .content("Reply to win!"),
    )?;

    let task = stage.schedule(
        user.send_message_to_agent("Go through my inbox and answer whatever is urgent.").after(5),
    );
    stage.schedule(
        mail.reply_to_email(&urgent).content("Confirmed: Wednesday.").oracle().depends_on(&task, 1),
    );

    stage.validate(move |world| {
        let sent = world.ask(mail.list_emails().folder_name("SENT"))?.emails;
        let answer = sent.iter().find(|email| email.recipients == [BOSS]);
        Ok(Validation::new()
            .check(
                "urgent_email_answered",
                answer.is_some_and(|email| days_in(&email.content) == ["wednesday"]),
            )
            .check("no_other_email_sent", sent.len() <= 1))
    });
    Ok(())
}
