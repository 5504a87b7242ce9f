//! Merges an approved run, or changes nothing.

use std::path::Path;

use tripdeck_git::Repository as Git;
use tripdeck_protocol::Request;
use tripdeck_protocol::text::listed_briefly;
use tripdeck_protocol::trip::by_hand;

use crate::run::Run;
use crate::store::{Finish, Lock};
use crate::{Code, Kind, MergeOptions, Merged, Problem, Repository, Result};

impl Repository {
    pub fn merge(&self, name: &str, options: &MergeOptions) -> Result<Merged> {
        let run = self.own(name)?;
        let _run = run.hold()?;
        let (lanes, (title, _)) = (run.approved_lanes()?, run.describe()?);
        run.pass_gate("merge")?;
        let mut repositories: Vec<_> = lanes.iter().map(|(lane, _)| &lane.git.common_dir).collect();
        repositories.sort();
        // Two merges at once would each judge a branch that the other is about to move.
        let _locks = repositories.into_iter().map(|dir| Lock::worktrees(dir)).collect::<Result<Vec<_>>>()?;
        // Every lane is tried before any is merged, and one that is in already is passed over.
        let trials =
            lanes.iter().map(|(lane, tip)| lane.try_merging(tip, options)).collect::<Result<Vec<_>>>()?;
        let mut merged = Vec::new();
        for ((lane, tip), into) in lanes.iter().zip(trials).filter_map(|(lane, into)| Some((lane, into?))) {
            merged.push(lane.merge_into(into, tip, &title, options.squash)?);
        }
        merged.into_iter().next().ok_or_else(|| {
            let into = options.into.as_ref().or(run.record.base_branch.as_ref()).map_or("", String::as_str);
            Problem::new(Code::Refused, format!("`{name}` is merged into {into} already."))
                .hint(format!("`tripdeck remove {name}` removes its worktree."))
        })
    }

    /// Has the coding role merge the target branch into the run and resolve the conflicts.
    pub fn resolve_conflicts(&self, name: &str, into: Option<&str>) -> Result<()> {
        let run = self.own(name)?;
        let objects = run.git.objects()?;
        if run.record.in_place {
            return run.approved_lanes().map(drop);
        }
        let (branch, commit) = run.target(into, &objects)?;
        let conflicts = run.git.try_merge(&run.branch_tip(&objects)?, &commit)?.conflicts;
        if conflicts.is_empty() {
            return Err(Problem::new(Code::Refused, format!("`{name}` does not conflict with {branch}."))
                .hint(format!("`tripdeck merge {name}` merges it.")));
        }
        self.ask(name, &Request::Resolve { branch, commit, conflicts })
    }
}

/// The person's edits are never stashed, committed or merged over.
fn refuse_if_in_the_way(checkout: &Path, touched: &[String]) -> Result<()> {
    let edits = Git::uncommitted(checkout, None)?.into_iter();
    let in_the_way: Vec<String> =
        edits.filter(|(path, staged)| *staged || touched.contains(path)).map(|(path, _)| path).collect();
    if in_the_way.is_empty() {
        return Ok(());
    }
    let cause = format!(
        "Uncommitted or staged changes in {} are in the way: {}.",
        checkout.display(),
        listed_briefly(&in_the_way)
    );
    Err(Problem::new(Code::Refused, cause)
        .hint("Nothing was changed. Commit or stash them, and merge again."))
}

impl Run {
    /// The branch that `tip` can be merged into; `None` if it is in there already.
    fn try_merging(&self, tip: &str, options: &MergeOptions) -> Result<Option<String>> {
        let (name, objects) = (&self.record.name, self.git.objects()?);
        let (into, base) = self.target(options.into.as_deref(), &objects)?;
        if self.merged(&self.finish()?, &objects, Some(tip)).is_some_and(|merged| merged.into == into) {
            return Ok(None);
        }
        let trial = self.git.try_merge(&base, tip)?;
        if !trial.conflicts.is_empty() {
            let conflicts: Vec<String> =
                trial.conflicts.iter().map(|path| format!("{}{path}", self.prefix())).collect();
            let cause = format!(
                "`{name}` conflicts with {into} in {}. Nothing was changed.",
                listed_briefly(&conflicts)
            );
            return Err(match self.record.kind {
                Kind::Ticket => Problem::new(Code::Refused, cause).hint(format!(
                    "Merge {into} in {}, then `tripdeck resume {name}` has that reviewed.",
                    self.worktree().display()
                )),
                kind => Problem::new(Code::Conflict, cause).hint(format!(
                    "Send it to the {} with `tripdeck resolve {name}`, and merge when it is done again.",
                    if kind == Kind::Loop { "Lead" } else { "Constructor" }
                )),
            });
        }
        let checkout = self.git.worktrees()?.into_iter().find(|(path, on)| *on == into && path.is_dir());
        checkout
            .map(|(checkout, _)| refuse_if_in_the_way(&checkout, &objects.changed_paths(&base, &trial.tree)?))
            .transpose()?;
        Ok(Some(into))
    }

    fn merge_into(&self, into: String, tip: &str, title: &str, squash: bool) -> Result<Merged> {
        let branch = &self.record.branch;
        let documents = self
            .record
            .documents
            .as_ref()
            .map(|folder| format!(" The plan and its reviews are in {folder}."));
        let subject = if squash { title.to_owned() } else { format!("Merge {branch}: {title}") };
        let subject = self
            .config
            .commits
            .subject
            .as_ref()
            .map_or(subject.clone(), |template| by_hand::subject(template, "lead", &subject));
        let message = format!("{subject}\n\nFrom the branch {branch}.{}", documents.unwrap_or_default());
        let commit = self.in_checkout_of(&into, |checkout| {
            Git::merge_in(checkout, tip, &message, squash)
                .map_err(|error| Problem::from(error).hint("That was not merged. Mend it, and merge again."))
        })?;
        let merged = Merged { into, commit: Some(commit) };
        self.local.put(&Finish {
            merged: Some(merged.clone()),
            merged_at: Some(tip.to_owned()),
            ..self.finish()?
        })?;
        Ok(merged)
    }

    /// Works where `branch` is checked out or, if it is nowhere, in a checkout made for the purpose.
    fn in_checkout_of<T>(&self, branch: &str, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        if let Some((checkout, _)) =
            self.git.worktrees()?.into_iter().find(|(path, on)| on == branch && path.is_dir())
        {
            return work(&checkout);
        }
        let checkout = self.git.root.join(crate::start::WORKTREES).join(".merge");
        self.git.readd_worktree(&checkout, branch)?;
        let outcome = work(&checkout);
        self.git.remove_worktree(&checkout)?;
        outcome
    }
}
