//! A file is either replaced whole or grows by whole lines, so a kill leaves nothing half written.

mod atomic;
mod gzip;
pub mod lines;
mod names;
pub mod run_folder;

pub use atomic::{
    draft, link_atomically, persist, remove, remove_temporaries, write_atomically, write_json,
};
pub use gzip::gzip;
pub use names::{is_hidden, readable_name, unique_name};
