//! Runs the seeds and the kept findings through their targets, without a fuzzer.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, panic};

use fuzz::TARGETS;

fn inputs(kind: &str, target: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(kind).join(target);
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

/// The only test here, since the hook that sees the panics which a pack's guard catches is the process's.
#[test]
fn every_seed_is_accepted_and_no_input_panics() {
    static PANICS: Mutex<Vec<String>> = Mutex::new(Vec::new());
    panic::set_hook(Box::new(|info| PANICS.lock().unwrap().push(info.to_string())));

    let mut faults = Vec::new();
    for target in &TARGETS {
        let seeds = inputs("seeds", target.name);
        faults.extend(seeds.is_empty().then(|| format!("{} has no seeds", target.name)));
        for path in seeds.iter().chain(&inputs("findings", target.name)) {
            let result = panic::catch_unwind(|| target.run(&fs::read(path).unwrap()));
            let refusal = result.ok().and_then(Result::err).filter(|_| seeds.contains(path));
            let panics = std::mem::take(&mut *PANICS.lock().unwrap());
            let name = path.display();
            faults
                .extend(panics.into_iter().chain(refusal).map(|fault| format!("{name}: {fault}")));
        }
    }
    drop(panic::take_hook());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
