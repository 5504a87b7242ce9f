//! Merges an approved run, or changes nothing.

use std::path::{Path, PathBuf};

use tripdeck_git::{Landing, Repository as Git, Use};
use tripdeck_protocol::Request;
use tripdeck_protocol::text::{counted, listed, listed_briefly};

use super::reviewed::Reviewed;
use super::{MergeSearch, own_message};
use crate::run::Run;
use crate::store::{Finish, Lock, Store};
use crate::{Code, MergeOptions, Merged, Problem, Repository, Result, runner};

impl Repository {
    /// `announce` is told what will land, before anything is checked or changed.
    pub fn merge(&self, name: &str, options: &MergeOptions, announce: impl Fn(&str)) -> Result<Merged> {
        let run = self.own(name)?;
        let own_message = own_message(options.message.as_ref())?;
        let is_waived = options.without_review && run.waive_review()?;
        let _run = run.hold_to_land()?;
        let lanes = run.approved_lanes(is_waived)?;
        let message = run.message()?;
        run.pass_gate("merge")?;
        let mut repositories: Vec<_> = lanes.iter().map(|(lane, _)| &lane.git.common_dir).collect();
        repositories.sort();
        // Two merges at once would each judge a branch that the other is about to move.
        let lock = |dir: &PathBuf| Lock::wait_for(&Store::home(dir).join("merge.lock"));
        let _locks = repositories.into_iter().map(lock).collect::<Result<Vec<_>>>()?;

        // Every lane is tried before any is merged, and one that is in already is passed over.
        let mut plans = Vec::new();
        for (lane, tip) in &lanes {
            let Some(mut plan) = Plan::of(lane, tip, options)? else { continue };
            let usual = lane.merge_messages(&message, is_waived);
            plan.message =
                own_message.as_deref().unwrap_or(usual.of(!plan.has_history, plan.code_only)).to_owned();
            announce(&plan.description()?);
            plans.push(plan);
        }
        plans.iter().try_for_each(|plan| plan.check(&run, is_waived, &announce))?;
        plans.iter().try_for_each(Plan::check_unmoved)?;
        let mut merged = Vec::new();
        for plan in &plans {
            let done: Vec<&str> = plans[..merged.len()].iter().map(|plan| plan.lane.repo()).collect();
            merged.push(plan.merge().map_err(|problem| match done.is_empty() {
                true => problem,
                false => problem.hint(format!(
                    "It is merged in {}, and not yet in {}. Fix that, and merge again.",
                    listed(&done),
                    plan.lane.repo()
                )),
            })?);
        }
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
            let remote = into.and_then(|name| {
                Some((name.to_owned(), objects.reference(&format!("refs/remotes/{name}"))?))
            });
            let (branch, commit) = lane.target(into, &objects).or_else(|problem| remote.ok_or(problem))?;
            let conflicts = lane.on_base(&objects, &commit)?.conflicts;
            if !conflicts.is_empty() {
                let repo = lane.lane.as_ref().map(|lane| lane.repo.clone());
                requests.push(Request::Resolve { branch, commit, conflicts, repo });
            }
        }
        if requests.is_empty() {
            let branch = into.or(run.record.base_branch.as_deref()).unwrap_or_default();
            return Err(Problem::new(Code::Refused, format!("`{name}` does not conflict with {branch}."))
                .hint(format!("`tripdeck merge {name}` merges it.")));
        }
        requests.iter().try_for_each(|request| self.ask(name, request))
    }
}

/// One lane's merge, which is known to bring the reviewed change and nothing else.
struct Plan<'a> {
    lane: &'a Run,
    tip: &'a str,
    into: String,
    /// The commit of `into`, and the tree that it gets.
    base: String,
    tree: String,
    has_history: bool,
    code_only: bool,
    message: String,
}

