//! Reads runs, whoever began them. Reading changes no run, and waits for no lock.

pub mod access;
mod actions;
mod bookmark;
pub mod changes;
pub mod conflicts;
pub mod files;
pub mod find;
pub mod folders;
mod followed;
mod holders;
pub mod list;
pub mod outcome;
pub mod pack;
pub mod preview;
pub mod proposal;
mod rows;
pub mod stack;
pub mod start;
pub mod status;
mod subject;
pub mod threads;
mod watch;
pub mod worktrees;

pub use find::Place;
pub use followed::Followed;
pub use subject::Subject;
pub use watch::{Watch, watch};
