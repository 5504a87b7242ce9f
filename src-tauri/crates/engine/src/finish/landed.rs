//! Whether a run's code is in a branch, or would conflict with it. Git is asked every time: the user may have
//! undone a merge, rebased it, or made one by hand.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use tripdeck_git::{Changeset, Commit, Objects, Tip, Trial};

use crate::run::{Run, real_base};
use crate::store::{Finish, Landed, Summaries};
use crate::{Code, Merged, Problem, Result};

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
            for tip in self.telling_tips(into) {
                let commit = recorded.and_then(|merged| merged.commit.clone());
                let commit = commit.filter(|commit| self.objects.contains(&tip.commit, commit));
                has_arrived |= commit.is_some();
                if self.is_all_in(at, &tip.commit)? {
                    return Ok(Some(Merged { into: into.clone(), commit }));
                }
            }
        }
        // Until the forge's merge is fetched, its word is all that there is.
        Ok(if self.is_forges() && !has_arrived { recorded.cloned() } else { None })
    }

    /// A remote that is only behind the local branch knows nothing of a revert there.
    fn telling_tips(&self, branch: &str) -> Vec<Tip> {
        let local = self.objects.tip(branch);
        let is_behind =
            |tip: &Tip| local.as_ref().is_some_and(|local| self.objects.contains(local, &tip.commit));
        let mut tips = self.objects.tips(branch);
        tips.retain(|tip| tip.label == branch || !is_behind(tip));
        tips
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

    /// Whether `target` has the run's change up to `at`, and still has what the run merged before that.
    pub fn is_all_in(&self, at: &str, target: &str) -> Result<bool> {
        Ok(self.is_in(at, target)? && self.lost_landings(target)?.is_empty())
    }

    /// Whether the run's change up to `at` has come into `target`, and was not reverted.
    fn is_in(&self, at: &str, target: &str) -> Result<bool> {
        let recorded = self.recorded(at).and_then(|merged| merged.commit.as_deref());
        // A merge that the run's own base has, although the change is still to make, was reverted.
        let is_proof = |commit: &str| {
            self.objects.contains(target, commit) && !self.objects.contains(&self.base, commit)
        };
        let has_commit = || [at].into_iter().chain(recorded).any(is_proof);
        // After its branch was deleted, git may have pruned the run's own commits.
        let Ok(change) = self.lane.change(self.objects, &self.base, at) else { return Ok(has_commit()) };
        if change.is_empty() {
            return match self.finish.last_landing() {
                Some(landed) => self.has_landing(&landed, target),
                None => Ok(self.finish.merged.is_some() || self.objects.contains(target, at)),
            };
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
        let is_the_merge = |commit: &Commit| merge.as_ref().is_some_and(|merge| commit.is_copy_of(merge));
        let file = |commit: &str| self.objects.entry(commit, &change.paths[0]);
        for commit in self.objects.history(target, &self.base)? {
            let Some(parent) = &commit.parent else { break };
            if !is_the_merge(&commit) && file(parent) == file(&commit.id) {
                continue;
            }
            let whole = self.lane.change(self.objects, parent, &commit.id)?;
            let theirs = whole.within(&change.paths);
            // A file that was only moved is still there.
            let undoing = change.reversed();
            if (theirs.is_same_as(&undoing)? || undoing.is_whole_in(&commit.id)?)
                && !whole.may_move_one_of(&change.paths)
            {
                return Ok(Some(false));
            }
            // The merge may have been squashed with the user's next commit.
            if theirs.is_same_as(change)?
                || (recorded.is_some() && theirs.includes(change)?)
                || (is_the_merge(&commit) && self.has_files_of_merge(&whole, merge.as_ref())?)
            {
                return Ok(Some(true));
            }
        }
        Ok(None)
    }

    /// Whether a commit that the merge was amended to still changes each of its files.
    fn has_files_of_merge(&self, amended: &Changeset, merge: Option<&Commit>) -> Result<bool> {
        let Some((merge, parent)) = merge.and_then(|merge| Some((merge, merge.parent.as_ref()?))) else {
            return Ok(false);
        };
        let paths = self.lane.change(self.objects, parent, &merge.id)?.paths;
        Ok(amended.within(&paths).paths == paths)
    }

    /// The work that the run had merged before it went on, and that `target` no longer has. Newest first.
    ///
    /// One that was reverted while the run has other work to land is meant to stay out.
    pub fn lost_landings(&self, target: &str) -> Result<Vec<Landed>> {
        let landings = self.landings_in_base()?;
        if landings.is_empty() {
            return Ok(landings);
        }
        let has_new_work =
            !self.lane.change(self.objects, &self.base, &self.lane.tip(self.objects)?)?.is_empty();
        if has_new_work && self.objects.contains(target, &self.base) {
            return Ok(Vec::new());
        }
        let mut lost = Vec::new();
        for landed in landings.into_iter().rev() {
            if !self.has_landing(&landed, target)? {
                lost.push(landed);
            }
        }
        Ok(lost)
    }

    /// The merges that the run has gone on from, by an update or by the user's own rebase or merge. Oldest first.
    pub fn landings_in_base(&self) -> Result<Vec<Landed>> {
        let mut landings = Vec::new();
        for landed in self.finish.all_landings() {
            if landed.base != self.base && self.has_landing(&landed, &self.base)? {
                landings.push(landed);
            }
        }
        Ok(landings)
    }

    fn has_landing(&self, landed: &Landed, target: &str) -> Result<bool> {
        let then =
            Finish { merged: landed.merged.clone(), merged_at: Some(landed.at.clone()), ..Finish::default() };
        let search =
            MergeSearch { lane: self.lane, objects: self.objects, finish: &then, base: landed.base.clone() };
        search.is_in(&landed.at, target)
    }

    /// Refuses to take the rest of a run's work for all of it.
    pub fn check_nothing_lost(&self, label: &str, target: &str) -> Result<()> {
        if self.lost_landings(target)?.is_empty() {
            return Ok(());
        }
        let name = &self.lane.record.name;
        let cause = format!("{label} no longer has the work that `{name}` merged before its last follow-up.");
        Err(Problem::new(Code::Refused, cause)
            .hint(format!("`tripdeck update {name}` makes that part of the run's diff again.")))
    }

    /// The run's commit up to which `target` has its change: the last one, or the one that was merged before a follow-up.
    pub fn landed_step(&self, target: &str) -> Result<Option<String>> {
        let tip = self.lane.tip(self.objects)?;
        // Once the run has taken in a newer base, that has the earlier merge.
        let base = real_base(self.objects, &self.base);
        let earlier = self.finish.merged_at.clone().filter(|at| self.objects.contains(at, &base));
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
        for tip in self.lane.record.base_branch.iter().flat_map(|branch| self.telling_tips(branch)) {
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
        // What the run had merged before is its own, and not the old base's.
        let mut from = self.lane.code_tree(self.objects, &from)?;
        for landed in self.lost_landings(commit)? {
            let undoing = self.lane.change(self.objects, &landed.at, &landed.base)?;
            let trial = undoing.apply_to(&self.lane.git, &from)?;
            from = if trial.conflicts.is_empty() { trial.tree } else { undoing.to };
        }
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
        let later = self.turns_after(objects, &step)?;
        self.local
            .update(|Summaries(all): &mut Summaries| all.retain(|summary| later.contains(&summary.turn)))?;
        let merged = search.merged(&step)?.or(finish.merged.clone());
        let mut landings = search.landings_in_base()?;
        landings.retain(|landed| landed.at != step);
        landings.push(Landed { base: search.base.clone(), at: step.clone(), merged: merged.clone() });
        self.local.put(&Finish {
            landings,
            merged,
            merged_at: Some(step),
            merged_from: Some(search.base.clone()),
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
