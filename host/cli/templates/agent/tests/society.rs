use soundstage_api::prelude::*;
use soundstage_api::testing::Harness;

const OUT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/", env!("CARGO_PKG_NAME"));

#[test]
fn the_agents_stop_at_their_goal() -> Result<()> {
    let _ = std::fs::remove_dir_all(OUT);
    let run = ["society", "run", "--config=society.yaml", "--steps=steps.yaml", "--out", OUT];
    let outcome: Value = Harness::build()?.command(&run)?;
    assert_eq!(outcome["verdict"], "pass", "{outcome:#}");
    assert_eq!(outcome["statistics"]["SimpleEnv.get_count"], 20.0);
    Ok(())
}

#[test]
fn every_module_is_sound() -> Result<()> {
    Harness::build()?.check()
}
