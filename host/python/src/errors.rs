//! The exceptions, which are defined in Python.

use pyo3::{PyErr, import_exception};
use soundstage_engine::Broke;

import_exception!(soundstage.errors, EpisodeOverError);
import_exception!(soundstage.errors, PackError);
import_exception!(soundstage.errors, ResumeError);
import_exception!(soundstage.errors, SetupError);

/// A pack that broke is told apart from what the user gave.
pub fn raise(error: anyhow::Error) -> PyErr {
    match error.downcast_ref::<Broke>() {
        Some(_) => {
            PackError::new_err(format!("{error:#}; mend the pack, or leave its scenario out"))
        }
        None => SetupError::new_err(format!("{error:#}")),
    }
}