impl<'a> Plan<'a> {
    /// `None` if the branch has the lane's changes already.
    fn of(lane: &'a Run, tip: &'a str, options: &MergeOptions) -> Result<Option<Self>> {
        let objects = lane.git.objects()?;
        let (into, base) = lane.target(options.into.as_deref(), &objects)?;
        let finish = lane.finish()?;
        let search = MergeSearch::new(lane, &objects, &finish)?;
        if search.is_all_in(tip, &base)? {
            return Ok(None);
        }
        if search.is_forges() && search.merged(tip)?.is_some_and(|merged| merged.into == into) {
            let cause = format!("The pull request of `{}` is merged into {into} already.", lane.record.name);
            return Err(Problem::new(Code::Refused, cause).hint(format!("Pull {into} to get it.")));
        }
        let code_only = lane.leaves_history_out(options.code_only);
        // After a revert, the branch has the history and lacks only the change.
        let has_history = !code_only && !options.squash && !objects.contains(&base, tip);
        let reviewed = Reviewed::new(lane, &objects, tip, (&into, &base));
        let tree = match (has_history, &lane.record.documents) {
            (true, _) => reviewed.tree_with_history()?,
            (false, None) => reviewed.code_on(&base)?,
            (false, Some(folder)) => objects.with_folder_of(
                &reviewed.code_on(&base)?,
                folder,
                if code_only { &base } else { tip },
            )?,
        };
        if !has_history && tree == objects.tree_of(&base)? {
            return Ok(None);
        }
        let plan = Self { lane, tip, into, base, tree, has_history, code_only, message: String::new() };
        plan.checkout().map(|_| Some(plan))
    }

    fn description(&self) -> Result<String> {
        let (lane, objects) = (self.lane, self.lane.git.objects()?);
        let code = lane.change(&objects, &self.base, &self.tree)?;
        let files = lane.git.file_changes(&code.from, &code.to)?;
        let (added, deleted) = super::line_counts(&files);
        let commits = match objects.ahead_behind(self.tip, &self.base) {
            Some((count, _)) if self.has_history => {
                format!("a merge of {}", counted(count as usize, "commit"))
            }
            _ => "one commit".to_owned(),
        };
        let documents = match objects.changed_paths(&self.base, &self.tree)?.len() - code.paths.len() {
            0 if lane.record.documents.is_none() => String::new(),
            0 => format!(" The run's documents stay on {}.", lane.record.branch),
            count => format!(" It also brings {} of the run's.", counted(count, "document")),
        };
        let paths: Vec<String> = files.iter().map(|file| format!("{}{}", lane.prefix(), file.path)).collect();
        Ok(format!(
            "{} gets {commits}, \"{}\", which changes {} (+{added} -{deleted}): {}.{documents}",
            self.into,
            self.message.lines().next().unwrap_or_default(),
            counted(files.len(), "file"),
            listed_briefly(&paths)
        ))
    }

    /// Two runs that are each green may fail together, so a tree that no check has seen is checked first.
    fn check(&self, run: &Run, is_waived: bool, announce: impl Fn(&str)) -> Result<()> {
        let Self { lane, into, base, .. } = self;
        let (name, objects) = (&run.record.name, lane.git.objects()?);
        let is_new = lane.code_tree(&objects, &self.tree)? != lane.code_tree(&objects, self.tip)?;
        if !is_waived && (!is_new || lane.config.checks.is_empty()) {
            return Ok(());
        }
        if !is_waived {
            announce("The base has moved, so the merged tree is checked first.");
        }
        let merged = objects.commit(&self.tree, &[base], "A merge that is being checked")?;
        let failed = runner::check_merged(run, lane.repo(), (base, &merged), is_waived)?;
        let Some(first) = failed.first() else { return Ok(()) };
        let names: Vec<String> =
            failed.iter().map(|result| format!("`{}{}`", lane.prefix(), result.name)).collect();

        let cause = format!(
            "`{name}` merges into {into} without a conflict, but the result fails {}, so nothing was merged. {}",
            listed_briefly(&names),
            first.complaint()
        );
        if is_waived {
            let hint = format!("Fix that, or let the agents: `tripdeck resume {name}`.");
            return Err(Problem::new(Code::Refused, cause).hint(hint));
        }
        lane.local.put(&Finish { held: Some((self.tip.to_owned(), cause.clone())), ..lane.finish()? })?;
        let hint = format!("`tripdeck update {name}` brings {into} into the run, and has that fixed.");
        Err(Problem::new(Code::Refused, cause).hint(hint))
    }

