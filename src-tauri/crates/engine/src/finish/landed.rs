//! Whether a run's code is in a branch, or would conflict with it. Git is asked every time: the user may have
//! undone a merge, rebased it, or made one by hand.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use tripdeck_git::{Changeset, Commit, Objects, Tip, Trial};

use crate::run::Run;
use crate::store::{Finish, Summaries};
use crate::{Merged, Result, TurnCommit};

/// What a change would do to a tree.
#[derive(Clone)]
struct Effect {
    changes_nothing: bool,
    conflicts: Vec<String>,
}

/// The window lists the runs again and again, and each answer takes a git.
static EFFECTS: Mutex<BTreeMap<[String; 3], Effect>> = Mutex::new(BTreeMap::new());
const MOST_EFFECTS: usize = 4096;

/// Looks for one lane's code in other branches.
pub(crate) struct MergeSearch<'a> {
    lane: &'a Run,
    objects: &'a Objects,
    /// Only says where to look.
    finish: &'a Finish,
    base: String,
}

impl<'a> MergeSearch<'a> {
    pub fn new(lane: &'a Run, objects: &'a Objects, finish: &'a Finish) -> Result<Self> {
        Ok(Self { lane, objects, finish, base: lane.diff_base(objects)? })
    }

    /// Where the code of one of the run's commits is merged, here or on a remote.
    pub fn merged(&self, at: &str) -> Result<Option<Merged>> {
        let recorded = self.recorded(at);
        let mut branches: Vec<&String> = self.finish.merged.iter().map(|merged| &merged.into).collect();
        branches.extend(&self.lane.record.base_branch);
        branches.dedup();
        let mut has_arrived = false;
        for into in branches {
            for tip in self.objects.tips(into) {
                let commit = recorded.and_then(|merged| merged.commit.clone());
                let commit = commit.filter(|commit| self.objects.contains(&tip.commit, commit));
                has_arrived |= commit.is_some();
                if self.is_in(at, &tip.commit)? {
                    return Ok(Some(Merged { into: into.clone(), commit }));
                }
            }
        }
        // Until the forge's merge is fetched, its word is all that there is.
        Ok(if self.is_forges() && !has_arrived { recorded.cloned() } else { None })
    }

    /// Whether the last merge was a pull request's.
    pub fn is_forges(&self) -> bool {
        self.finish.merged.is_some() && self.finish.pull_request.is_some() && !self.finish.merged_here
    }

