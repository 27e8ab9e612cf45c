use std::process::ExitCode;

fn main() -> ExitCode {
    soundstage_cli::main(&[
        soundstage_standard_apps::PACK,
        soundstage_agents::PACK,
        soundstage_examples::PACK,
        soundstage_society_examples::PACK,
    ])
}
