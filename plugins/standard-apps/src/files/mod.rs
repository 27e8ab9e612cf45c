//! Two sets of file tools over one kind of tree, which lives in the world and not on a disk.

mod document;
mod html;
mod office;
mod path;
mod pdf;
mod sandbox;
mod saved;
mod tree;
mod views;
mod virtual_files;

pub use sandbox::Files;
pub use virtual_files::VirtualFiles;
