//! The code of a turn that works apart is kept under a ref of its own. A later turn may adopt it as its first attempt.

use std::path::PathBuf;

use tripdeck_git::TreeId;
use tripdeck_protocol::Turn;

use crate::run::Lane;
use crate::run::store::Accepted;
use crate::sys::Result;
use crate::sys::files::{self, Durability};
use crate::worktree::Worktree;

fn record_path(lane: &Lane, turn: &str) -> PathBuf {
    lane.store.dir.join("entries").join(format!("{turn}.json"))
}

/// `tree` has the turn's code.
pub(super) fn keep(worktree: &Worktree, accepted: &Accepted, tree: &TreeId) -> Result<()> {
    let Worktree { lane, objects, .. } = worktree;
    let Accepted { turn, work, .. } = accepted;
    let parent = worktree.accepted();
    let code = objects.with_paths_of(&parent, &work.changed, tree)?;
    objects.save(&lane.entry_ref(&turn.id), &code, &[&parent], &turn.title)?;

    let kept = Accepted { trees: Some((objects.tree_of(&parent)?, code)), ..accepted.clone() };
    files::write_json(&record_path(lane, &turn.id), &kept, Durability::OnDisk)
}

/// Puts the entry on record as this turn's work. From there it is vetted and saved as any turn's is.
pub(super) fn adopt(lane: &Lane, turn: &Turn) -> Result<Option<Accepted>> {
    let Some(entry) = &turn.adopts else { return Ok(None) };
    let Some(kept) = files::read_json::<Accepted>(&record_path(lane, entry))? else { return Ok(None) };
    let Some((from, to)) = kept.trees.as_ref().filter(|(_, to)| lane.git.objects.has(to)) else {
        return Ok(None);
    };

    let records = lane.run.store.accepted();
    let write_patch = |file: &_| Ok(lane.git.diff(from, to).write_patch(file)?);
    files::write_with(&records.patch(&turn.id), Durability::Cached, write_patch)?;
    let adopted = Accepted { turn: turn.clone(), ..kept };
    files::write_json(&records.record(&turn.id), &adopted, Durability::OnDisk)?;
    Ok(Some(adopted))
}
