use soundstage_api::prelude::*;
use soundstage_api::testing::Harness;

const OUT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/", env!("CARGO_PKG_NAME"));

/// Runs the experiment with one setting changed, and returns a trial of each variant.
fn trials(name: &str, change: &str) -> Result<Vec<Value>> {
    let out = format!("{OUT}/{name}");
    let _ = std::fs::remove_dir_all(&out);
    let run = ["experiment", "run", "experiment.yaml", "--set", change, "--out", &out];
    let comparison: Value = Harness::build()?.command(&run)?;
    let variants = comparison["variants"].as_array().context("there are no variants")?;
    Ok(variants.iter().map(|variant| variant["trials"][0].clone()).collect())
}

#[test]
fn a_longer_memory_does_better() -> Result<()> {
    let trials = trials("lenient", "tolerance=20")?;
    assert!(trials.iter().all(|trial| trial["verdict"] == "pass"), "{trials:#?}");
    let error = |variant: usize| trials[variant]["metrics"]["mean_error"].as_f64();
    assert!(error(2) < error(0), "{trials:#?}");
    Ok(())
}

#[test]
fn no_forecast_is_perfect() -> Result<()> {
    let trials = trials("strict", "tolerance=0")?;
    assert_eq!(trials[2]["verdict"], "fail", "{trials:#?}");
    Ok(())
}
