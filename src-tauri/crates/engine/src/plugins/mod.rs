//! Plugins: installing them, switching them on, and asking them on behalf of a run.
//!
//! Nothing here starts the WebAssembly host until a plugin's bytes have to be run.

mod active;
pub mod author;
mod candidate;
mod compile;
mod decisions;
mod file_settings;
mod gate;
mod library;
mod manifest;
pub mod pin;
mod set;
mod source;
mod span;
pub mod table;

pub use candidate::Candidate;
pub use decisions::{Objection, PolicyResult, Ruling, answer_questions, ask_user};
#[allow(unused_imports)]
pub use file_settings::{InCommit, InFolder, ProjectFiles};
pub use gate::{Origin, PluginGate};
pub use library::Library;
pub use manifest::{PluginCapability, PluginManifest, PluginOffer, PluginVersion};
pub use set::{PluginSet, Scene};
pub use source::first_party;
pub use span::Span;
