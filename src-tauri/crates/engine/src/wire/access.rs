//! What a sandbox has refused, and what a project asks its sandbox to allow.

use serde::{Deserialize, Serialize};
use specta::Type;
pub use tripdeck_sandbox::{Grant, GrantKey};

/// Something that a run's sandbox has refused, and that is not granted since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct RefusedAccess {
    pub grant: Grant,
    /// As in `the host docs.example.org`.
    pub text: String,
    /// Whether the run waits for it.
    pub asked: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum GrantScope {
    Run,
    Repository,
    Always,
}

/// One way in which `tripdeck.toml` widens the sandbox.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Widening {
    pub text: String,
    /// An agreement names this, so that it holds for nothing but what was shown.
    pub digest: String,
}

/// What agents can reach, in a line each.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Reach {
    pub files: String,
    pub network: String,
}
