//! Holds a branch that belongs to no run against the validators and the checks, as a team's CI would.

use tripdeck_git::CommitId;
use tripdeck_protocol::text;

use super::plugin_trials::switched_on;
use super::start::{self, NewRun};
use crate::checks;
use crate::config::{Config, FILE_NAME, Trust, UserConfig};
use crate::plugins::{Scene, Span};
use crate::repository::Repository;
use crate::run::{Record, Run, Store};
use crate::sys::{Code, Lock, Problem, Result, files};
use crate::wire::{BranchCheck, Convert, Evidence};

pub fn run(repository: &Repository, base: &str, with_evidence: bool) -> Result<BranchCheck> {
    let git = &repository.git;
    let hint = "Name a branch, tag or commit. In CI, fetch it with its history first.";
    let commit = |revision: &str| {
        git.resolve(revision).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("`{revision}` is not a commit here.")).hint(hint)
        })
    };
    let start = commit(base)?;
    let head = commit("HEAD")?;
    let shared = git.objects.merge_base(&start, &head);
    let shared = shared
        .ok_or_else(|| Problem::refused(format!("`{base}` and HEAD have no commit in common.")).hint(hint))?;

    let plugins = switched_on(&repository.engine, &git.root)?;
    let scene = Scene {
        run: git.current_branch().unwrap_or_else(|| "HEAD".to_owned()),
        protocol: "check".to_owned(),
        ..Scene::default()
    };
    let span =
        Span { git: git.clone(), from: git.objects.tree_of(&shared)?, to: git.objects.tree_of(&head)? };
    let mut check = BranchCheck {
        validators: plugins.validator_names(),
        findings: plugins.diff(&scene, &span)?.convert(),
        evidence: None,
        failed_checks: Vec::new(),
    };
    if with_evidence {
        let (evidence, failed) = judge(repository, &start, shared, &head)?;
        check.evidence = Some(evidence);
        check.failed_checks = failed;
    }
    Ok(check)
}

/// The checks need a run, so they get one that is never stored. `rules` is the commit whose configuration counts.
fn judge(
    repository: &Repository,
    rules: &CommitId,
    base: CommitId,
    head: &CommitId,
) -> Result<(Evidence, Vec<String>)> {
    let Repository { engine, git, .. } = repository;
    let mut settings = engine.snapshot(&git.root, None)?;
    // A branch cannot choose its own checks, or switch the sandbox off. An untracked file is the user's own.
    let is_tracked =
        git.objects.entry(head, FILE_NAME).is_some() || git.objects.entry(rules, FILE_NAME).is_some();
    let project = if is_tracked {
        Config::parse(&text::decode_lossy(&git.objects.file(rules, FILE_NAME).unwrap_or_default()))?
    } else {
        Config::load(&git.root)?
    };
    // No agent starts here.
    let project = Config { agents: Default::default(), roles: Default::default(), ..project };
    Trust::of(&engine.host, &git.root).check(&project)?;
    settings.config = UserConfig::load(&engine.host)?.over(project);
    let Some(kind) = engine.kinds.first().map(|kind| kind.descriptor) else { return Ok(Default::default()) };
    let new = NewRun { kind, name: "tripdeck-check", instruction: "", choices: Default::default() };
    let record = Record {
        in_place: true,
        worktree: git.current.display().to_string(),
        ..new.record_at(git, base, None, settings)?
    };
    let home = Store::home(&git.common_dir);
    let run = Run { store: Store::at(home.join("check")), ..Run::new(&engine.host, git, kind, record) };
    start::check_sandbox(&run)?;
    run.make_state_private()?;

    let _lock = Lock::wait_for(&home.join("check.lock"))?;
    files::remove(&run.store.dir)?;
    let (evidence, failed) = checks::branch::judge(&run, head)?;
    files::remove(&run.store.dir)?;
    Ok((
        evidence.convert(),
        failed.iter().map(|result| format!("{}: {}", result.name, result.complaint())).collect(),
    ))
}

#[cfg(test)]
mod tests;
