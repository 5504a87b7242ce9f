//! Runs checks on code that is in no worktree, in a checkout that is made, set up and removed for the purpose.

use std::path::{Path, PathBuf};

use tripdeck_git::{Checkout, CommitId};
use tripdeck_protocol::CheckResult;

use super::scope::Scope;
use crate::config::detect::suggested_setup;
use crate::exec::{AttemptLog, Flow};
use crate::run::{Store, Survey};
use crate::sys::{Problem, files};
use crate::worktree::setup::{self, DEPENDENCIES};
use crate::worktree::{WorkdirCheckout, Worktree, scratch};

/// If the checkout's set-up fails, that is the one result.
pub(super) fn run(
    worktree: &Worktree,
    commit: &CommitId,
    names: &[&String],
    scope: &Scope,
    log: &AttemptLog,
) -> Flow<Vec<CheckResult>> {
    let lane = &worktree.lane;
    let mut checks: Vec<_> = lane.config.checks.iter().collect();
    checks.retain(|(name, check)| names.contains(name) && check.is_about(&scope.changed));
    if checks.is_empty() {
        return Ok(Vec::new());
    }

    let path = scratch::folder(lane).join("checks");
    // A background job may be removing the whole folder.
    let _ = worktree.background.finish();
    let lock = Store::lock_worktrees(&lane.git.common_dir)?;
    lane.git.worktrees().remove(&path)?;
    lane.git.worktrees().add_detached(&path, commit)?;
    drop(lock);

    let git = Checkout { is_users: false, index: None, ..lane.bare_checkout(path) };
    let checkout = WorkdirCheckout { worktree, git, scratch: Some(commit.clone()) };
    let results = set_up(&checkout, commit, log).and_then(|failure| match failure {
        Some(failure) => Ok(vec![failure]),
        None => checks.iter().map(|(name, check)| scope.run_check(&checkout, name, check, log)).collect(),
    });
    scratch::remove_now(worktree)?;
    results
}

/// Returns the set-up's result if it fails.
fn set_up(checkout: &WorkdirCheckout, commit: &CommitId, log: &AttemptLog) -> Flow<Option<CheckResult>> {
    let worktree = checkout.worktree;
    let lane = &worktree.lane;
    let has_links = lane.is_in_workspace() && !lane.config.worktree.link.is_empty();
    let keeps_links = !has_links
        || Survey::of(&worktree.objects, &worktree.objects.tree_of(commit)?)?.manifests
            == lane.setup()?.first;
    setup::copy_and_link(checkout, keeps_links)?;

    let failed = |command: &str, how: String, log: String| {
        Some(CheckResult {
            name: "set-up".to_owned(),
            command: command.to_owned(),
            failure: Some(how),
            log,
            ..CheckResult::default()
        })
    };
    let is_unusable = || !has_links && DEPENDENCIES.iter().any(|name| leads_back(&lane.worktree, name));
    let command = match &lane.config.worktree.setup {
        _ if has_links && keeps_links => None,
        Some(line) => Some(line.clone()),
        None if has_links || is_unusable() => suggested_setup(&checkout.git.path),
        None => None,
    };
    if let Some(command) = command {
        let failure = checkout.alone().run_shell(&worktree.executor, &command, log)?;
        return Ok(failure.and_then(|how| failed(&command, how, log.last_words(40))));
    }
    if is_unusable() {
        let how =
            "is needed under [worktree], since what is installed in the worktree leads back to its own code";
        return Ok(failed("setup", how.to_owned(), String::new()));
    }

    // Somebody installed these by hand, and without them every check would fail here.
    for name in DEPENDENCIES {
        let installed = lane.worktree.join(name);
        let link = checkout.git.path.join(name);
        if installed.is_dir() && link.symlink_metadata().is_err() {
            tripdeck_git::folders::link(&installed, &link).map_err(Problem::at(&link))?;
        }
    }
    Ok(None)
}

/// Whether installed packages stand for the worktree's own code, as a workspace's links and editable installs do.
fn leads_back(worktree: &Path, installed: &str) -> bool {
    let (Ok(installed), Ok(worktree)) =
        (dunce::canonicalize(worktree.join(installed)), dunce::canonicalize(worktree))
    else {
        return false;
    };
    let is_own = |path: &Path| {
        dunce::canonicalize(path)
            .is_ok_and(|real| real.starts_with(&worktree) && !real.starts_with(&installed))
    };

    let with_scoped = |package: PathBuf| {
        let scoped = if files::name_of(&package).starts_with('@') {
            files::readable_entries(&package)
        } else {
            Vec::new()
        };
        scoped.into_iter().chain([package])
    };
    if files::readable_entries(&installed).into_iter().flat_map(with_scoped).any(|package| is_own(&package)) {
        return true;
    }

    let is_editable = |path: PathBuf| {
        let names_own =
            |text: String| text.lines().map(Path::new).any(|line| line.is_absolute() && is_own(line));
        files::name_of(&path).starts_with("__editable__")
            || (path.extension().is_some_and(|ending| ending == "pth")
                && std::fs::read_to_string(&path).is_ok_and(names_own))
    };
    let pythons = files::readable_entries(&installed.join("lib"));
    pythons.iter().flat_map(|python| files::readable_entries(&python.join("site-packages"))).any(is_editable)
}
