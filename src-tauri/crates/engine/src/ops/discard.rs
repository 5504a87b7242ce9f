//! Forgets a run, and frees its name and its disk. Work that its base lacks stays under a ref. Each step can be repeated.

use std::path::Path;

use tripdeck_git::{CommitId, folders};

use super::perform;
use super::removal::to_the_end;
use crate::query::{outcome, status};
use crate::repository::{OwnRun, Repository};
use crate::run::operation::{Intent, OperationKind};
use crate::run::{DocumentPlace, Lane, Record, Run, RunName, Store, place};
use crate::sys::{Code, Result, fail_points, files};
use crate::wire::Discarded;
use crate::worktree::{creation, irreplaceable, removal, scratch};

/// The refs that a run may have under `refs/tripdeck/`, with those that hold work first.
const WORK_REFS: &[&str] = &["saved", "lanes", "landed", "rewound", "entries"];
const OTHER_REFS: &[&str] = &["bases", "published", "reviews", "visits"];

pub fn run(repository: &Repository, name: &str) -> Result<Discarded> {
    // The folder that this was asked from may be the one that goes.
    let repository = &repository.in_primary();
    perform(repository, name, OperationKind::Discard, |operation| {
        let kept_in = folders::free_path(&Store::discarded(&repository.git.common_dir).join(name));
        let run = match repository.own(name) {
            Ok(run) => run,
            // Its other folders are gone or are not this repository's, so all that it has here is put aside.
            Err(problem) if problem.code == Code::NotFound && repository.is_stored(name) => {
                let store = Store::of(&repository.git.common_dir, operation.name());
                let _lock = store.try_lock()?.ok_or(problem)?;
                folders::relocate(&store.dir, &kept_in)?;
                return Ok(what_is_left(&kept_in, None));
            }
            Err(problem) => return Err(problem),
        };
        run.control().check_available(&run)?;
        let _run = run.lock()?;

        let saved_ref = free_ref(&run);
        operation.step("Saving its work, and removing the rest.")?;
        // One that is too damaged to be read must still be able to go.
        if let Ok(outcome) = status::for_list(&run).and_then(|summary| outcome::of(&run, &summary)) {
            outcome.store(&run.git.common_dir)?;
        }
        let intent = Intent::Discard { kept_in: kept_in.clone(), saved_ref: saved_ref.clone() };
        to_the_end(operation, intent, || discard(&run, &kept_in, &saved_ref))?;
        let has_ref = run.lanes().iter().any(|lane| lane.git.refs.get(&saved_ref).is_some());
        Ok(what_is_left(&kept_in, has_ref.then_some(saved_ref)))
    })
}

pub(super) fn recover(
    repository: &Repository,
    name: &RunName,
    kept_in: &Path,
    saved_ref: &str,
) -> Result<()> {
    let Some(run) = repository.find_own(name)? else {
        return files::remove(&Store::of(&repository.git.common_dir, name).dir);
    };
    let _run = run.lock()?;
    discard(&run, kept_in, saved_ref)
}

fn discard(run: &OwnRun, kept_in: &Path, saved_ref: &str) -> Result<()> {
    if run.record.in_place {
        leave_users_checkout(&run.first_lane(), kept_in)?;
    } else {
        discard_lanes(run, kept_in, saved_ref)?;
    }
    put_aside(&run.store.saved().folder(), &kept_in.join("saved"))?;
    run.store.remove::<Record>()?;
    files::remove(&run.store.dir)
}

/// Its commits are on the user's own branch, and so are its documents if git tracks them.
fn leave_users_checkout(lane: &Lane, kept_in: &Path) -> Result<()> {
    let run = &lane.run;
    run.preview().end()?;
    scratch::remove(lane)?;
    let folder = run.record.documents.as_deref().unwrap_or_default();
    if lane
        .bare_checkout(lane.worktree.clone())
        .head()
        .is_ok_and(|(_, head)| lane.git.objects.entry(&head, folder).is_none())
    {
        put_aside(&run.documents().dir(), &kept_in.join("documents"))?;
    }
    Ok(lane.git.delete_ref(&lane.own_ref("visits"))?)
}

