//! What a case gives a plugin's capabilities to see.

use std::collections::BTreeMap;

use serde::Deserialize;
use tripdeck_plugin_host::seen::{self, Actors, CheckFile, Checks, Ending, Seen};

/// Where a case's checks are said to have run.
const ROOT: &str = "/checkout";

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Check {
    name: String,
    command: String,
    cwd: String,
    /// Texts by path from the root.
    files: BTreeMap<String, String>,
    /// If it is left out, the paths of `files`.
    produces: Option<Vec<String>>,
    failure: Option<String>,
    skipped: bool,
    flaky: bool,
    output: String,
    tests_passed: Option<u32>,
    tests_skipped: u32,
    tests_failed: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Evidence {
    verdict: String,
    grounds: Vec<String>,
    disputes: Vec<Dispute>,
    suppressions: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Dispute {
    text: String,
    files: Vec<String>,
    accepted: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Commit {
    id: String,
    message: String,
    author_name: String,
    author_email: String,
    is_merge: bool,
    paths: Vec<String>,
    turn: Option<String>,
}

/// A turn, or a role.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Part {
    user: bool,
    id: String,
    role: String,
    task: String,
    agent: String,
    client: Option<String>,
    model: Option<String>,
    instead_of: Option<String>,
    fallbacks: Vec<Part>,
    builds: bool,
    judges: bool,
}

/// `None` for checks that have not run on the code.
pub(super) fn checked(checks: Option<&[Check]>, evidence: Option<Evidence>) -> Seen {
    let mut seen = Seen::default();
    let mut configured = Vec::new();
    let mut results = Vec::new();
    for check in checks.unwrap_or_default().iter().cloned() {
        let produces = check.produces.unwrap_or_else(|| check.files.keys().cloned().collect());
        configured.push(seen::Check { name: check.name.clone(), command: check.command, produces });
        for (path, text) in check.files {
            let file = CheckFile {
                check: check.name.clone(),
                path,
                folder: check.cwd.clone(),
                root: ROOT.to_owned(),
            };
            seen.check_files.push((file, text.into_bytes().into()));
        }
        results.push(seen::CheckResult {
            name: check.name,
            ending: if check.skipped {
                Ending::Skipped
            } else {
                check.failure.map_or(Ending::Passed, Ending::Failed)
            },
            flaky: check.flaky,
            output: check.output,
            tests_passed: check.tests_passed,
            tests_skipped: check.tests_skipped,
            tests_failed: check.tests_failed,
        });
    }
    seen.checks =
        Checks { configured, results: checks.map(|_| results), evidence: evidence.map(Evidence::shown) };
    seen
}

pub(super) fn actors(current: Option<&Part>, earlier: &[Part], roles: &[Part]) -> Actors {
    let actor = |part: &Part| if part.user { seen::Actor::User } else { seen::Actor::Agent(part.as_turn()) };
    Actors {
        current: current.map(actor),
        earlier: earlier.iter().map(Part::as_turn).collect(),
        roles: roles.iter().map(Part::as_role).collect(),
    }
}

impl Evidence {
    fn shown(self) -> seen::Judgment {
        let Self { verdict, grounds, disputes, suppressions } = self;
        let dispute = |Dispute { text, files, accepted }| seen::Dispute { text, files, accepted };
        seen::Judgment {
            verdict,
            grounds,
            disputes: disputes.into_iter().map(dispute).collect(),
            suppressions,
        }
    }
}

impl Commit {
    pub fn shown(&self) -> seen::Commit {
        let Self { id, message, author_name, author_email, is_merge, paths, turn } = self.clone();
        seen::Commit { id, message, author_name, author_email, is_merge, paths, turn }
    }
}

impl Part {
    fn as_agent(&self) -> seen::Agent {
        seen::Agent { name: self.agent.clone(), client: self.client.clone(), model: self.model.clone() }
    }

    fn as_turn(&self) -> seen::Turn {
        let Self { id, role, task, instead_of, builds, judges, .. } = self.clone();
        seen::Turn { id, role, task, agent: self.as_agent(), instead_of, builds, judges }
    }

    fn as_role(&self) -> seen::Role {
        seen::Role {
            name: self.role.clone(),
            agent: self.as_agent(),
            fallbacks: self.fallbacks.iter().map(Self::as_agent).collect(),
            builds: self.builds,
            judges: self.judges,
        }
    }
}
