//! Merges an approved run, or changes nothing.

use std::path::Path;

use tripdeck_git::Repository as Git;
use tripdeck_protocol::Request;
use tripdeck_protocol::text::listed_briefly;

use super::own_message;
use crate::run::Run;
use crate::store::{Finish, Lock, Store};
use crate::{Code, Kind, MergeMessages, MergeOptions, Merged, Problem, Repository, Result, runner};

impl Repository {
    pub fn merge(&self, name: &str, options: &MergeOptions) -> Result<Merged> {
        let run = self.own(name)?;
        let message = own_message(options.message.as_ref())?;
        let is_waived = options.without_review && run.waive_review()?;
        let _run = run.hold()?;
        let (lanes, (title, _)) = (run.approved_lanes(is_waived)?, run.describe()?);
        run.pass_gate("merge")?;
        let mut repositories: Vec<_> = lanes.iter().map(|(lane, _)| &lane.git.common_dir).collect();
        repositories.sort();
        // Two merges at once would each judge a branch that the other is about to move.
        let lock = |dir: &std::path::PathBuf| Lock::wait_for(&Store::home(dir).join("merge.lock"));
        let _locks = repositories.into_iter().map(lock).collect::<Result<Vec<_>>>()?;
        // Every lane is tried before any is merged, and one that is in already is passed over.
        let plans = lanes
            .iter()
            .filter_map(|(lane, tip)| lane.plan_merge(tip, options).transpose())
            .collect::<Result<Vec<_>>>()?;
        plans.iter().try_for_each(|plan| plan.check(&run, is_waived))?;
        plans.iter().try_for_each(Plan::check_unmoved)?;
        let merge = |plan: &Plan| {
            let usual = plan.lane.merge_messages(&title, is_waived);
            plan.merge(message.as_deref().unwrap_or(usual.of(plan.squash, plan.code_only)))
        };
        let merged = plans.iter().map(merge).collect::<Result<Vec<_>>>()?;
        run.end_takeover()?;
        merged.into_iter().next().ok_or_else(|| {
            let into = options.into.as_ref().or(run.record.base_branch.as_ref()).map_or("", String::as_str);
            Problem::new(Code::Refused, format!("All that `{name}` changes is in {into} already."))
                .hint(format!("`tripdeck remove {name}` removes its worktree."))
        })
    }

    /// Has the coding role merge the target branch into the run and resolve the conflicts.
    pub fn resolve_conflicts(&self, name: &str, into: Option<&str>) -> Result<()> {
        let run = self.own(name)?;
        if run.record.in_place {
            return run.approved_lanes(false).map(drop);
        }
        let mut requests = Vec::new();
        for lane in run.lanes() {
            let objects = lane.git.objects()?;
            let ((branch, commit), repo) =
                (lane.target(into, &objects)?, lane.lane.as_ref().map(|lane| lane.repo.clone()));
            let conflicts = lane.git.try_merge(&lane.tip(&objects)?, &commit)?.conflicts;
            requests.extend((!conflicts.is_empty()).then_some(Request::Resolve {
                branch,
                commit,
                conflicts,
                repo,
            }));
        }
        if requests.is_empty() {
            let branch = into.or(run.record.base_branch.as_deref()).unwrap_or_default();
            return Err(Problem::new(Code::Refused, format!("`{name}` does not conflict with {branch}."))
                .hint(format!("`tripdeck merge {name}` merges it.")));
        }
        requests.iter().try_for_each(|request| self.ask(name, request))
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

/// One lane's merge, which is known not to conflict.
struct Plan<'a> {
    lane: &'a Run,
    tip: &'a str,
    into: String,
    /// The commit of `into`, the one that is merged with it, and the tree that they give.
    base: String,
    commit: String,
    tree: String,
    squash: bool,
    code_only: bool,
}

impl Plan<'_> {
    /// Two runs that are each green may fail together, so a tree that no check has seen is checked first.
    fn check(&self, run: &Run, is_waived: bool) -> Result<()> {
        let Self { lane, into, base, .. } = self;
        let (name, objects) = (&run.record.name, lane.git.objects()?);
        let is_new = lane.code_tree(&objects, &self.tree)? != lane.code_tree(&objects, self.tip)?;
        if !is_waived && (!is_new || lane.config.checks.is_empty()) {
            return Ok(());
        }
        let merged = objects.commit(&self.tree, &[base, &self.commit], "A merge that is being checked")?;
        let failed = runner::check_merged(run, lane.repo(), (base, &merged), is_waived)?;
        let Some(first) = failed.first() else { return Ok(()) };
        let names: Vec<String> =
            failed.iter().map(|result| format!("`{}{}`", lane.prefix(), result.name)).collect();

        let cause = format!(
            "`{name}` merges into {into} without a conflict, but the result fails {}, so nothing was merged. {}",
            listed_briefly(&names),
            first.complaint()
        );
        let hint = match is_waived {
            true => format!("Mend that, or let the agents: `tripdeck resume {name}`."),
            false => {
                lane.local
                    .put(&Finish { held: Some((self.tip.to_owned(), cause.clone())), ..lane.finish()? })?;
                format!("`tripdeck update {name}` brings {into} into the run, and has that mended.")
            }
        };
        Err(Problem::new(Code::Refused, cause).hint(hint))
    }

    fn check_unmoved(&self) -> Result<()> {
        if self.lane.git.objects()?.tip(&self.into).as_ref() == Some(&self.base) {
            return self.check_way();
        }
        Err(Problem::new(
            Code::Refused,
            format!("{} moved while the merged tree was checked, so nothing was merged.", self.into),
        )
        .hint("Merge again."))
    }

