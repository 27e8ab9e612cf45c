use soundstage_api::prelude::*;
use soundstage_api::testing::Harness;

const OUT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/", env!("CARGO_PKG_NAME"));

#[test]
fn the_rain_saves_the_garden() -> Result<()> {
    let _ = std::fs::remove_dir_all(OUT);
    let run = ["society", "run", "--config=society.yaml", "--steps=steps.yaml", "--out", OUT];
    let outcome: Value = Harness::build()?.command(&run)?;
    assert_eq!(outcome["verdict"], "pass", "{outcome:#}");
    let litres = "EnvTemplate.soil.litres";
    assert_eq!(outcome["statistics"][litres], 40.0 - 24.0 + 30.0 - 24.0);
    Ok(())
}

#[test]
fn every_module_is_sound() -> Result<()> {
    Harness::build()?.check()
}
