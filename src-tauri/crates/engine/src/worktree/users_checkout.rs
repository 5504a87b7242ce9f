//! A run in the user's own checkout, where nothing is ever undone and their edits are never committed.
//!
//! This finds out what has changed there. [`super::ownership`] says whose it is.

use std::time::{Duration, SystemTime};

use tripdeck_git::TreeId;
use tripdeck_protocol::Access;
use tripdeck_protocol::text::listed_briefly;

use super::ownership::VisitChange;
use super::{Author, Edit, Event, Inspection, Owner, WorkdirCheckout, Worktree};
use crate::config::FILE_NAME;
use crate::exec::{Flow, Halt};
use crate::run::Needs;
use crate::run::records::{Contents, Visit};
use crate::sys::{Result, files};

/// An agent may write for a moment after its runner's last sign of life.
const GRACE: Duration = Duration::from_millis(300);

fn visit(worktree: &Worktree) -> Option<Visit> {
    worktree.ownership().shared()?.visit.clone()
}

/// The user may have begun something that a commit would get in the way of.
pub fn check_undisturbed(worktree: &Worktree) -> Flow {
    let folder = worktree.checkout.path.display();
    let branch = &worktree.lane.branch;
    if let Some(what) = worktree.checkout.unfinished_operation()? {
        return Err(Halt::waiting(
            Needs::Resume,
            format!("A {what} is unfinished in {folder}. Finish it, then resume."),
        ));
    }
    if worktree.checkout.head()?.0.as_ref() != Some(branch) {
        let reason = format!(
            "{folder} is no longer on the branch {branch}. Switch back and resume, or resume to continue on the current branch."
        );
        return Err(Halt::waiting(Needs::Resume, reason));
    }
    Ok(())
}

/// Before a turn or the checks. In a run's own worktree there is nothing to do.
pub fn begin_visit(worktree: &Worktree, access: Access) -> Flow {
    let Worktree { lane, objects, .. } = worktree;
    if !lane.is_in_place() {
        return Ok(());
    }
    check_undisturbed(worktree)?;
    worktree.settle_head()?;
    let now = worktree.checkout.snapshot()?;
    let committed = lane.code_tree(&worktree.head())?;
    let paths = objects.changed_paths(&committed, &now)?;
    let uncommitted: Contents = paths.iter().map(|path| (path.clone(), objects.entry(&now, path))).collect();
    worktree.tell(&Event::Found(&uncommitted))?;

    // The turn that goes on with unfinished work answers for it too.
    let ownership = worktree.ownership();
    let unfinished: Vec<String> =
        paths.into_iter().filter(|path| ownership.owner_of(path) == Owner::Run).collect();
    let start =
        if access.keeps_changes() { objects.with_paths_of(&now, &unfinished, &committed)? } else { now };
    // No commit has the user's edits, and their `git gc` would prune this tree.
    objects.save(&lane.own_ref("visits"), &start, &[], "The checkout as a turn found it")?;
    Ok(worktree.tell(&Event::VisitBegins { start: &start, uncommitted: &uncommitted, access })?)
}

/// Remembers what a visit leaves uncommitted. After a crash, `death` is when the runner was last seen alive.
pub fn end_visit(worktree: &Worktree, death: Option<SystemTime>) -> Result<()> {
    let Some(visit) = visit(worktree) else { return Ok(()) };
    let mut changes = Vec::new();
    // Git may have pruned the tree of a visit that was cut short weeks ago.
    if worktree.objects.has(&visit.start) {
        let now = worktree.take_inspected().map_or_else(|| worktree.checkout.snapshot(), Ok)?;
        for change in worktree.objects.changes(&visit.start, &now)? {
            let written = files::modified(&worktree.checkout.path.join(&change.path));
            changes.push(VisitChange {
                content: worktree.objects.entry(&now, &change.path),
                is_new: change.added,
                is_late: death.zip(written).is_some_and(|(death, written)| written > death + GRACE),
                path: change.path,
            });
        }
    }
    worktree.tell(&Event::VisitEnds(&changes))
}

