//! The kernel refuses without saying why. This tells the user what to grant.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use memchr::memmem;
use soundstage_scenarios::registry::{Pinned, Rights, flags, lacking};

const FILES: &str = "--allow-read PATH or --allow-write PATH";

/// How Rust words a refusal, and the flags that may lift it.
const SIGNS: [(&str, &str); 4] = [
    ("Permission denied (os error 13)", FILES),
    ("Operation not permitted (os error 1)", "--allow-net"),
    ("failed to lookup address", "--allow-net"),
    ("environment variable not found", "--allow-env NAME"),
];

/// For one worker.
pub(crate) struct Cures {
    libraries: Pinned,
    /// `None` if the worker is not confined.
    granted: Option<Rights>,
    is_told: AtomicBool,
}

impl Cures {
    pub fn new(libraries: Pinned, granted: Option<Rights>) -> Arc<Self> {
        Self { libraries, granted, is_told: false.into() }.into()
    }

    /// To the message of a failure: what a pack has said that it needs, or else what the
    /// message points to.
    pub fn add_to(&self, message: &mut String) {
        if let Some(cure) = self.declared().or_else(|| self.of_sign(message.as_bytes())) {
            self.is_told.store(true, Ordering::Relaxed);
            *message += &format!("; {cure}");
        }
    }

    /// For any text that a tool's error may be in. The warning is given once.
    pub fn warn_of(&self, text: &[u8]) {
        let has_pack = self.libraries.0.iter().any(|library| library.is_loaded());
        if has_pack
            && !self.is_told.load(Ordering::Relaxed)
            && let Some(cure) = self.declared().or_else(|| self.of_sign(text))
        {
            self.is_told.store(true, Ordering::Relaxed);
            eprintln!("warning: {cure}");
        }
    }

    fn declared(&self) -> Option<String> {
        let granted = self.granted.as_ref()?;
        self.libraries.0.iter().filter(|library| library.is_loaded()).find_map(|library| {
            let lacking = lacking(&library.contents.needs, granted);
            (!lacking.is_empty()).then(|| {
                cure(&format!("{} says that it needs", library.describe()), &flags(&lacking))
            })
        })
    }

    fn of_sign(&self, message: &[u8]) -> Option<String> {
        self.granted.as_ref()?;
        let (_, flags) =
            SIGNS.iter().find(|(sign, _)| memmem::find(message, sign.as_bytes()).is_some())?;
        Some(cure("packs are confined, and this one may need", flags))
    }
}

fn cure(subject: &str, flags: &str) -> String {
    format!(
        "{subject} {flags}; if you trust it, give that to this command, or once to `soundstage install`"
    )
}
