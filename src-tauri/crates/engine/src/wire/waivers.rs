//! Findings that the user has let through.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::run::records;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Waiver {
    /// The id that its finding had.
    pub id: String,
    pub plugin: String,
    /// The finding's place and message.
    pub finding: String,
    pub reason: String,
    /// The git identity of whoever gave it.
    pub by: String,
    pub at: String,
    /// Whether it lets a finding through now.
    pub applies: bool,
}

impl Waiver {
    pub(crate) fn of(waiver: records::Waiver, applies: bool) -> Self {
        let records::Waiver { id, plugin, finding, reason, by, at, .. } = waiver;
        Self { id, plugin, finding, reason, by, at, applies }
    }
}

/// What came of waiving one of a run's findings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Waived {
    pub waiver: Waiver,
    /// How many errors are neither fixed nor waived.
    pub errors_left: u32,
    /// Whether the run was resumed, since nothing else blocked it.
    pub goes_on: bool,
}