fn discard_lanes(run: &OwnRun, kept_in: &Path, saved_ref: &str) -> Result<()> {
    let lanes = run.lanes();
    lanes.iter().try_for_each(creation::check_branch_free)?;
    removal::remove_all(run)?;
    for lane in &lanes {
        keep_work(lane, saved_ref)?;
        put_aside(&irreplaceable::kept_files(lane), &kept_in.join(lane.prefix()).join("files"))?;
        put_aside(&irreplaceable::kept_modules(lane), &kept_in.join(lane.prefix()).join("modules"))?;
    }
    let documents = run.documents();
    if run.kind.documents == DocumentPlace::Workspace {
        documents.entries()?.iter().try_for_each(|entry| files::remove(&documents.dir().join(entry)))?;
    }
    put_aside(&documents.copies_dir(), &kept_in.join("documents"))?;

    for lane in &lanes {
        run.control().before_discard(lane)?;
        for name in refs(lane, &[WORK_REFS, OTHER_REFS].concat())? {
            lane.git.delete_ref(&name)?;
        }
        if let Some(branch) = lane.branch_name() {
            lane.git.delete_branch(branch)?;
            fail_points::reach("deleted the branch of", &lane.worktree);
        }
        files::remove_if_empty(&place::default_dir(&run.host, &lane.git));
    }
    Ok(())
}

/// A name that no earlier run of this name has left behind, in any of the repositories.
fn free_ref(run: &Run) -> String {
    let lanes = run.lanes();
    let first = lanes[0].own_ref("discarded");
    let mut names = [first.clone()].into_iter().chain((2..).map(|number| format!("{first}-{number}")));
    names.find(|name| lanes.iter().all(|lane| lane.git.refs.get(name).is_none())).unwrap_or_default()
}

/// Puts the lane's commits that its base branch lacks under one ref, unless that was done before a crash.
///
/// The ref has the newest files. Any other line of work, such as one that was rewound, is a parent.
fn keep_work(lane: &Lane, name: &str) -> Result<()> {
    let git = &lane.git;
    if git.refs.get(name).is_some() {
        return Ok(());
    }
    let uncommitted = lane.finish()?.removed.and_then(|removal| git.refs.get(&removal.saved_ref?));
    let mut all: Vec<CommitId> = uncommitted.into_iter().chain(lane.tip().ok()).collect();
    all.extend(lane.branch_name().and_then(|branch| git.refs.branch(branch)));
    all.extend(refs(lane, WORK_REFS)?.iter().filter_map(|name| git.refs.get(name)));

    let base = lane.base_branch.as_ref().and_then(|branch| git.refs.branch(branch));
    let mut heads: Vec<&CommitId> = Vec::new();
    for commit in &all {
        if !heads.iter().copied().chain(&base).any(|head| git.objects.contains(head, commit)) {
            heads.push(commit);
        }
    }
    match heads.as_slice() {
        [] => Ok(()),
        [only] => Ok(git.set_ref(name, only)?),
        [newest, ..] => Ok(git
            .objects
            .save(name, newest, &heads, &format!("Keep the work of {}", lane.run.name()))
            .map(drop)?),
    }
}

fn refs(lane: &Lane, purposes: &[&str]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for name in purposes.iter().map(|purpose| lane.own_ref(purpose)) {
        names.extend(lane.git.refs.below(&format!("{name}/"))?);
        if lane.git.refs.get(&name).is_some() {
            names.push(name);
        }
    }
    Ok(names)
}

fn put_aside(from: &Path, to: &Path) -> Result<()> {
    if from.exists() {
        folders::relocate(from, to)?;
        fail_points::reach("moved", from);
    }
    Ok(())
}

fn what_is_left(kept_in: &Path, saved_ref: Option<String>) -> Discarded {
    Discarded {
        saved_ref,
        kept_in: kept_in.exists().then(|| kept_in.display().to_string()),
        kept_kb: files::size_kb(kept_in),
    }
}