pub(super) fn inspect(checkout: &WorkdirCheckout, author: Author) -> Flow<Inspection> {
    let worktree = checkout.worktree;
    let Some(visit) = visit(worktree) else { return Ok(Inspection::default()) };
    check_undisturbed(worktree)?;
    let edit = checkout.snapshot()?;
    worktree.remember_inspected(&edit.to);
    let ownership = worktree.ownership();

    // What the user has committed meanwhile, and leftovers that were cleared away, are no change.
    let committed = worktree.lane.code_tree(&worktree.head())?;
    let uncommitted = worktree.objects.changed_paths(&committed, &edit.to)?;
    let mut changes = worktree.objects.changes(&edit.from, &edit.to)?;
    changes.retain(|change| {
        uncommitted.contains(&change.path) || ownership.owner_of(&change.path) == Owner::User
    });
    changes.retain(|change| !is_none_of_the_runs_business(worktree, &change.path, &edit.from));

    let mut theirs: Vec<String> = changes.iter().map(|change| change.path.clone()).collect();
    theirs.retain(|path| ownership.owner_of(path) == Owner::User);
    if !theirs.is_empty() {
        let cause = format!("{} changed, which had your uncommitted edits", listed_briefly(&theirs));
        return Err(void(checkout, &edit, author, &cause)?);
    }
    if !visit.builds {
        changes.retain(|change| !change.added && ownership.owner_of(&change.path) != Owner::Nobody);
    }
    let changed: Vec<String> = changes.into_iter().map(|change| change.path).collect();
    if changed.is_empty() {
        return Ok(Inspection::default());
    }
    if !visit.builds {
        let cause = format!(
            "{} changed, although nothing may change the code while it is judged",
            listed_briefly(&changed)
        );
        return Err(void(checkout, &edit, author, &cause)?);
    }
    Ok(Inspection { changed, edit: Some(edit), ..Inspection::default() })
}

/// The user's uncommitted code, which the checks and the judges see and no commit has.
pub fn users_edits(worktree: &Worktree) -> Vec<String> {
    let Some(Visit { mut users, start, .. }) = visit(worktree) else { return Vec::new() };
    users.retain(|path| path != FILE_NAME && !is_none_of_the_runs_business(worktree, path, &start));
    users
}

/// Other runs' documents come and go, and in the sandbox only the user can have changed the configuration.
fn is_none_of_the_runs_business(worktree: &Worktree, path: &str, start: &TreeId) -> bool {
    let lane = &worktree.lane;
    let top = path.split('/').next().unwrap_or(path);
    lane.run.kind.layout.is_other_runs(lane, top, start)
        || (top == FILE_NAME
            && lane.config.sandbox.is_enabled()
            && worktree.objects.entry(start, top).is_some())
}

/// Takes what testing had left out of a turn's `changed` paths. A turn that only rewrites it, as by running the
/// tests, has not changed the code. One that means to commit it is void.
pub fn spare_leftovers(
    checkout: &WorkdirCheckout,
    edit: &Edit,
    changed: &mut Vec<String>,
    strays: &[String],
    author: Author,
) -> Flow {
    let ownership = checkout.worktree.ownership();
    let mut meant: Vec<String> =
        changed.extract_if(.., |path| ownership.owner_of(path) == Owner::Nobody).collect();
    meant.retain(|path| !strays.contains(path));
    if meant.is_empty() {
        return Ok(());
    }
    checkout.worktree.tell(&Event::GivenToUser(&meant))?;
    let cause = format!("it would commit {}, which was there before it began", listed_briefly(&meant));
    Err(void(checkout, edit, author, &cause)?)
}

/// Changes outside a turn's paths may be the user's, made meanwhile. The agent gets one chance to take
/// back its own, and what is still there after that is left to the user.
pub fn refuse_strays(
    checkout: &WorkdirCheckout,
    edit: &Edit,
    strays: &[String],
    author: Author,
    is_first: bool,
) -> Flow<String> {
    if is_first {
        checkout.save_patch(edit, author.id, author.log)?;
        return Ok("Take back only what you changed yourself. Anything else is the user's, and must stay."
            .to_owned());
    }
    checkout.worktree.tell(&Event::GivenToUser(strays))?;
    let cause = format!("{} changed, outside the paths that it may change", listed_briefly(strays));
    Err(void(checkout, edit, author, &cause)?)
}

/// The turn counts for nothing, and the user decides what becomes of its changes.
pub fn void(checkout: &WorkdirCheckout, edit: &Edit, author: Author, cause: &str) -> Result<Halt> {
    let patch = checkout.save_patch(edit, author.id, author.log)?;
    let reason = format!(
        "`{}` was rejected: {cause}. This is your own checkout, so nothing was undone or committed.\n\
         The changes are saved in {}, and `git apply --reverse` undoes them.\nKeep, commit or undo those changes, then resume. What stays uncommitted counts as yours.",
        author.id,
        patch.display()
    );
    Ok(Halt::waiting(Needs::Resume, reason))
}
