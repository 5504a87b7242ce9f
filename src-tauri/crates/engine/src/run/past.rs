//! What came of a run. It is stored in `tripdeck/past/` when the run is discarded, so that it still counts.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Store;
use super::records::Merged;
use crate::sys::Result;
use crate::sys::files::{self, Durability};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub name: String,
    /// As a task names it.
    pub kind: String,
    pub about: String,
    pub started_at: String,
    pub updated_at: String,
    /// Its merge, if that stands, and when it was made.
    pub merged: Option<Merged>,
    pub merged_on: Option<String>,
    pub is_reverted: bool,
    pub is_disputed: bool,
    pub verdict: Option<tripdeck_evidence::Verdict>,
    /// The agents that have written its code.
    pub builders: Vec<String>,
    pub turns: u32,
    pub seconds: f64,
    /// When each attempt with a cost began, and that cost.
    pub costs: Vec<(String, f64)>,
    pub is_cost_estimated: bool,
    /// When the last attempt began that reported no cost.
    pub last_without_cost: Option<String>,
}

fn folder(common_dir: &Path) -> PathBuf {
    Store::home(common_dir).join("past")
}

impl Outcome {
    /// `None` if no agent has reported one.
    pub fn cost_since(&self, instant: &str) -> Option<f64> {
        self.costs
            .iter()
            .filter(|(time, _)| time.as_str() >= instant)
            .map(|(_, usd)| *usd)
            .reduce(|sum, usd| sum + usd)
    }

    pub fn lacks_cost_since(&self, instant: &str) -> bool {
        self.last_without_cost.as_deref().is_some_and(|time| time >= instant)
    }

    pub fn store(&self, common_dir: &Path) -> Result<()> {
        let path =
            folder(common_dir).join(&self.name).join(format!("{}.json", self.started_at.replace(':', "-")));
        files::write_json(&path, self, Durability::OnDisk)
    }

    /// Of the last run that had this name.
    pub fn last(common_dir: &Path, name: &str) -> Option<Self> {
        files::read_json(&files::json_files(&folder(common_dir).join(name)).pop()?).ok()?
    }

    pub fn all(common_dir: &Path) -> Vec<Self> {
        let paths =
            files::readable_entries(&folder(common_dir)).into_iter().flat_map(|run| files::json_files(&run));
        paths.filter_map(|path| files::read_json(&path).ok()?).collect()
    }
}
