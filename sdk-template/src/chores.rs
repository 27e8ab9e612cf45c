use soundstage_api::apps::UserInterface;
use soundstage_api::prelude::*;

use crate::todo::Todo;

/// Tick off the chore that the user has done, and leave the rest.
#[scenario(tags("todo"))]
pub fn sdk_template_chores(stage: &mut Stage) -> Result<()> {
    stage.starts_at("2025-06-02 18:00:00")?;
    stage.lasts(600);

    // The apps, and their data.
    let user = stage.add::<UserInterface>()?;
    let todo = stage.add::<Todo>()?;
    let plants = stage.run(todo.add_item("Water the plants"))?;
    let bins = stage.run(todo.add_item("Take out the bins"))?;

    // The events: the task, and what a perfect agent would do about it.
    let task =
        stage.schedule(user.send_message_to_agent("I have watered the plants. Update my list."));
    stage.schedule(todo.complete_item(&plants).oracle().depends_on(&task, 1));

    // What counts as success.
    stage.validate(move |world| {
        let items = world.state::<Todo>()?.items;
        Ok(Validation::new()
            .check("plants_ticked_off", items[&plants].done)
            .check("rest_untouched", !items[&bins].done && items.len() == 2))
    });
    Ok(())
}
