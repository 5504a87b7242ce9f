//! Holds a branch that belongs to no run against the validators and the checks, as a team's CI would.

use tripdeck_git::CommitId;
use tripdeck_protocol::text;

use super::passing_run;
use super::plugin_trials::switched_on;
use crate::checks::{self, branch::JudgedBranch};
use crate::config::{Config, FILE_NAME};
use crate::plugins::{Scene, Span};
use crate::repository::Repository;
use crate::sys::{Code, Problem, Result};
use crate::wire::{BranchCheck, Convert};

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
    let mut scene = Scene {
        run: git.current_branch().unwrap_or_else(|| "HEAD".to_owned()),
        protocol: "check".to_owned(),
        ..Scene::default()
    };
    let span =
        Span { git: git.clone(), from: git.objects.tree_of(&shared)?, to: git.objects.tree_of(&head)? };
    let mut check = BranchCheck {
        validators: plugins.validator_names(),
        findings: Vec::new(),
        evidence: None,
        failed_checks: Vec::new(),
    };
    scene.sight.commits = Some((shared.clone(), head.clone()));
    // The checks are first, since plugins may read what they show.
    if with_evidence {
        let JudgedBranch { evidence, failed, seen } = judge(repository, &start, shared, &head)?;
        check.evidence = Some(evidence.convert());
        check.failed_checks =
            failed.iter().map(|result| format!("{}: {}", result.name, result.complaint())).collect();
        scene.sight.known = seen;
    }
    check.findings = plugins.diff(&scene, &span)?.convert();
    Ok(check)
}

/// `rules` is the commit whose configuration counts.
fn judge(repository: &Repository, rules: &CommitId, base: CommitId, head: &CommitId) -> Result<JudgedBranch> {
    let git = &repository.git;
    // A branch cannot choose its own checks, or switch the sandbox off. An untracked file is the user's own.
    let is_tracked =
        git.objects.entry(head, FILE_NAME).is_some() || git.objects.entry(rules, FILE_NAME).is_some();
    let project = if is_tracked {
        Config::parse(&text::decode_lossy(&git.objects.file(rules, FILE_NAME).unwrap_or_default()))?
    } else {
        Config::load(&git.root)?
    };
    let mut settings = passing_run::settings(repository, project)?;
    settings.complete(git, rules, None);
    passing_run::with(repository, base, settings, |run| checks::branch::judge(run, head))
}

#[cfg(test)]
mod tests;
