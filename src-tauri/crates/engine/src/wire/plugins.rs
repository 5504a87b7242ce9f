//! Plugins: what they are, what they ask for, and what they say.

use std::fmt;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Evidence, Waiver};
use crate::sys::Problem;

/// All that is known under one name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginEntry {
    pub name: String,
    /// The version that the repository would use.
    pub installed: Option<PluginVersion>,
    /// The version that comes with Tripdeck, unless it is the installed one.
    pub offered: Option<PluginVersion>,
    /// `None` unless the repository switches it on.
    pub table: Option<PluginTable>,
    /// Why it would keep a run from going on.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginVersion {
    /// SHA-256, in hexadecimal.
    pub digest: String,
    /// In bytes.
    pub size: u32,
    /// An HTTPS address, an absolute path, or the name of one that comes with Tripdeck.
    pub source: String,
    pub manifest: PluginManifest,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginManifest {
    pub name: String,
    pub version: String,
    pub description: String,
    pub validator: bool,
    pub role_policy: bool,
    pub capabilities: Vec<PluginCapability>,
    /// Its settings, as the text of a JSON Schema.
    pub schema: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginCapability {
    pub name: String,
    pub description: String,
}

/// A plugin's table in `tripdeck.toml`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginTable {
    /// The text of a JSON object.
    pub settings: String,
    pub source: Option<String>,
    pub sha256: Option<String>,
}

/// What the user is shown before they agree to install a plugin.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginOffer {
    pub plugin: PluginVersion,
    /// The installed version of the same name.
    pub replaces: Option<PluginVersion>,
    /// What it asks for that was not granted to that one.
    pub new_capabilities: Vec<PluginCapability>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginFinding {
    pub plugin: String,
    pub severity: Severity,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub message: String,
    pub fix: Option<String>,
}

/// A role policy's objection. What it allows has no ruling.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginRuling {
    pub plugin: String,
    /// Whether it leaves the decision to the user. If not, it denies.
    pub ask: bool,
    pub reason: String,
    /// The changed paths that are meant; all of them if this is empty.
    pub paths: Vec<String>,
}

/// What plugins say of work that is already done.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginTrial {
    pub findings: Vec<PluginFinding>,
    pub rulings: Vec<PluginRuling>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum FindingSource {
    Validator,
    /// A role policy denies the change.
    Deny,
    /// A role policy would ask the user.
    Ask,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct BranchFinding {
    /// What to waive it by.
    pub id: String,
    #[serde(flatten)]
    pub finding: PluginFinding,
    pub source: FindingSource,
    /// The branch's waiver of it, whether or not that `applies`.
    pub waiver: Option<Waiver>,
}

/// What the plugins and the checks say of a branch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct BranchCheck {
    /// The commit whose rules applied. `None` if `tripdeck.toml` is not tracked, so that the checkout's did.
    pub rules: Option<String>,
    /// The files with rules in them that the branch changes, to no effect here.
    pub changed_rules: Vec<String>,
    /// The names of those that were asked.
    pub validators: Vec<String>,
    pub policies: Vec<String>,
    /// What only a run can apply, a clause each.
    pub skipped: Vec<String>,
    /// Those that count.
    pub findings: Vec<BranchFinding>,
    /// Those that a waiver lets through.
    pub waived: Vec<BranchFinding>,
    /// The branch's waivers whose findings have gone or changed.
    pub unused_waivers: Vec<Waiver>,
    /// `None` unless it was asked for. It has no verdict if a check fails, or if the branch changes nothing.
    pub evidence: Option<Evidence>,
    /// Each with how it failed, and the end of its output.
    pub failed_checks: Vec<String>,
}

/// `file:line: message fix`, as compilers write it.
impl fmt::Display for PluginFinding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}: ")?,
            (Some(file), None) => write!(out, "{file}: ")?,
            (None, _) => {}
        }
        out.write_str(&self.message)?;
        self.fix.iter().try_for_each(|fix| write!(out, " {fix}"))
    }
}

/// A plugin that a repository names and that is not installed: what its source offers, or why that cannot be had.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct MissingPlugin {
    pub offer: Option<PluginOffer>,
    pub problem: Option<Problem>,
}

/// One case of a `cases.toml`, as a plugin answered it.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct CaseResult {
    pub name: String,
    pub passed: bool,
    pub expected: Vec<String>,
    /// One line for each finding, objection or instruction, or the failure that took their place.
    pub answers: Vec<String>,
    pub log: String,
}
