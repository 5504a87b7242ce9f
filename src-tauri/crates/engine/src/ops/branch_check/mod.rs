//! Holds a branch that belongs to no run against the plugins and the checks, as a team's CI would.

mod documents;
mod findings;
mod rules;
pub mod waive;

use tripdeck_git::{CommitId, Repository as Git};
use tripdeck_protocol::CheckResult;

use super::passing_run;
use crate::checks::{self, branch::JudgedBranch};
use crate::exec::mask_guesses;
use crate::plugins::{PluginSet, Scene, Sight, Span};
use crate::repository::Repository;
use crate::run::Run;
use crate::run::records::Waivers;
use crate::run::waivers::trailers;
use crate::sys::{Code, Problem, Result};
use crate::wire::{BranchCheck, BranchFinding, Convert, Evidence, Waiver};
use documents::Parts;
use findings::Found;
pub use rules::Rules;

const FETCH_IT: &str = "Name a branch, tag or commit. In CI, fetch it with its history first.";

/// The commits of `HEAD` since it left a base.
struct Branch<'a> {
    git: &'a Git,
    base: CommitId,
    /// Where they part.
    shared: CommitId,
    head: CommitId,
}

impl<'a> Branch<'a> {
    fn since(git: &'a Git, name: &str) -> Result<Self> {
        let base = commit_named(git, name)?;
        let head = commit_named(git, "HEAD")?;
        let shared = git.objects.merge_base(&base, &head).ok_or_else(|| {
            Problem::refused(format!("`{name}` and HEAD have no commit in common.")).hint(FETCH_IT)
        })?;
        Ok(Self { git, base, shared, head })
    }

    fn scene(&self, parts: &Parts) -> Scene {
        let run = self.git.current_branch().unwrap_or_else(|| "HEAD".to_owned());
        let commits = Some((self.shared.clone(), self.head.clone()));
        let sight = Sight { commits, documents: parts.documents.clone(), ..Sight::default() };
        Scene { run, protocol: "check".to_owned(), sight, ..Scene::default() }
    }

    /// `HEAD`, or a commit on top of it that takes its documents back.
    fn commit_of_code(&self, parts: &Parts) -> Result<CommitId> {
        if parts.documents.is_empty() {
            return Ok(self.head.clone());
        }
        let objects = &self.git.objects;
        Ok(objects.commit(&parts.code, &[&self.head], &objects.read_commit(&self.head)?.message)?)
    }

    /// A waiver that the base has already was for another change.
    fn waivers(&self) -> Result<Waivers> {
        Ok(Waivers { given: trailers::since(self.git, &self.base, &self.head)?, ..Waivers::default() })
    }
}

fn commit_named(git: &Git, revision: &str) -> Result<CommitId> {
    git.resolve(revision).ok_or_else(|| {
        Problem::new(Code::NotFound, format!("`{revision}` is not a commit here.")).hint(FETCH_IT)
    })
}

/// `rules` names the commit whose rules apply, if that is not the base.
pub fn run(
    repository: &Repository,
    base: &str,
    rules: Option<&str>,
    with_evidence: bool,
) -> Result<BranchCheck> {
    let branch = Branch::since(&repository.git, base)?;
    let rules = Rules::at(repository, rules.unwrap_or(base))?;
    let plugins = rules.plugins()?;
    let (judged, found) = examine(repository, &branch, &rules, &plugins, with_evidence)?;
    let mut check = BranchCheck {
        rules: (!rules.is_local).then(|| rules.commit.to_string()),
        changed_rules: rules.changed_since(&branch.shared)?,
        validators: plugins.validator_names(),
        policies: plugins.policy_names(),
        skipped: findings::skipped(&plugins),
        findings: Vec::new(),
        waived: Vec::new(),
        unused_waivers: Vec::new(),
        evidence: None,
        failed_checks: Vec::new(),
    };
    add_findings(&mut check, found, &branch.waivers()?, rules.config.ci.waivers);
    if let Some(JudgedBranch { evidence, failed, .. }) = judged {
        check.evidence = Some(without_keys(evidence.convert()));
        let failure = |result: &CheckResult| masked(&format!("{}: {}", result.name, result.complaint()));
        check.failed_checks = failed.iter().map(failure).collect();
    }
    Ok(check)
}

/// A CI's log has more readers than the branch, and outlives a key that is taken out of it again.
fn masked(text: &str) -> String {
    text.split('\n').map(mask_guesses).collect::<Vec<_>>().join("\n")
}

fn without_keys(mut evidence: Evidence) -> Evidence {
    for dispute in &mut evidence.disputes {
        let lines = dispute.changes.iter_mut().flat_map(|change| [&mut change.old, &mut change.new]);
        lines.chain([&mut dispute.output]).for_each(|text| *text = masked(text));
    }
    evidence.suppressions.iter_mut().for_each(|line| *line = masked(line));
    evidence
}

fn add_findings(check: &mut BranchCheck, found: Vec<Found>, waivers: &Waivers, honours_waivers: bool) {
    let matched = waivers.of_each(&found.iter().map(|it| &it.id).collect::<Vec<_>>());
    let unused = waivers.given.iter().filter(|waiver| !matched.contains(&Some(waiver)));
    check.unused_waivers = unused.map(|waiver| Waiver::of(waiver.clone(), false)).collect();
    for (Found { id, finding, source }, waiver) in found.into_iter().zip(matched) {
        let waiver = waiver.map(|waiver| Waiver::of(waiver.clone(), honours_waivers));
        let list = if waiver.is_some() && honours_waivers { &mut check.waived } else { &mut check.findings };
        list.push(BranchFinding { id, finding: finding.convert(), source, waiver });
    }
}

/// The checks are first, since plugins may read what they show.
fn examine(
    repository: &Repository,
    branch: &Branch,
    rules: &Rules,
    plugins: &PluginSet,
    with_evidence: bool,
) -> Result<(Option<JudgedBranch>, Vec<Found>)> {
    let Branch { git, shared, head, .. } = branch;
    let parts = Parts::between(repository, shared, head)?;
    let mut scene = branch.scene(&parts);
    let mut judged = None;
    if with_evidence {
        // A branch cannot choose its own checks, or switch the sandbox off.
        let mut settings = passing_run::settings(repository, rules.config.clone())?;
        settings.complete(&repository.git, &rules.commit, None);
        let judge = |run: &Run| checks::branch::judge(run, &branch.commit_of_code(&parts)?);
        let judged = judged.insert(passing_run::with(repository, shared.clone(), settings, judge)?);
        scene.sight.known = std::mem::take(&mut judged.seen);
    }
    let span = Span { git: (*git).clone(), from: git.objects.tree_of(shared)?, to: parts.code.clone() };
    let mut found = findings::in_code(plugins, &scene, &span, &rules.config.ci)?;
    for (path, text) in parts.texts(repository, head) {
        found.extend(findings::in_document(plugins, &scene, &span, path, &text)?);
    }
    Ok((judged, found))
}

#[cfg(test)]
mod tests;
