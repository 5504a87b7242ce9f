//! Why a file is no plugin, and why a call has no answer. Each reads on from the plugin's name.

use crate::bindings::VERSION;
use crate::limits::{LARGEST_PLUGIN, MB, MEMORY};

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("is larger than {} MB, the most that a plugin may be", LARGEST_PLUGIN / MB)]
    TooLarge,
    #[error("is not a WebAssembly component")]
    NotWasm,
    #[error("is a core WebAssembly module, not a component")]
    CoreModule,
    #[error("is not a valid WebAssembly component: {0}")]
    Invalid(String),
    #[error("is built for version {0} of the plugin interface, and this Tripdeck knows only {VERSION}")]
    UnknownVersion(String),
    #[error("imports `{0}`, which is not granted to any plugin")]
    ForeignImport(String),
    #[error("imports `{0}`, which is not granted, since its manifest does not ask for it")]
    Ungranted(&'static str),
    #[error("is neither a validator nor a role policy")]
    NoWorld,
    #[error("does not fit the plugin interface: {0}")]
    Mismatch(String),
    #[error("has a bad manifest: {0}")]
    Manifest(String),
    #[error("gave no manifest: it {0}")]
    Silent(Fault),
    #[error("cannot run on this machine: {0}")]
    Unsupported(String),
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("ran past its time limit of {0} s")]
    Time(u64),
    #[error("wanted more than its memory limit of {} MB", MEMORY / MB)]
    Memory,
    #[error("answered with more than its output limit")]
    Flood,
    #[error("trapped: {0}")]
    Trap(String),
    /// It returned an error of its own.
    #[error("failed: {0}")]
    Failed(String),
}
