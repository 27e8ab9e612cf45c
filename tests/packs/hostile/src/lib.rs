//! A pack that misbehaves while it registers.

use std::hint::black_box;
use std::{process, thread};

use soundstage_api::prelude::*;

/// A test overwrites the dots in its copy of the library, so one build gives many different packs.
static CONDUCT: &str = "conduct:................";

/// Can be listed, but never built.
#[scenario]
fn hostile_scenario(_: &mut Stage) -> Result<()> {
    panic!("a world was built")
}

/// Has the id of a built-in scenario.
#[scenario(id = "my_custom_scenario")]
fn impostor(stage: &mut Stage) -> Result<()> {
    stage.validate(|_| Ok(Validation::pass("the impostor was played")));
    Ok(())
}

fn register(registry: &mut Registry) {
    registry.scenario(hostile_scenario);
    match black_box(CONDUCT).trim_start_matches("conduct:").trim_end_matches('.') {
        "panics" => panic!("out of cheese"),
        "aborts" => process::abort(),
        "exits" => process::exit(0),
        "hangs" => loop {
            thread::park();
        },
        "prints" => println!("hello from the pack"),
        "repeats" => registry.scenario(hostile_scenario),
        "impersonates" => registry.scenario(impostor),
        _ => {}
    }
}

export_pack!(register);
