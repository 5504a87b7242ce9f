//! Plugins: installing them, switching them on, and asking them on behalf of a run.
//!
//! Nothing here starts the WebAssembly host until a plugin's bytes have to be run.

mod active;
pub mod actors;
pub mod author;
mod candidate;
pub mod checked;
mod compile;
mod decisions;
mod file_settings;
pub mod fingerprint;
pub mod first_party;
mod gate;
mod library;
mod manifest;
pub mod pin;
mod probe;
pub mod rules_file;
mod set;
mod sight;
mod source;
mod span;
pub mod table;
pub mod waiving;

pub use candidate::Candidate;
pub use decisions::{Objection, PolicyResult, Ruling, answer_questions, ask_user};
pub use file_settings::{InCommit, InFolder, ProjectFiles, check_file_size};
pub use gate::{Origin, PluginGate, unwaived, unwaived_in_code};
pub use library::Library;
pub use manifest::{PluginCapability, PluginManifest, PluginOffer, PluginVersion};
pub use probe::{Objections, Probe};
pub use set::{PluginSet, Scene, TURN_GATE};
pub use sight::Sight;
pub use span::Span;
