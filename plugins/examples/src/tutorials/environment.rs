//! The environment is a clock and a list of what is due. It jumps over idle time, so this day passes in
//! a moment, and the same seed gives the same day.

use std::time::Duration;

use soundstage_api::apps::{EmailClient, System, UserInterface};
use soundstage_api::prelude::*;

const HOUR: Duration = Duration::from_secs(3600);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Day {
    /// The hour at which the invoice comes, counted from the start. By default the seed decides.
    invoice_after_hours: Option<u32>,
}

/// Tutorial: the clock, the seed, config and the end of an episode.
#[scenario(tags("tutorial"))]
pub fn tutorial_environment(stage: &mut Stage, day: Day) -> Result<()> {
    stage.starts_at("2024-03-04 08:00:00")?;
    // The episode ends when this is over, when a stop event fires, when a validator or a turn fails,
    // or when the last turn is answered.
    stage.lasts(12 * HOUR);
    // Conditions and validators poll in ticks.
    stage.ticks_every(60);

    let user = stage.add::<UserInterface>()?;
    let mail = stage.add::<EmailClient>()?;
    stage.add::<System>()?;

    // Try `--seed 1`, and `--config '{"invoice_after_hours": 2}'`.
    let hours = day.invoice_after_hours.unwrap_or_else(|| stage.random_int(1..=8) as u32);

    let task =
        stage.schedule(user.send_message_to_agent(
            "An invoice will come today. Forward it to accounts@company.com.",
        ));
    let invoice = mail.send_email_to_user_only("billing@supplier.example").subject("Invoice 1042");
    let invoice = stage.schedule(invoice.depends_on(&task, hours * HOUR).with_id("invoice"));
    let forward = mail.forward_email(invoice.result()).recipients(["accounts@company.com"]);
    stage.schedule(forward.oracle().depends_on(&invoice, 1));

    stage.schedule(Event::stop().depends_on(&invoice, HOUR).with_id("accounts_close"));
    Ok(())
}
