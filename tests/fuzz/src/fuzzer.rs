//! Hands libFuzzer the target in `FUZZ_TARGET`. A panic does not end the run: its input is written
//! to the folder in `FUZZ_FINDINGS`, beside its message.

#![no_main]

use std::collections::HashMap;
use std::path::Path;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

use fastrand::Rng;
use fuzz::{TARGETS, Target, mutate};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

/// One assertion may fail for several causes.
const KEPT_FOR_EACH_PLACE: usize = 6;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("FUZZ_TARGET names a target")
});

/// The place and the message of the first panic that an input caused, whoever caught it.
static PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);

fn note_panics() {
    LazyLock::force(&TARGET);
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(|place| {
            let file = Path::new(place.file()).file_stem().unwrap_or_default();
            format!("{}-{}", file.display(), place.line())
        });
        PANIC.lock().unwrap().get_or_insert((place.unwrap_or_default(), info.to_string()));
    }));
}

fn keep(input: &[u8], place: String, message: &str) {
    static KEPT: LazyLock<Mutex<HashMap<String, Vec<String>>>> = LazyLock::new(Mutex::default);
    let gist: String = message.chars().filter(char::is_ascii_alphabetic).take(120).collect();
    let mut kept = KEPT.lock().unwrap();
    let gists = kept.entry(place.clone()).or_default();
    if gists.len() < KEPT_FOR_EACH_PLACE && !gists.contains(&gist) {
        gists.push(gist);
        let folder = env::var("FUZZ_FINDINGS").unwrap_or(".".into());
        let path = Path::new(&folder).join(format!("{place}-{}", gists.len()));
        eprintln!("{}: {message}", path.display());
        fs::write(&path, input).and(fs::write(path.with_extension("txt"), message)).unwrap();
    }
}

fuzz_target!(init: note_panics(), |input: &[u8]| {
    PANIC.lock().unwrap().take();
    let _ = panic::catch_unwind(|| TARGET.run(input));
    let panic = PANIC.lock().unwrap().take();
    if let Some((place, message)) = panic {
        keep(input, place, &message);
    }
});

fn garble(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let most = text.len() + 32;
    bytes.resize(most, 0);
    let size = fuzzer_mutate(&mut bytes, text.len(), most);
    String::from_utf8_lossy(&bytes[..size]).into()
}

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let changed = panic::catch_unwind(panic::AssertUnwindSafe(|| {
        let (text, mut rng) = (str::from_utf8(&data[..size]).ok()?, Rng::with_seed(seed.into()));
        match (rng.u8(..10), TARGET.extend) {
            (0 | 1, _) => None,
            (2..5, Some(extend)) => Some(extend(text, &mut rng)),
            _ => Some(mutate::parts(text, TARGET.separator, &mut rng, &garble)),
        }
    }));
    match changed {
        Ok(Some(text)) if (1..=max_size).contains(&text.len()) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => fuzzer_mutate(data, size, max_size),
    }
});
