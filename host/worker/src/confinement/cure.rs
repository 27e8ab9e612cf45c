//! The kernel refuses without saying why. This tells the user what to grant.

use std::collections::HashSet;
use std::env;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use memchr::memmem;
use parking_lot::Mutex;
use soundstage_api::Right;
use soundstage_scenarios::registry::{Pinned, Rights, flags, lacking};

const UNSET: &str = "environment variable not found";

/// How Rust and Python word a refusal, and the flags that may lift it.
const SIGNS: [(&str, &str); 9] = [
    ("Permission denied (os error 13)", "--allow-read PATH or --allow-write PATH"),
    ("Network is unreachable (os error 101)", "--allow-net"),
    ("failed to lookup address", "--allow-net"),
    (UNSET, "--allow-env NAME"),
    ("Operation not permitted (os error 1)", "--unconfined"),
    ("[Errno 13] Permission denied", "--allow-read PATH or --allow-write PATH"),
    ("[Errno 101] Network is unreachable", "--allow-net"),
    ("failure in name resolution", "--allow-net"),
    ("[Errno 1] Operation not permitted", "--unconfined"),
];

const ADVICE: &str = "if you trust it, give that to the command, or in a Rust pack's tests to `Harness::with_flags`; \
                      `soundstage install` keeps --allow flags for good";

/// For one worker.
pub(crate) struct Cures {
    libraries: Pinned,
    /// `None` if nothing is withheld from it.
    granted: Option<Rights>,
    is_told: AtomicBool,
}

impl Cures {
    pub fn new(libraries: Pinned, granted: Option<Rights>) -> Arc<Self> {
        Self { libraries, granted, is_told: false.into() }.into()
    }

    /// To the message of a failure.
    pub fn add_to(&self, message: &mut String) {
        if let Some(cure) = self.find(message.as_bytes()) {
            self.is_told.store(true, Ordering::Relaxed);
            *message += &format!("; {cure}");
        }
    }

    /// For any text that a tool's error may be in. The agent that made the call is not told.
    pub fn warn_of(&self, text: &[u8]) {
        let has_pack = self.libraries.0.iter().any(|library| library.is_loaded());
        if has_pack && sign(text).is_some() {
            self.warn_of_failure(text);
        }
    }

    /// The warning is given once.
    pub fn warn_of_failure(&self, message: &[u8]) {
        if let Some(cure) = self.find(message)
            && !self.is_told.swap(true, Ordering::Relaxed)
        {
            eprintln!("warning: {cure}");
        }
    }

    /// What a pack has said that it needs, or else what the message points to.
    fn find(&self, message: &[u8]) -> Option<String> {
        let granted = self.granted.as_ref()?;
        for library in self.libraries.0.iter().filter(|library| library.is_loaded()) {
            let lacking = lacking(&library.contents.needs, granted);
            if !lacking.is_empty() {
                return Some(format!(
                    "{} says that it needs {}; {ADVICE}",
                    library.describe(),
                    flags(&lacking)
                ));
            }
        }
        let (sign, flags) = sign(message)?;
        let unset = granted.iter().find_map(|right| match right {
            Right::Env(name) if sign == UNSET && env::var_os(name).is_none() => Some(name),
            _ => None,
        });
        Some(match unset {
            Some(name) => format!("{name} is granted, but is not set in your environment"),
            None => format!("packs are confined, and this one may need {flags}; {ADVICE}"),
        })
    }
}

fn sign(text: &[u8]) -> Option<(&'static str, &'static str)> {
    SIGNS.into_iter().find(|(sign, _)| memmem::find(text, sign.as_bytes()).is_some())
}

/// In the parent: whether this line is a warning that another worker has given.
pub(crate) fn is_repeated(line: &str) -> bool {
    const MOST_KEPT: usize = 100;
    static GIVEN: LazyLock<Mutex<HashSet<String>>> = LazyLock::new(Mutex::default);
    line.contains(ADVICE) && {
        let mut given = GIVEN.lock();
        given.len() < MOST_KEPT && !given.insert(line.into())
    }
}