    fn check_unmoved(&self) -> Result<()> {
        if self.lane.git.objects()?.tip(&self.into).as_ref() == Some(&self.base) {
            return self.checkout().map(drop);
        }
        let cause = format!("{} moved while the merged tree was checked, so nothing was merged.", self.into);
        Err(Problem::new(Code::Refused, cause).hint("Merge again."))
    }

    /// The checkout that is on the branch, if any is, unless something of the user's is in the way there.
    fn checkout(&self) -> Result<Option<PathBuf>> {
        let Some((checkout, used)) = self.lane.git.user_of(&self.into)? else { return Ok(None) };
        let refuse = |cause: String, hint: &str| {
            Err(Problem::new(Code::Refused, cause)
                .hint(format!("Nothing was changed. {hint}, and merge again.")))
        };
        let folder = checkout.display();
        if let Use::Operation(what) = used {
            return refuse(
                format!("A {what} of {} is unfinished in {folder}.", self.into),
                "Finish or abort it",
            );
        }
        let objects = self.lane.git.objects()?;
        let touched = objects.changed_paths(&self.base, &self.tree)?;
        let edits = Git::uncommitted(&checkout, None)?.into_iter();
        let edits: Vec<String> =
            edits.filter(|(path, staged)| *staged || touched.contains(path)).map(|(path, _)| path).collect();
        if !edits.is_empty() {
            let cause = format!(
                "Uncommitted or staged changes in {folder} are in the way: {}.",
                listed_briefly(&edits)
            );
            return refuse(cause, "Commit or stash them");
        }
        let others = tripdeck_git::in_the_way(&checkout, &objects, &self.base, &self.tree)?;
        if !others.is_empty() {
            let paths = listed_briefly(&others);
            return refuse(
                format!("The merge would overwrite {paths} in {folder}, which git does not track."),
                "Move that away",
            );
        }
        Ok(Some(checkout))
    }

    fn merge(&self) -> Result<Merged> {
        let lane = self.lane;
        let _lock = Lock::worktrees(&lane.git.common_dir)?;
        let commit = match self.checkout()? {
            Some(checkout) => self.commit_in(&checkout)?,
            None => {
                let checkout =
                    lane.worktree_dir().join(".scratch").join(format!(".merge-{}", lane.record.name));
                lane.git.remove_worktree(&checkout)?;
                let added = lane.git.readd_worktree(&checkout, &self.into);
                let commit = added.map_err(Problem::from).and_then(|()| self.commit_in(&checkout));
                lane.git.remove_worktree(&checkout)?;
                // This fails, as it should, while another run has scratch checkouts.
                let _ = checkout.parent().map(std::fs::remove_dir);
                commit?
            }
        };
        let merged = Merged { into: self.into.clone(), commit: Some(commit) };
        let (objects, finish) = (lane.git.objects()?, lane.finish()?);
        lane.local.put(&Finish {
            landings: MergeSearch::new(lane, &objects, &finish)?.landings_in_base()?,
            merged: Some(merged.clone()),
            merged_here: true,
            merged_at: Some(self.tip.to_owned()),
            merged_from: Some(lane.diff_base(&objects)?),
            held: None,
            ..finish
        })?;
        lane.git.set_ref(&lane.landed_ref(), self.tip)?;
        if !self.has_history && objects.tip(&lane.record.branch).is_some() {
            // Git's configuration may be locked. All that is lost then is that `git branch -d` needs -D.
            let _ = lane.git.mark_merged_by(&lane.record.branch, &lane.landed_ref());
        }
        Ok(merged)
    }

    fn commit_in(&self, checkout: &Path) -> Result<String> {
        let objects = self.lane.git.objects()?;
        self.lane.give_submodule_commits((&self.base, &self.tree), checkout)?;
        let history = self.has_history.then_some(self.tip);
        let landing = Landing { base: &self.base, tree: &self.tree, history, message: &self.message };
        landing
            .commit_in(checkout, &objects)
            .map_err(|error| Problem::from(error).hint("Nothing was merged. Fix that, and merge again."))
    }
}
