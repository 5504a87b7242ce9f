//! A run may start on top of others that are not merged yet. Its base is then a commit on no branch, which has the
//! base branch with their code, and names them.

use tripdeck_git::{CommitId, Objects, TreeId};
use tripdeck_protocol::text::listed;

const SUBJECT: &str = "The base, with the runs that this one is stacked on";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Stack(pub Vec<Layer>);

#[derive(Debug, Clone, PartialEq)]
pub struct Layer {
    pub run: String,
    /// Its code, as it was taken.
    pub code: TreeId,
}

impl Stack {
    /// It is empty for any other commit.
    pub fn at(objects: &Objects, commit: &CommitId) -> Self {
        let message = objects.read_commit(commit).map(|commit| commit.message).unwrap_or_default();
        let lines = message.strip_prefix(SUBJECT).unwrap_or_default().lines();
        let layers = lines.filter_map(|line| line.strip_prefix("Stacked-on: ")?.split_once(' '));
        Self(layers.map(|(run, code)| Layer { run: run.to_owned(), code: TreeId::new(code) }).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|layer| layer.run.clone()).collect()
    }

    /// For a sentence.
    pub fn listed(&self) -> String {
        listed(&self.0.iter().map(|layer| format!("`{}`", layer.run)).collect::<Vec<_>>())
    }

    /// Why a run on top of it cannot merge yet.
    pub fn obstacle(&self) -> String {
        format!("It is stacked on {}, which must be merged first.", self.listed())
    }

    pub fn message(&self) -> String {
        let lines: String =
            self.0.iter().map(|layer| format!("\nStacked-on: {} {}", layer.run, layer.code)).collect();
        format!("{SUBJECT}\n{lines}")
    }
}
