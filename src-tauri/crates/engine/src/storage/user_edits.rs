//! Saves what the user has changed in a run's worktrees, as theirs.

use tripdeck_protocol::Note;
use tripdeck_protocol::text::listed_briefly;

use super::{NewCode, Storage};
use crate::exec::{Flow, Halt};
use crate::run::Needs;
use crate::sys::{Lock, Result};
use crate::worktree::{Edit, Event, Owner, Workdir, WorkdirCheckout, Worktree, junk, secrets, submodules};

/// In every worktree where nothing of the run can be writing. Says whether there were any.
pub fn save_all(storage: &Storage) -> Flow<bool> {
    let mut any = false;
    for worktree in storage.worktrees.own().filter(|worktree| worktree.owner() == Owner::User) {
        any |= save(storage, worktree)?;
    }
    Ok(any)
}

/// If git will not have them, they stay where they are.
fn save(storage: &Storage, worktree: &Worktree) -> Flow<bool> {
    leave_out_folders(worktree)?;
    let checkout = WorkdirCheckout::of(worktree);
    let Edit { from, to } = checkout.snapshot()?;
    let tree = submodules::update_lagging(worktree, &from, to)?;
    let paths = worktree.objects.changed_paths(&from, &tree)?;
    if paths.is_empty() {
        return Ok(false);
    }
    let leaks = worktree.lane.prefixed(&secrets::find(worktree, &tree, &paths, &[worktree.accepted()])?);
    if !leaks.is_empty() {
        let reason = format!(
            "Your edit of {} contains the value of a secret, so nothing was committed.\nRemove it, then resume.",
            listed_briefly(&leaks)
        );
        return Err(Halt::waiting(Needs::Resume, reason));
    }
    let paths = worktree.lane.prefixed(&paths);

    let what = Note {
        event: "edited-by-hand".to_owned(),
        target: listed_briefly(&paths),
        impact: "Changes made between turns are kept as the user's".to_owned(),
        sentence: "Keep the changes made by hand in the worktree".to_owned(),
    };
    storage.read_documents()?;
    let step = storage.ask(|protocol, documents, facts| protocol.edited(documents, facts, &what, &paths))?;
    let saved = storage.save_users_edit(&step, NewCode { worktree, tree: &tree });
    saved.map_err(|refusal| refusal.into_halt("your edits in the worktree"))?;
    if worktree.has_hooks() {
        checkout.undo_since(&tree, "left-over")?;
    }
    Ok(true)
}

/// A repository that the user has made in the worktree, or the packages that they have installed, are no edit.
fn leave_out_folders(worktree: &Worktree) -> Result<()> {
    let folder_of = |path: String| match path.strip_suffix('/') {
        Some(repository) => Some(repository.to_owned()),
        None => junk::generated_in(&worktree.checkout.path, &path),
    };
    let mut paths: Vec<String> = worktree.checkout.untracked()?.into_iter().filter_map(folder_of).collect();
    paths.dedup();
    let accepted = worktree.accepted();
    paths.retain(|path| worktree.objects.entry(&accepted, path).is_none());
    worktree.lane.leave_out(&paths, "These are repositories of their own, installed packages or bytecode")
}

/// Nothing starts on a change that it would be blamed or credited for. Says whether the user's were saved.
pub fn clear_worktrees(storage: &Storage, will_write: bool) -> Flow<bool> {
    let mut any = false;
    for worktree in storage.worktrees.own() {
        worktree.settle_head()?;
        let files = if will_write || !storage.run.config.sandbox.is_enabled() {
            worktree.checkout.snapshot()?
        } else {
            worktree.checkout.recent_snapshot()?
        };
        if files == worktree.start_tree()? {
            continue;
        }
        if worktree.ownership().owner_between_steps(worktree.has_hooks()) == Owner::Run {
            Workdir::in_worktrees([worktree]).stash_changes("left-over", None)?;
        } else {
            worktree.tell(&Event::Rests)?;
            storage.worktrees.write_crash_marker()?;
            any |= save(storage, worktree)?;
        }
    }
    Ok(any)
}

/// Waits for an agent's provider and for a place. That can take hours, so what changes in the `clean` worktrees
/// meanwhile is the user's. Returns `None` if they changed anything, since other work may be due then.
///
/// The caller must not have the lock on the worktrees.
pub fn wait_to_start(storage: &Storage, agent: Option<&str>, clean: &[&Worktree]) -> Flow<Option<Lock>> {
    let tell = |event| {
        clean.iter().try_for_each(|worktree| worktree.tell(event))?;
        storage.worktrees.write_crash_marker()
    };
    let mut has_waited = false;
    let place = storage.executor.wait_to_start(agent, || {
        has_waited = true;
        let _worktrees = storage.worktrees.lock();
        tell(&Event::WaitBegins)
    })?;
    if !has_waited {
        return Ok(Some(place));
    }

    let _worktrees = storage.worktrees.lock();
    let mut is_edited = false;
    for worktree in clean.iter().filter(|worktree| !worktree.lane.is_in_place()) {
        is_edited |= save(storage, worktree)?;
    }
    tell(&Event::WaitEnds)?;
    Ok(if is_edited { None } else { Some(place) })
}
