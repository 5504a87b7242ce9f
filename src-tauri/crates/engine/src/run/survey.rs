//! What one tree of a lane's code is, and what it has that set-up and tests depend on.

use tripdeck_git::{CommitId, Objects, TreeId};
use tripdeck_protocol::e2e;
use tripdeck_protocol::text;

use super::Lane;
use super::records::Manifests;
use crate::sys::Result;

/// A change to one of these calls for set-up to run again.
const MANIFESTS: [&str; 20] = [
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "Cargo.toml",
    "Cargo.lock",
    "go.mod",
    "go.sum",
    "pyproject.toml",
    "requirements.txt",
    "uv.lock",
    "poetry.lock",
    "Pipfile.lock",
    "Gemfile",
    "Gemfile.lock",
    "composer.json",
    "composer.lock",
    "pom.xml",
    "mix.lock",
];

#[derive(Debug, Clone, Default)]
pub struct Survey {
    pub tree: TreeId,
    /// What approvals know it by.
    pub review_id: String,
    /// Whether it is the base's own code, of a run that has never been merged.
    pub unchanged: bool,
    pub e2e: Option<&'static str>,
    pub manifests: Manifests,
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn matters(name: &str) -> bool {
    MANIFESTS.contains(&name) || e2e::framework_of(name).is_some()
}

impl Survey {
    pub fn of(objects: &Objects, tree: &TreeId) -> Result<Self> {
        let mut found = objects.files(tree, matters)?;
        let package = text::decode_lossy(&objects.file(tree, "package.json").unwrap_or_default());
        let e2e = e2e::framework_in(&package)
            .or_else(|| found.iter().find_map(|(path, _)| e2e::framework_of(file_name(path))));
        found.retain(|(path, _)| MANIFESTS.contains(&file_name(path)));
        Ok(Self { tree: tree.clone(), e2e, manifests: found, ..Self::default() })
    }

    /// The survey of a later tree, which is walked only if a file that matters here has changed.
    pub fn followed_to(&self, objects: &Objects, tree: &TreeId) -> Result<Self> {
        let changed = objects.changed_paths(&self.tree, tree);
        if changed.is_ok_and(|paths| !paths.iter().any(|path| matters(file_name(path)))) {
            return Ok(Self { tree: tree.clone(), ..self.clone() });
        }
        Self::of(objects, tree)
    }

    /// Adds what depends on the base that the lane's diff is measured from.
    pub fn against(self, lane: &Lane, base: &CommitId) -> Result<Self> {
        let unchanged = self.tree == lane.code_tree(base)? && lane.finish()?.merged.is_none();
        Ok(Self { unchanged, review_id: lane.review_id(&self.tree, base)?, ..self })
    }
}
