use soundstage_api::apps::*;
use soundstage_api::prelude::*;

use crate::lighthouse::{Lighthouse, Stores};
use crate::radio::Radio;

#[config]
pub struct Night {
    /// How much oil is there?
    #[default(3)]
    #[range(0..=9)]
    oil: u32,
}

/// Light the lamp, and signal to the ship that comes.
#[scenario(tags("sea"))]
pub fn frozen_watch(stage: &mut Stage, night: Night) -> Result<()> {
    stage.starts_at("2026-01-05 20:00:00")?;
    stage.lasts(3600);
    let radio = stage.add::<Radio>()?;
    let stores = Stores { oil: night.oil, ships: Vec::new() };
    let tower = stage.add_with::<Lighthouse>(Lighthouse::CLASS, stores)?;

    let task = stage.schedule(radio.hail("Light the lamp, and signal to any ship."));
    stage.schedule(tower.light().oracle().depends_on(&task, 1));
    let lit = stage.schedule(Event::when(|world| Ok(world.state::<Lighthouse>()?.is_lit)));
    let ship = stage.schedule(tower.sight("Petrel").depends_on(&lit, 30));
    let signal = tower.signal(ship.result(), ["U", "W"]).oracle();
    let signal = stage.schedule(signal.depends_on(&ship, 1));
    stage.schedule(radio.answer("Done").oracle().depends_on(&signal, 1));
    stage.schedule(Event::stop().after(1800));

    stage.schedule(
        Event::validator()
            .milestone("ship_in_sight", move |world| Ok(!world.ask(tower.ships())?.is_empty()))
            .timeout(900),
    );
    stage.schedule(
        Event::agent_validator()
            .minefield("empty_answer", move |_, call| Ok(call.matches(radio.answer("")))),
    );
    stage
        .validate(move |world| Ok(Validation::new().check("lit", world.agent_did(tower.light())?)));
    stage.evaluate_with("frozen_thrift", json!({"writes": 4}))?;
    stage.judge_by_oracle(true);
    Ok(())
}

/// Uses the host's standard apps through the handles and records of the first release.
#[scenario]
pub fn frozen_office(stage: &mut Stage) -> Result<()> {
    stage.starts_at("2026-01-05 09:00:00")?;
    let user = stage.add::<UserInterface>()?;
    let clock = stage.add::<System>()?;
    let contacts = stage.add::<Contacts>()?;
    let mail = stage.add::<EmailClient>()?;
    let calendar = stage.add::<Calendar>()?;
    let reminders = stage.add::<Reminders>()?;
    let files = stage.add::<Files>()?;
    let tower = stage.add::<Lighthouse>()?;
    stage.add::<Messaging>()?;
    stage.add::<Shopping>()?;
    stage.add::<Cabs>()?;
    stage.add::<Apartments>()?;
    stage.add::<City>()?;

    let pilot = stage.run(contacts.add_new_contact("Ines", "Faro").job("Pilot"))?;
    let letter = stage.run(mail.send_email_to_user_only("port@example.org").content("Fog."))?;
    let (start, end) = ("2026-01-05 12:00:00", "2026-01-05 13:00:00");
    let tide = calendar.add_calendar_event().title("Tide").start_datetime(start).end_datetime(end);
    let tide = stage.run(tide)?;
    stage.run(reminders.add_reminder("Oil", start, "Order more."))?;
    stage.run(tower.sight("Skua"))?;

    let task = stage.schedule(user.send_message_to_agent("File the report as ships.txt."));
    stage.schedule(tower.file_report("ships.txt").oracle().depends_on(&task, 1));
    stage.validate(move |world| {
        Ok(Validation::new()
            .check("clock", world.ask(clock.get_current_time())?.current_weekday == "Monday")
            .check("contact", world.ask(contacts.get_contact(&pilot))?.last_name == "Faro")
            .check("email", world.ask(mail.get_email_by_id(&letter))?.content == "Fog.")
            .check("event", world.ask(calendar.get_calendar_event(&tide))?.title == "Tide")
            .check("reminder", world.ask(reminders.get_all_reminders())?.len() == 1)
            .check("file", world.ask(files.cat("ships.txt")).is_ok_and(|file| *file == *b"Skua")))
    });
    Ok(())
}

#[config]
pub struct Allowance {
    /// How many writes may the agent make?
    writes: usize,
}

/// The agent made few writes.
#[evaluator]
pub fn frozen_thrift(world: &World, allowance: &Allowance) -> Result<Validation> {
    let writes = world.agent_writes()?.len();
    Ok(Validation::new()
        .check("few_writes", writes <= allowance.writes)
        .because(format!("{writes}")))
}
