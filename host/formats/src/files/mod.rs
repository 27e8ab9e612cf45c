//! A file is either replaced whole or grows by whole lines, so a kill leaves nothing half written.

mod atomic;
mod gzip;
pub mod lines;
mod names;
pub mod run_folder;

pub use atomic::{
    draft, link_atomically, persist, remove, remove_temporaries, write_atomically, write_json,
    write_surviving,
};
pub use gzip::{gzip, is_whole_gzip};
pub use names::{is_hidden, readable_name, unique_name};

/// What a write must outlive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Survives {
    Kill,
    PowerCut,
}

impl Survives {
    fn secure(self, file: &std::fs::File) -> std::io::Result<()> {
        match self {
            Self::Kill => Ok(()),
            Self::PowerCut => file.sync_data(),
        }
    }
}
