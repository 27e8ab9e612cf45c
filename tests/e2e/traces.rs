//! Writing traces, reading them, and playing them again.

mod bad_files;
mod breakage;
mod export;
mod in_are;
mod replay;