    fn check_way(&self) -> Result<()> {
        let git = &self.lane.git;
        let checkout = git.worktrees()?.into_iter().find(|(path, on)| *on == self.into && path.is_dir());
        checkout.map_or(Ok(()), |(checkout, _)| {
            refuse_if_in_the_way(&checkout, &git.objects()?.changed_paths(&self.base, &self.tree)?)
        })
    }

    fn merge(&self, message: &str) -> Result<Merged> {
        let (lane, _lock) = (self.lane, Lock::worktrees(&self.lane.git.common_dir)?);
        let commit = lane.in_checkout_of(&self.into, |checkout| {
            Git::merge_in(checkout, &self.commit, message, self.squash)
                .map_err(|error| Problem::from(error).hint("That was not merged. Mend it, and merge again."))
        })?;
        let merged = Merged { into: self.into.clone(), commit: Some(commit) };
        lane.record_merge(self.tip, merged.clone()).map(|()| merged)
    }
}

impl Run {
    fn record_merge(&self, tip: &str, merged: Merged) -> Result<()> {
        self.local.put(&Finish {
            merged: Some(merged),
            merged_at: Some(tip.to_owned()),
            held: None,
            ..self.finish()?
        })
    }

    pub(super) fn merge_messages(&self, title: &str, is_waived: bool) -> MergeMessages {
        let branch = &self.record.branch;
        let waiver = if is_waived {
            " Its last changes were made by hand, and merged without a new review."
        } else {
            ""
        };
        let message = |subject: &str, whereabouts: &str| {
            let documents =
                self.record.documents.as_ref().map(|_| format!(" The plan and its reviews {whereabouts}."));
            let (subject, documents) = (self.subject(subject), documents.unwrap_or_default());
            self.with_issue(&format!("{subject}\n\nFrom the branch {branch}.{documents}{waiver}"))
        };
        let in_folder = format!("are in {}", self.record.documents.as_deref().unwrap_or_default());
        MergeMessages {
            merge: message(&format!("Merge {branch}: {title}"), &in_folder),
            squash: message(title, &in_folder),
            code_only: message(title, "stay there"),
        }
    }

    /// Commits the person's edits and logs their word, unless the approvals hold anyway. Says whether it did.
    fn waive_review(&self) -> Result<bool> {
        let lock = self.hold()?;
        if self.approved_lanes(false).is_ok() {
            return Ok(false);
        }
        self.check_waivable()?;
        let impact = "The person asked for a merge without a new review of what has changed since".to_owned();
        self.store.note(
            "review-waived",
            &self.record.branch,
            impact,
            "Log that the person waived a new review",
        )?;
        drop(lock);
        self.wake(false).map(|()| true)
    }

    /// `None` if the branch has its changes already.
    fn plan_merge<'a>(&'a self, tip: &'a str, options: &MergeOptions) -> Result<Option<Plan<'a>>> {
        let (name, objects) = (&self.record.name, self.git.objects()?);
        let (into, base) = self.target(options.into.as_deref(), &objects)?;
        if self.merged(&self.finish()?, &objects, Some(tip)).is_some_and(|merged| merged.into == into) {
            return Ok(None);
        }
        if self.squashed_into()?.is_some_and(|earlier| earlier == into) {
            return Err(self.is_squashed(&into));
        }
        let (code_only, start) = (self.is_code_only(options.code_only), self.diff_base(&objects)?);
        let squash = options.squash || code_only;
        if squash && start != self.record.base && !objects.contains(&base, &start) {
            return Err(Problem::new(Code::Refused, format!("`{name}` has taken in commits that {into} lacks, and one commit would pass them off as its own."))
.hint(format!("Pull {into} first.")));
        }
        let commit = if code_only {
            objects.commit(&self.code_alone(&objects, tip, &start)?, &[&start], "The code alone")?
        } else {
            tip.to_owned()
        };
        let trial = self.git.try_merge(&base, &commit)?;
        if !trial.conflicts.is_empty() {
            let conflicts: Vec<String> =
                trial.conflicts.iter().map(|path| format!("{}{path}", self.prefix())).collect();
            let builder = match self.record.kind {
                Kind::Trip => "Constructor",
                Kind::Loop => "Lead",
                Kind::Ticket => "lane",
            };
            return Err(Problem::new(
                Code::Conflict,
                format!(
                    "`{name}` conflicts with {into} in {}. Nothing was changed.",
                    listed_briefly(&conflicts)
                ),
            )
            .hint(format!(
                "Send it to the {builder} with `tripdeck resolve {name}`, and merge when it is done again."
            )));
        }
        // As when another run has made the same change. Git makes no empty commit.
        if squash && trial.tree == objects.tree_of(&base)? {
            return self.record_merge(tip, Merged { into, commit: None }).map(|()| None);
        }
        let plan = Plan { lane: self, tip, into, base, commit, tree: trial.tree, squash, code_only };
        plan.check_way().map(|()| Some(plan))
    }

    /// Works where `branch` is checked out or, if it is nowhere, in a checkout made for the purpose.
    fn in_checkout_of<T>(&self, branch: &str, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        if let Some((checkout, _)) =
            self.git.worktrees()?.into_iter().find(|(path, on)| on == branch && path.is_dir())
        {
            return work(&checkout);
        }
        let checkout = self.git.root.join(crate::start::WORKTREES).join(".merge");
        self.git.remove_worktree(&checkout)?;
        self.git.readd_worktree(&checkout, branch)?;
        let outcome = work(&checkout);
        self.git.remove_worktree(&checkout)?;
        outcome
    }
}
