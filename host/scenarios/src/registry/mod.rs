//! Finds packs and scenario files, and loads them safely.
//!
//! A scan never fails because of a file: it gives the good ones, and a report on each. What a file
//! holds is cached by its content, so only a new library is probed, and only a used one is loaded.

mod cache;
mod data;
mod digest;
mod entries;
mod file_report;
mod folders;
mod library;
mod pack_source;
mod rights;
mod scan;
mod sniff;

pub use cache::Cache;
pub(crate) use data::visible_files;
pub use digest::folder_digest;
pub use entries::{Entry, Registry};
pub use file_report::{FileReport, Status};
pub use folders::{plugin_folders_in, unnamed_folders, user_folder};
pub use pack_source::{Copies, PackSource, Pinned, PinnedLibrary, Withheld};
pub use rights::{Grants, Rights, Trust, flags, lacking};
pub use scan::{
    Contents, Finding, Scanner, is_library, is_own_scenario_file, is_pack, is_part,
    is_scenario_file, walk, walk_for,
};
