//! A task that differs with each seed, and is small enough for a tiny policy to learn.

use soundstage_api::apps::{EmailClient, UserInterface};
use soundstage_api::prelude::*;

const ACCOUNTS: &str = "accounts@company.com";
const HOME: &str = "me@home.example";

const OPENINGS: [&str; 4] = ["Hello.", "Good morning.", "Hi there.", "A quick note."];
const CLOSINGS: [&str; 4] = ["Thanks.", "Best wishes.", "Have a good week.", "Bye for now."];

/// Each kind of email, with where it is to be forwarded and what it may say.
const KINDS: [(Option<&str>, [&str; 4]); 3] = [
    (
        Some(ACCOUNTS),
        [
            "Your invoice for March is due on Friday.",
            "We have not had your payment for the printers.",
            "Here is the bill for the office cleaning.",
            "Please settle the amount that is still owed.",
        ],
    ),
    (
        Some(HOME),
        [
            "Grandma asks if you will come to dinner on Friday.",
            "The kids had a lovely time at the lake.",
            "Your cousin is getting married in March.",
            "Dad has found the old family photos.",
        ],
    ),
    (
        None,
        [
            "Our spring sale starts on Friday.",
            "You could win a free cruise.",
            "Here is a discount on all office chairs.",
            "Try our new plan at half the price.",
        ],
    ),
];

fn pick<T: Copy>(stage: &mut Stage, choices: &[T]) -> T {
    choices[stage.random_int(0..=choices.len() as i64 - 1) as usize]
}

/// Forward or delete one email, by what kind it is.
///
/// The email follows the seed. Judged by the oracle alone.
#[scenario(tags("email", "execution", "training"))]
pub fn inbox_triage(stage: &mut Stage) -> Result<()> {
    stage.starts_at("2024-01-15 08:00:00")?;
    stage.lasts(600);
    let user = stage.add::<UserInterface>()?;
    let mail = stage.add::<EmailClient>()?;

    let (destination, sentences) = pick(stage, &KINDS);
    let text = [&OPENINGS, &sentences, &CLOSINGS].map(|choices| pick(stage, choices)).join(" ");
    let sender = format!("sender{}@mail.example", stage.random_int(1..=99));
    let email = stage.run(mail.send_email_to_user_only(sender).content(text))?;

    let task = stage.schedule(user.send_message_to_agent(format!(
        "Deal with my new email. Forward a bill to {ACCOUNTS} and family news to {HOME}, and delete an advert."
    )));
    match destination {
        Some(address) => stage.schedule(
            mail.forward_email(&email).recipients([address]).oracle().depends_on(&task, 1),
        ),
        None => stage.schedule(mail.delete_email(&email).oracle().depends_on(&task, 1)),
    };
    Ok(())
}
