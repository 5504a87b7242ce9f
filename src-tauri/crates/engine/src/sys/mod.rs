//! The machine: files, locks, time, processes and the forge. Nothing here knows of a run.

pub mod cancel;
pub mod clock;
pub mod detached;
pub mod env_file;
pub mod environment;
pub mod fail_points;
pub mod files;
pub mod forge;
mod former_folders;
mod host;
pub mod lines;
mod lock;
pub mod log;
pub mod platform;
mod problem;
mod secrets;
mod suggestion;
pub mod threads;

pub use host::Host;
pub use lock::Lock;
pub use problem::{Code, Problem, Result};
pub use secrets::Secrets;
pub use suggestion::{Action, PluginAction, RequestOption, Suggestion};
