//! System safety: whether a repository exists to change the machine, and which commands would.

mod commands;
mod shell;
mod signals;

pub use commands::{
    changes_system, cleans_ignored_files, formats, is_system_path, only_reads, publishes, stands_alone,
};
pub use shell::is_readable;
pub use signals::Detection;
