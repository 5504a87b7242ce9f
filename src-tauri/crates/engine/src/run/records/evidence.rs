//! What the checks have shown of a lane's code, and what was said about that.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tripdeck_evidence::{Dispute, Evidence, Outcome};
use tripdeck_git::TreeId;
use tripdeck_protocol::text::capitalize;

/// What is known of each check, by its name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checked {
    /// The tree that it last passed on.
    pub passed: BTreeMap<String, TreeId>,
    /// The tree that was checked last, and whether all passed.
    pub last: Option<(TreeId, bool)>,
    /// If only plugins failed that tree: the ids of the waivers that there were.
    pub waivers_at_objection: Option<Vec<String>>,
    /// How many such failures have lapsed, since the user waived them.
    pub lapsed: u32,
    /// Those that have failed and then passed on the same code.
    pub flaky: BTreeSet<String>,
    /// Those that the user is asked about, and those that they have left to the agents.
    pub doubted: Vec<String>,
    #[serde(rename = "to_mend")]
    pub to_fix: Vec<String>,
}

/// How the checks ended on the code that they last ran on, for the plugins that may see that.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckResults {
    pub tree: TreeId,
    pub base: TreeId,
    pub revision: u32,
    pub outcomes: Vec<Outcome>,
    /// The checks that the change does not bear on.
    pub skipped: Vec<String>,
    pub produced: Vec<ProducedFile>,
}

/// A file that a check wrote while it passed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProducedFile {
    pub check: String,
    /// From the root of the checkout, as is the folder that the check ran in.
    pub path: String,
    pub folder: String,
    /// Where that checkout was.
    pub root: String,
    /// The copy, from the lane's folder.
    pub copy: String,
}

/// All that a verdict depends on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub tree: TreeId,
    pub base: TreeId,
    pub revision: u32,
    /// The code of the lanes before this one.
    pub providers: Vec<TreeId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestCounts {
    pub check: String,
    pub passed: Option<u32>,
    pub skipped: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Judged {
    /// What the next two are about.
    pub subject: Option<Subject>,
    pub evidence: Evidence,
    pub counts: Vec<TestCounts>,
    /// From the last run of the E2E command.
    pub scenario_disputes: Vec<Dispute>,
    /// The files whose change the builder has explained, or has been sent back for.
    pub answered: BTreeSet<String>,
    /// The files that turns have changed, and the code as the last of those turns left it.
    pub built: BTreeSet<String>,
    pub built_tree: Option<TreeId>,
    /// Whether the finished code has gone back for what is in dispute.
    pub was_sent_back: bool,
    /// What builders have said for such changes, each with its role.
    pub reasons: Vec<(String, String)>,
    pub was_test_demanded: bool,
    /// The keys of the disputes that the user has accepted.
    pub accepted: BTreeSet<String>,
}

impl Judged {
    /// A lane that changes nothing needs no verdict.
    pub fn is_complete_for(&self, subject: &Subject) -> bool {
        self.subject.as_ref() == Some(subject)
            && (self.evidence.verdict.is_some() || subject.tree == subject.base)
    }

    pub fn disputes(&self) -> impl Iterator<Item = &Dispute> {
        self.evidence.disputes.iter().chain(&self.scenario_disputes)
    }
}

/// The files of the role that writes the E2E scenarios.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scenarios {
    /// Each file that it has changed, with a tree that has its version.
    pub written: BTreeMap<String, TreeId>,
    /// Those of them that no other role may change.
    pub own: BTreeSet<String>,
}

/// The turns whose results came from a fallback, by their ids.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StandIns(pub BTreeMap<String, StandIn>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StandIn {
    pub role: String,
    pub agent: String,
    pub instead_of: String,
    /// Whether the turn judged a plan or the code.
    pub has_judged: bool,
}

impl StandIn {
    pub fn sentence(&self) -> String {
        let Self { role, agent, instead_of, .. } = self;
        format!("`{agent}` stood in as the {}, since `{instead_of}` had reached its limit", capitalize(role))
    }
}
