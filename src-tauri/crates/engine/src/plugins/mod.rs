//! Plugins: installing them, switching them on, and asking them on behalf of a run.
//!
//! Nothing here starts the WebAssembly host until a plugin's bytes have to be run.

mod active;
mod author;
mod candidate;
mod compile;
mod enable;
mod guard;
mod library;
mod list;
mod pin;
mod source;
mod span;
mod table;
mod trial;

pub use author::{CaseResult, build_plugin, new_plugin};
pub use candidate::Candidate;
pub(crate) use guard::{Guard, Scene};
pub(crate) use pin::{Pin, keep, pin};
pub(crate) use span::Span;
pub(crate) use table::as_digest;

pub(crate) use crate::PluginRuling as Ruling;
