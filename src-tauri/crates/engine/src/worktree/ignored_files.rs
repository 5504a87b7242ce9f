//! What a writing turn does to files that git ignores, and so no review would see.

use std::collections::BTreeMap;
use std::time::SystemTime;

use tripdeck_protocol::text::listed_briefly;

use super::{WorkdirCheckout, junk};
use crate::run::OUTBOX;
use crate::run::records::IgnoredByAgents;
use crate::sys::{Result, files};

/// The ignored paths that are no dependencies, caches or bytecode, with when each was last written.
pub struct IgnoredFiles(BTreeMap<String, Option<SystemTime>>);

impl IgnoredFiles {
    pub fn of(WorkdirCheckout { worktree, git, .. }: &WorkdirCheckout) -> Result<Self> {
        let is_generated = |path: &str| {
            [path, &format!("{path}/")].iter().any(|path| junk::generated_in(&git.path, path).is_some())
        };
        let mut paths = git.ignored()?;
        paths.retain(|path| {
            !is_generated(path) && !path.starts_with(OUTBOX) && !worktree.lane.run.is_document(path)
        });
        Ok(Self(
            paths.into_iter().map(|path| (path.clone(), files::modified(&git.path.join(path)))).collect(),
        ))
    }

    /// A file of set-up's that the agent rewrote is its work now. New ignored files are logged. One that is not an
    /// agent's, such as the user's `.env`, does not become its work because it has changed the ignore rules.
    pub fn account_for_turn(&self, turn: &str, checkout: &WorkdirCheckout) -> Result<()> {
        let Self(before) = self;
        let Self(after) = Self::of(checkout)?;
        let lane = &checkout.worktree.lane;
        let folder = &checkout.git.path;
        let generated = lane.excluded()?;
        let IgnoredByAgents(own) = lane.store.get_or_default()?;

        let mut exposed: Vec<String> = before.keys().cloned().collect();
        exposed.retain(|path| !after.contains_key(path) && !own.contains(path) && folder.join(path).exists());
        lane.leave_out(&exposed, "Git ignored these until this turn, and no agent made them")?;

        let mut rewritten = Vec::new();
        let mut new = Vec::new();
        for (path, time) in after {
            let Some(earlier) = before.get(&path) else {
                new.push(path);
                continue;
            };
            if *earlier != time
                && !checkout.git.is_users
                && generated.contains(&path)
                && folder.join(&path).is_file()
            {
                rewritten.push(path);
            }
        }
        checkout.git.stage(&rewritten)?;
        if new.is_empty() {
            return Ok(());
        }
        lane.store.update(|IgnoredByAgents(own): &mut IgnoredByAgents| own.extend(new.iter().cloned()))?;
        let impact = format!(
            "The turn made {}, which git ignores: not committed, and not reviewed",
            listed_briefly(&new)
        );
        lane.run.store.note("files-ignored", turn, impact, "Log new files that git ignores")
    }
}
