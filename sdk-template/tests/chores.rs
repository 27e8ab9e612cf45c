use soundstage_api::prelude::*;
use soundstage_api::testing::{Harness, Verdict};

use sdk_template::todo::Todo;

const SCENARIO: &str = "sdk_template_chores";

#[test]
fn the_oracle_passes() -> Result<()> {
    let outcome = Harness::build()?.run_and_validate(SCENARIO)?;
    assert_eq!(outcome.verdict, Verdict::Pass, "{outcome}");
    Ok(())
}

#[test]
fn ticking_off_the_right_chore_passes() -> Result<()> {
    let (todo, mut agent) = (Todo::handle(), Harness::build()?.play(SCENARIO)?);
    assert!(agent.tools().iter().any(|tool| tool.name.ends_with("__list_items")));
    let items = agent.call(todo.list_items())?;
    agent.call(todo.complete_item(&items[0].id))?;

    let outcome = agent.finish()?;
    assert_eq!(outcome.verdict, Verdict::Pass, "{outcome}");
    Ok(())
}

#[test]
fn ticking_off_everything_fails() -> Result<()> {
    let (todo, mut agent) = (Todo::handle(), Harness::build()?.play(SCENARIO)?);
    for item in agent.call(todo.list_items())? {
        agent.call(todo.complete_item(item.id))?;
    }

    let outcome = agent.finish()?;
    assert_eq!(outcome.verdict, Verdict::Fail, "{outcome}");
    assert_eq!(outcome.unmet(), ["rest_untouched"]);
    Ok(())
}

#[test]
fn every_scenario_is_sound_and_no_cheat_passes() -> Result<()> {
    Harness::build()?.check_cheats()
}
