//! The exceptions, which are defined in Python.

use pyo3::{PyErr, import_exception};
use soundstage_engine::Broke;

import_exception!(soundstage.errors, EpisodeOverError);
import_exception!(soundstage.errors, PackError);
import_exception!(soundstage.errors, ResumeError);
import_exception!(soundstage.errors, SetupError);

/// A pack that broke is told apart from what the user gave.
pub fn raise(error: anyhow::Error) -> PyErr {
    if let Err(interrupt) = crate::own_packs::check_interrupt() {
        return interrupt;
    }
    match error.downcast_ref::<Broke>() {
        Some(_) => {
            PackError::new_err(format!("{error:#}; mend the pack, or leave its scenario out"))
        }
        None => SetupError::new_err(["a2a", "user"].iter().fold(format!("{error:#}"), as_keyword)),
    }
}

/// A model's three flags are one keyword here.
fn as_keyword(message: String, role: &&str) -> String {
    let flags = format!("--{role}-model, with --{role}-provider or --{role}-endpoint");
    message.replace(&flags, &format!("`{role}_model`"))
}
