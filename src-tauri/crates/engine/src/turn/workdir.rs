//! Opens the folder that a turn works in, and clears it away again.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use tripdeck_git::CommitId;
use tripdeck_protocol::{Place, Turn};

use crate::exec::Flow;
use crate::run::{OUTBOX, Run};
use crate::sys::{Problem, Result, files};
use crate::worktree::{Workdir, Worktrees, scratch};

/// `commits` has the one for each lane's scratch checkout.
pub(super) fn open<'a>(worktrees: &'a Worktrees, turn: &Turn, commits: &[CommitId]) -> Flow<Workdir<'a>> {
    let meant = worktrees.of_turn(turn);
    match turn.place {
        Place::Worktree => Ok(Workdir::in_worktrees(meant)),
        Place::Scratch | Place::Apart => {
            let mut checkouts = Vec::new();
            for (worktree, commit) in worktrees.all().iter().zip(commits) {
                if meant.iter().any(|other| other.lane.id == worktree.lane.id) {
                    checkouts.push(scratch::open(worktree, turn, commit)?);
                }
            }
            Ok(Workdir::of(checkouts))
        }
        Place::Empty => {
            let folder = empty_folder(&worktrees.first().lane.run);
            files::remove(&folder)?;
            files::make_dir(&folder)?;
            Ok(Workdir {
                folder: dunce::canonicalize(&folder).map_err(Problem::at(&folder))?,
                checkouts: Vec::new(),
            })
        }
    }
}

/// Outside the repository, so that no client finds the project by looking upward.
fn empty_folder(run: &Run) -> PathBuf {
    let id = BuildHasherDefault::<DefaultHasher>::default().hash_one(&run.store.dir);
    run.host.data_dir().join("empty").join(format!("{id:016x}"))
}

/// The turns' work is in a record or a saved patch by now.
pub(super) fn clear_after_batch(worktrees: &Worktrees) -> Result<()> {
    for worktree in worktrees.all() {
        let run = &worktree.lane.run;
        if run.kind.layout.kept_checkout(run).is_none() && scratch::folder(&worktree.lane).exists() {
            scratch::remove_in_background(worktree);
        }
    }
    remove_outboxes(worktrees)
}

pub fn remove_outboxes(worktrees: &Worktrees) -> Result<()> {
    worktrees.all().iter().try_for_each(|worktree| files::remove(&worktree.lane.worktree.join(OUTBOX)))?;
    files::remove(&empty_folder(&worktrees.first().lane.run))
}
