//! Takes charge of the worktrees from whoever had them last: a killed runner, or the user.

use std::path::Path;

use serde::de::DeserializeOwned;
use tripdeck_protocol::Next;

use super::RunnerHooks;
use crate::exec::{Flow, Halt};
use crate::run::records::{
    Checked, CrashMarker, Decisions, Fork, FormerBases, Journal, Made, Notes, Stored, Summaries,
};
use crate::run::store::{Accepted, AttemptState};
use crate::run::{Store, history};
use crate::storage::{Storage, user_edits};
use crate::sys::Result;
use crate::sys::files::{self, Durability};
use crate::turn::workdir::remove_outboxes;
use crate::worktree::{Event, Worktree, removal, restoration, scratch, submodules, users_checkout};

pub(super) fn take_charge(storage: &Storage, hooks: &dyn RunnerHooks) -> Flow {
    let Storage { run, worktrees, .. } = *storage;
    let store = &run.store;
    set_aside_damaged(store)?;
    let marker = store.get::<CrashMarker>()?;
    let journal = store.get::<Journal>()?;
    // Without the sandbox, the agent of a runner that was killed may have begun it.
    if run.config.sandbox.is_enabled() || marker.is_none() {
        worktrees.own().try_for_each(|worktree| removal::check_no_rebase(&worktree.lane))?;
    }

    worktrees.all().iter().try_for_each(Worktree::load)?;
    restoration::restore_all(run)?;
    for worktree in worktrees.all() {
        worktree.lane.write_excludes()?;
        worktree.checkout.seed_index()?;
    }
    if run.record.in_place
        && (marker.is_some() || journal.is_some())
        && let Some(last) = history::turn_commits(run)?.first()
    {
        worktrees.first().checkout.settle_own_index_after(&last.commit)?;
    }
    if let Some(marker) = marker {
        recover(storage, hooks, &marker)?;
    }
    worktrees.own().try_for_each(check_on_branch)?;
    if let Some(journal) = journal {
        storage.finish_journal(&journal)?;
    }

    store.update(|decisions: &mut Decisions| decisions.questions.clear())?;
    storage.read_documents()?;
    let next = storage.due()?;
    run.documents().copy()?;
    // The first documents come before all else, so that there is a log to say what else happens.
    if let Next::Step(step) = next
        && storage.are_documents_committed()
        && storage.documents()?.is_empty()
    {
        let begun = storage.save_documents(&step, None);
        store.remove::<CrashMarker>()?;
        begun?;
    }
    user_edits::save_all(storage)?;
    Ok(worktrees.write_crash_marker()?)
}

fn check_on_branch(Worktree { lane, checkout, .. }: &Worktree) -> Flow {
    if checkout.head()?.0.as_deref() == lane.branch_name() {
        return Ok(());
    }
    Err(Halt::blocked(format!(
        "{} is not on the branch {}. Switch it back, then resume.",
        lane.worktree.display(),
        lane.branch
    )))
}

/// Finishes the commit that a killed runner got through, and saves and drops whatever it did not.
///
/// Commits on the branch all stay, since nothing tells an agent's from the user's.
fn recover(storage: &Storage, hooks: &dyn RunnerHooks, marker: &CrashMarker) -> Result<()> {
    let Storage { run, worktrees, .. } = *storage;
    let store = &run.store;
    tracing::warn!("The last runner died, and left {marker:?}");
    for worktree in worktrees.all() {
        worktree.tell(&Event::Crashed(marker, &worktree.lane.id))?;
        remove_git_locks(worktree)?;
        submodules::undo_edits(worktree, true, None)?;
        hooks.recover(&worktree.lane)?;
        users_checkout::end_visit(worktree, hooks.last_beat())?;
    }
    if let Some(file) = &marker.consumes
        && history::turn_commits(run)?
            .first()
            .is_some_and(|last| Some(&last.turn) == marker.committing.as_ref())
    {
        files::remove(&store.dir.join(file))?;
    }

    let patches = worktrees.workdir().stash_changes("interrupted", None)?;
    let attempts = store.attempts();
    for mut attempt in attempts.all().into_iter().filter(|attempt| attempt.state == AttemptState::Running) {
        attempts.cut_short(&mut attempt);
        if store.accepted().record(&attempt.turn).exists() {
            attempt.state = AttemptState::Accepted;
        }
        attempt.saved.extend(patches.iter().map(|path| path.display().to_string()));
        attempts.put(&attempt, Durability::OnDisk)?;
    }
    for worktree in worktrees.all() {
        scratch::remove_now(worktree)?;
        worktree.tell(&Event::Rests)?;
    }
    remove_outboxes(worktrees)?;
    store.remove::<CrashMarker>()
}

/// A git that was killed with the runner leaves its locks. In the user's checkout, one may be theirs.
fn remove_git_locks(Worktree { lane, checkout, .. }: &Worktree) -> Result<()> {
    if let Some(index) = &checkout.index {
        files::remove(&index.with_added_extension("lock"))?;
    }
    if lane.is_in_place() {
        return Ok(());
    }
    let git_dir = checkout.git_dir()?;
    for name in ["index.lock", "HEAD.lock", "MERGE_HEAD", "MERGE_MODE"] {
        files::remove(&git_dir.join(name))?;
    }
    for name in [format!("refs/heads/{}", lane.branch), lane.private_ref()] {
        files::remove(&lane.git.common_dir.join(format!("{name}.lock")))?;
    }
    Ok(())
}

/// Writes are atomic, so a record is only cut short by a power cut or a careless copy. These are the ones that a runner
/// can do without, or make again. Any other is named when it is read.
fn set_aside_damaged(store: &Store) -> Result<()> {
    fn record<T: Stored>(store: &Store) -> Result<bool> {
        set_aside_if_damaged::<T>(store, &store.path_of::<T>())
    }
    record::<Notes>(store)?;
    record::<Journal>(store)?;
    record::<Checked>(store)?;
    record::<Fork>(store)?;
    record::<FormerBases>(store)?;
    record::<Made>(store)?;
    record::<Summaries>(store)?;
    if record::<CrashMarker>(store)? {
        store.put(&CrashMarker {
            is_writable: true,
            resting: Vec::new(),
            committing: None,
            consumes: None,
        })?;
    }
    for path in store.accepted().records() {
        if set_aside_if_damaged::<Accepted>(store, &path)? {
            store.accepted().give_up(&files::name_of(&path.with_extension("")))?;
        }
    }
    Ok(())
}

/// Says whether it was.
fn set_aside_if_damaged<T: DeserializeOwned>(store: &Store, path: &Path) -> Result<bool> {
    if files::read(path)?.is_none_or(|bytes| serde_json::from_slice::<T>(&bytes).is_ok()) {
        return Ok(false);
    }
    let name = files::name_of(path);
    let saved = store.saved().new_path(&format!("damaged-{name}"));
    files::copy(path, &saved, Durability::OnDisk)?;
    files::remove(path)?;
    let impact = format!("It could not be read, and is saved as {}", files::name_of(&saved));
    store.note("record-damaged", &name, impact, "Log a damaged record")?;
    Ok(true)
}
