//! Loads WebAssembly plugins, and calls them within limits.
//!
//! A [`Runtime`] compiles bytes into a [`Plugin`]. Each call on it gets a new store with no files,
//! network, clock or environment, and ends in an answer or a [`Fault`], which is never a pass.

mod bindings;
mod capability;
mod clock;
mod error;
mod file_setting;
mod limits;
mod output;
mod plugin;
mod runtime;
pub mod seen;
mod settings;
mod state;

use sha2::{Digest, Sha256};

pub use bindings::{
    Context, Decision, Diff, Document, FileChange, Finding, Hunk, Manifest, Objection, Settings, Severity,
    Status, ToolCall,
};
pub use capability::{Capability, Files};
pub use error::{Fault, Refusal};
pub use file_setting::FileSetting;
pub use limits::LARGEST_PLUGIN;
pub use plugin::{Call, Granted, Plugin};
pub use runtime::{Runtime, is_name};
pub use settings::{BadSettings, RESERVED_KEYS, Table};

/// SHA-256 in hexadecimal, by which a plugin's bytes are known everywhere.
pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Wraps the core module that a compiler made with `wit-bindgen` as a component.
pub fn componentize(module: &[u8]) -> Result<Vec<u8>, Refusal> {
    let mut encoder = wit_component::ComponentEncoder::default();
    let component = encoder.validate(true).module(module).and_then(|encoder| encoder.encode());
    component.map_err(|error| Refusal::Invalid(format!("{error:#}")))
}
