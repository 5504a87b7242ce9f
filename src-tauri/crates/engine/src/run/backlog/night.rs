//! One running of the backlog, with its limits and what it has spent.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tripdeck_git::CommitId;

use crate::run::Store;
use crate::sys::clock;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Night {
    /// The branch that tasks start from.
    pub base: String,
    pub parallel: u32,
    pub most_waiting: Option<u32>,
    pub budget_usd: Option<f64>,
    pub starts_at: Option<String>,
    pub stops_at: Option<String>,
    /// When the user last set it going.
    pub began_at: String,
    pub ended_at: Option<String>,
    pub halt: Option<Halt>,
    /// Whether it has ended because of that halt, and not for lack of work.
    pub was_cut_short: bool,
    /// The runs that count toward its budget.
    pub spending: BTreeMap<String, Spending>,
    /// The runs that are to be resumed when there is room.
    pub to_resume: BTreeSet<String>,
    /// The tasks that have last failed in a row, and their one cause.
    pub failed: Vec<String>,
    pub cause: String,
    /// For each run, the time of the last ending that is counted in that.
    pub counted: BTreeMap<String, String>,
    /// The base before anything merged by itself. It is set just before the first such merge.
    pub last_seen: Option<CommitId>,
}

/// Why nothing more is paid for until the user runs the backlog again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Halt {
    pub reason: String,
    /// Then nothing merges by itself either.
    pub is_users: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Spending {
    /// What the run had cost before this night.
    pub before: f64,
    /// What it was last seen to have cost, which outlasts its being discarded.
    pub last: f64,
}

impl Night {
    pub const PARALLEL: u32 = 3;

    pub fn cost_of(common_dir: &Path, run: &str) -> Option<f64> {
        Store::at(Store::runs(common_dir).join(run)).state().ok()??.cost_usd
    }

    pub fn spent_usd(&self, common_dir: &Path) -> f64 {
        let spent = |(run, known): (&String, &Spending)| {
            (Self::cost_of(common_dir, run).unwrap_or(known.last) - known.before).max(0.0)
        };
        self.spending.iter().map(spent).fold(0.0, |sum, usd| sum + usd)
    }

    /// Counts a run from now on. `is_new` if it begins anew, perhaps in the place of one that was discarded.
    pub fn count(&mut self, common_dir: &Path, run: &str, is_new: bool) {
        let usd = Self::cost_of(common_dir, run).unwrap_or(0.0);
        let known = self.spending.entry(run.to_owned()).or_insert(Spending { before: usd, last: usd });
        if is_new {
            *known = Spending { before: known.before - known.last, last: 0.0 };
        }
    }

    /// Says which, if it has reached its time to stop or its budget.
    pub fn limit_reached(&self, common_dir: &Path) -> Option<String> {
        if let Some(time) = self.stops_at.as_ref().filter(|time| **time <= clock::instant()) {
            return Some(format!("The backlog has reached its time to stop, {}.", clock::shown(time)));
        }
        let budget = self.budget_usd?;
        let spent = self.spent_usd(common_dir);
        (spent + 1e-9 >= budget)
            .then(|| format!("The backlog has cost ${spent:.2}, which reaches its budget of ${budget:.2}."))
    }
}
