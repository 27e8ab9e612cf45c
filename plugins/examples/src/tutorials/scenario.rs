//! A scenario is one function. It adds apps, fills them, and schedules events.

use soundstage_api::apps::{Contacts, UserInterface};
use soundstage_api::prelude::*;

/// Tutorial: the parts of a scenario.
#[scenario(tags("tutorial"))]
pub fn tutorial_scenario(stage: &mut Stage) -> Result<()> {
    // Adding an app gives its handle, which has a method for each tool.
    let user = stage.add::<UserInterface>()?;
    let contacts = stage.add::<Contacts>()?;

    // A handle only describes a call. `run` makes it now, before the story begins, and gives its
    // result. Optional arguments are methods.
    stage.run(contacts.add_new_contact("Mira", "Okafor").job("Dentist"))?;
    let plumber = stage.run(contacts.add_new_contact("Jon", "Aldana").job("Plumber"))?;

    // `schedule` makes it during the episode. The user's message is the agent's task.
    let task =
        stage.schedule(user.send_message_to_agent("My plumber has retired. Delete the contact."));

    // Oracle steps are what a perfect agent would do. They run under `--oracle`; any other agent must
    // make the same writes, and no others. Reads are free.
    let search = stage.schedule(contacts.get_contacts().oracle().depends_on(&task, 1));
    stage.schedule(contacts.delete_contact(plumber).oracle().depends_on(&search, 1));
    Ok(())
}