    /// The last merge, if it was of this code.
    fn recorded(&self, at: &str) -> Option<&'a Merged> {
        let code = |commit: &str| self.lane.code_tree(self.objects, commit).ok();
        let merged_at = self.finish.merged_at.as_deref()?;
        if merged_at == at || code(merged_at) == code(at) { self.finish.merged.as_ref() } else { None }
    }

    /// Whether the run's change up to `at` has come into `target`, and was not reverted.
    pub fn is_in(&self, at: &str, target: &str) -> Result<bool> {
        let recorded = self.recorded(at).and_then(|merged| merged.commit.as_deref());
        let has_commit =
            || [at].into_iter().chain(recorded).any(|commit| self.objects.contains(target, commit));
        // After its branch was deleted, git may have pruned the run's own commits.
        let Ok(change) = self.lane.change(self.objects, &self.base, at) else { return Ok(has_commit()) };
        if change.is_empty() {
            let has_gone_on_from_there =
                self.finish.merged.is_some() && self.objects.contains(target, &self.base);
            return Ok(has_gone_on_from_there || has_commit());
        }
        if change.is_whole_in(target)? {
            return Ok(true);
        }
        let overlaps = change.overlaps(target)?;
        if !overlaps && self.finish.merged.is_none() && !has_commit() {
            return Ok(false);
        }
        match self.last_word(&change, recorded, target)? {
            Some(stands) => Ok(stands),
            None => Ok(has_commit() || (overlaps && self.effect(&change, target)?.changes_nothing)),
        }
    }

    /// Whether the newest commit of `target` that makes or reverts the change makes it.
    fn last_word(&self, change: &Changeset, recorded: Option<&str>, target: &str) -> Result<Option<bool>> {
        let merge = recorded.and_then(|id| self.objects.read_commit(id).ok());
        let is_the_merge = |commit: &Commit| {
            merge
                .as_ref()
                .is_some_and(|it| (it.authored, it.subject()) == (commit.authored, commit.subject()))
        };
        let file = |commit: &str| self.objects.entry(commit, &change.paths[0]);
        for commit in self.objects.history(target, &self.base)? {
            let Some(parent) = &commit.parent else { break };
            if !is_the_merge(&commit) && file(parent) == file(&commit.id) {
                continue;
            }
            let theirs = self.lane.change(self.objects, parent, &commit.id)?;
            let shares_a_file = theirs.paths.iter().any(|path| change.paths.contains(path));
            if theirs.is_same_as(&change.reversed())? {
                return Ok(Some(false));
            }
            if theirs.is_same_as(change)? || (is_the_merge(&commit) && shares_a_file) {
                return Ok(Some(true));
            }
        }
        Ok(None)
    }

    /// The run's commit up to which `target` has its change: the last one, or the one that was merged before a follow-up.
    pub fn landed_step(&self, target: &str) -> Result<Option<String>> {
        let tip = self.lane.tip(self.objects)?;
        // Once the run has taken in a newer base, that has the earlier merge.
        let earlier = self.finish.merged_at.clone().filter(|at| self.objects.contains(at, &self.base));
        for at in [tip].into_iter().chain(earlier) {
            if !self.lane.change(self.objects, &self.base, &at)?.is_empty() && self.is_in(&at, target)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// The newest tip of the base branch that has such a step.
    pub fn base_with_landed_step(&self) -> Result<Option<Tip>> {
        let mut newest: Option<Tip> = None;
        for tip in self.lane.record.base_branch.iter().flat_map(|branch| self.objects.tips(branch)) {
            let is_newer =
                |other: &Tip| other.commit != tip.commit && self.objects.contains(&tip.commit, &other.commit);
            if newest.as_ref().is_none_or(is_newer) && self.landed_step(&tip.commit)?.is_some() {
                newest = Some(tip);
            }
        }
        Ok(newest)
    }

    /// What `target` still lacks of the run's change up to `at`.
    pub fn missing_from(&self, at: &str, target: &str) -> Result<Changeset<'a>> {
        let from = self.landed_step(target)?.unwrap_or_else(|| self.base.clone());
        self.lane.change(self.objects, &from, at)
    }

    /// The files in which a merge into `target` would conflict.
    pub fn conflicts(&self, at: &str, target: &str) -> Result<Vec<String>> {
        let change = self.missing_from(at, target)?;
        Ok(if change.overlaps(target)? { self.effect(&change, target)?.conflicts } else { Vec::new() })
    }

    /// The run's code as it would be on another base. What the old base had and this one lacks is gone from it.
    pub fn on_base(&self, commit: &str) -> Result<Trial> {
        let tip = self.lane.tip(self.objects)?;
        let from = match self.landed_step(commit)? {
            Some(step) => step,
            // The base has dropped nothing that it never had.
            None if self.lane.is_stacked_on(&self.base) => {
                self.objects.merge_base(&tip, commit).unwrap_or_else(|| self.base.clone())
            }
            None => self.base.clone(),
        };
        let news = self.lane.change(self.objects, &from, commit)?;
        Ok(news.apply_to(&self.lane.git, &self.lane.code_tree(self.objects, &tip)?)?)
    }

    fn effect(&self, change: &Changeset, target: &str) -> Result<Effect> {
        let effects = || EFFECTS.lock().unwrap_or_else(PoisonError::into_inner);
        let key = [change.from.clone(), change.to.clone(), target.to_owned()];
        if let Some(known) = effects().get(&key) {
            return Ok(known.clone());
        }
        let code = self.lane.code_tree(self.objects, target)?;
        let Trial { tree, conflicts } = change.apply_to(&self.lane.git, &code)?;
        let effect = Effect { changes_nothing: conflicts.is_empty() && tree == code, conflicts };
        let mut effects = effects();
        if effects.len() >= MOST_EFFECTS {
            effects.clear();
        }
        effects.insert(key, effect.clone());
        Ok(effect)
    }
}

impl Run {
    /// Where the code at `tip` is merged, by Tripdeck or by hand. Without a branch, that is the code that was merged last.
    pub(crate) fn merged(&self, finish: &Finish, objects: &Objects, tip: Option<&str>) -> Option<Merged> {
        let at = tip.or(finish.merged_at.as_deref())?;
        MergeSearch::new(self, objects, finish).and_then(|search| search.merged(at)).ok()?
    }

    /// The lane's accepted code as it would be on another base.
    pub(crate) fn on_base(&self, objects: &Objects, commit: &str) -> Result<Trial> {
        MergeSearch::new(self, objects, &self.finish()?)?.on_base(commit)
    }

    /// If a new base has the lane's earlier work, that work is over: its pull request and its summaries go.
    /// Says whether it has.
    pub(crate) fn close_landing(&self, objects: &Objects, base: &str) -> Result<bool> {
        let finish = self.finish()?;
        let search = MergeSearch::new(self, objects, &finish)?;
        let Some(step) = search.landed_step(base)? else { return Ok(false) };
        let later = objects.history(&self.tip(objects)?, &step)?;
        let later: Vec<String> = later.into_iter().map(|commit| TurnCommit::of(commit).turn).collect();
        self.local
            .update(|Summaries(all): &mut Summaries| all.retain(|summary| later.contains(&summary.turn)))?;
        let merged = search.merged(&step)?.or(finish.merged.clone());
        self.local.put(&Finish {
            merged,
            merged_at: Some(step),
            pull_request: None,
            pushed_at: None,
            owes_push: false,
            ..finish.clone()
        })?;
        Ok(true)
    }

    /// Whether its base is still a commit that the user chose outside the base branch.
    pub(crate) fn is_stacked_on(&self, base: &str) -> bool {
        self.record.stacked && base == self.record.base
    }
}
