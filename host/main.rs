use std::process::ExitCode;

/// A third of the time that it takes to load a world would be the system allocator's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    soundstage_cli::main(&[
        soundstage_standard_apps::PACK,
        soundstage_agents::PACK,
        soundstage_examples::PACK,
        soundstage_families::PACK,
        soundstage_society_examples::PACK,
        soundstage_tau2::PACK,
    ])
}
