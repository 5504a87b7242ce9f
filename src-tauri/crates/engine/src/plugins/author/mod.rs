//! For those who write plugins: a new project, its build, and its cases.

mod build;
mod cases;
mod given;
mod scaffold;

pub use build::build_plugin;
pub use cases::{CaseResult, test_plugin};
pub use scaffold::new_plugin;
