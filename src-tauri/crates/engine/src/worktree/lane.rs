//! One lane's worktree, as the process that works in it knows it.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use tripdeck_git::{Checkout, CommitId, Objects, TreeId};

use super::Hooks;
use super::background::Background;
use super::ownership::{Event, Owner, Ownership};
use super::removal::check_no_rebase;
use crate::exec::Executor;
use crate::run::records::{LaneBase, SharedFiles};
use crate::run::{Lane, Survey, history};
use crate::sys::Result;
use crate::sys::threads::lock;

pub struct Worktree {
    pub lane: Lane,
    pub objects: Objects,
    pub checkout: Checkout,
    pub executor: Arc<Executor>,
    pub background: Background,
    known: Mutex<Known>,
    ownership: Mutex<Ownership>,
    configures_commits: OnceLock<bool>,
}

#[derive(Default)]
struct Known {
    /// The commit that `HEAD` is at.
    head: CommitId,
    /// In a private lane, the commit with its work, and the second parent of the next.
    private: Option<CommitId>,
    merging: Option<CommitId>,
    survey: Option<(CommitId, Survey)>,
    /// In the user's checkout, its tree when it was inspected after the last thing that ran.
    inspected: Option<TreeId>,
}

impl Worktree {
    pub(super) fn open(lane: Lane, executor: Arc<Executor>) -> Result<Self> {
        let shared = if lane.is_in_place() { Some(lane.store.get_or_default()?) } else { None };
        Ok(Self {
            objects: lane.git.objects.clone(),
            checkout: lane.checkout()?,
            background: Background::default(),
            known: Mutex::default(),
            ownership: Mutex::new(Ownership::new(lane.config.sandbox.is_enabled(), shared)),
            configures_commits: OnceLock::new(),
            executor,
            lane,
        })
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        lock(&self.known)
    }

    /// Reads where the last runner left the branch and the work.
    pub fn load(&self) -> Result<()> {
        history::catch_up(&self.lane)?;
        let mut known = self.known();
        known.head = self.lane.branch_tip()?;
        known.private = if self.lane.is_private() { Some(self.lane.tip()?) } else { None };
        Ok(())
    }

    /// Notes where the runner leaves the branch, and lets go of what only it needed.
    pub fn leave(&self) -> Result<()> {
        let pin = self.lane.own_ref("visits");
        if self.lane.git.refs.get(&pin).is_some() {
            self.lane.git.delete_ref(&pin)?;
        }
        if self.lane.is_private() { Ok(()) } else { history::catch_up(&self.lane) }
    }

    pub fn ownership(&self) -> Ownership {
        lock(&self.ownership).clone()
    }

    pub fn owner(&self) -> Owner {
        lock(&self.ownership).owner()
    }

    pub fn tell(&self, event: &Event) -> Result<()> {
        let mut ownership = lock(&self.ownership);
        let before = ownership.shared().cloned();
        ownership.apply(event);
        match ownership.shared() {
            Some(shared) if Some(shared) != before.as_ref() => self.lane.store.put::<SharedFiles>(shared),
            _ => Ok(()),
        }
    }

    pub fn head(&self) -> CommitId {
        self.known().head.clone()
    }

    /// Says whether that is news.
    pub fn move_head(&self, commit: CommitId) -> bool {
        std::mem::replace(&mut self.known().head, commit.clone()) != commit
    }

    /// Brings what is known in step with the branch, if somebody else has moved it.
    ///
    /// The user's commits stay. An agent's are folded back into the files.
    pub fn settle_head(&self) -> Result<()> {
        let lane = &self.lane;
        if self.ownership().owner_of_commits() == Owner::User {
            if !lane.is_in_place() {
                check_no_rebase(lane)?;
            }
            let (on, commit) = self.checkout.head()?;
            let is_on_branch = on.as_deref() == lane.branch_name();
            if is_on_branch && self.move_head(commit) && lane.is_private() {
                self.load()?;
            }
            if is_on_branch || lane.is_in_place() {
                return Ok(());
            }
        }
        Ok(self.checkout.reclaim(lane.branch_name(), &self.head())?)
    }

    /// The commit with all the work that was accepted.
    pub fn accepted(&self) -> CommitId {
        let known = self.known();
        known.private.clone().unwrap_or_else(|| known.head.clone())
    }

    pub fn has_hooks(&self) -> bool {
        self.objects.has_hooks()
    }

    pub fn hooks(&self) -> Hooks<'_> {
        Hooks { executor: &self.executor, lane: &self.lane, checkout: &self.checkout, users: None }
    }

    /// Whether a commit runs neither a hook nor a signer.
    pub fn commits_plainly(&self) -> Result<bool> {
        let configures = match self.configures_commits.get() {
            Some(known) => *known,
            None => self.checkout.configures_commits()?,
        };
        Ok(!*self.configures_commits.get_or_init(|| configures) && !self.has_hooks())
    }

    /// Call this when a program starts that may write here, so that no earlier look is relied on.
    pub fn forget_files(&self) {
        self.known().inspected = None;
        self.checkout.forget_files();
    }

    pub(super) fn remember_inspected(&self, tree: &TreeId) {
        self.known().inspected = Some(tree.clone());
    }

    pub(super) fn take_inspected(&self) -> Option<TreeId> {
        self.known().inspected.take()
    }

    /// Makes the next code that is kept a merge with this commit, or takes that back.
    pub fn merge_next(&self, commit: Option<&CommitId>) -> Result<()> {
        if self.lane.is_private() {
            self.known().merging = commit.cloned();
            return Ok(());
        }
        Ok(self.checkout.set_merge_head(commit)?)
    }

    /// Accepts a private lane's work without putting it on the branch.
    pub fn save_privately(&self, tree: &TreeId, message: &str) -> Result<()> {
        let lane = &self.lane;
        let accepted = self.accepted();
        let merging = self.known().merging.take();
        let is_at_base = merging.is_some() && lane.diff_base()? == self.head();
        if self.objects.tree_of(&accepted)? != *tree || merging.is_some() {
            let parents: Vec<&CommitId> = [&accepted].into_iter().chain(&merging).collect();
            self.known().private = Some(self.objects.save(&lane.private_ref(), tree, &parents, message)?);
        }
        // A branch with no commit of its own follows the base, so that its release is one plain commit on the new base.
        // So does one that was merged, unless the base has reverted it since.
        let has_landed = |base: &CommitId| {
            self.objects.contains(base, &self.head())
                && self.objects.tree_of(base).is_ok_and(|theirs| theirs == *tree)
        };
        if let Some(base) = merging
            && (is_at_base || has_landed(&base))
        {
            lane.store.put(&LaneBase(base.clone()))?;
            lane.git.set_ref(&format!("refs/heads/{}", lane.branch), &base)?;
            self.move_head(base);
        }
        Ok(())
    }

    /// Makes the files equal to `tree`. An ignored file that is in the way is put among the saved things first.
    pub fn check_out(&self, start: &TreeId, tree: &TreeId) -> Result<()> {
        let store = &self.lane.run.store;
        for path in tripdeck_git::in_the_way(&self.checkout.path, &self.objects, start, tree)? {
            let saved = store.saved().new_path("in-the-way").join(&path);
            tripdeck_git::folders::relocate(&self.checkout.path.join(&path), &saved)?;
            let impact =
                format!("The new code has a file there, so the ignored one is now {}", saved.display());
            store.note("file-moved-aside", &path, impact, "Log an ignored file that was in the way")?;
        }
        let ignored = self.checkout.ignored()?;
        self.checkout.restore(tree)?;
        // What is left over was ignored or a submodule until now, and is nobody's change.
        let root = |path: String| {
            let above = ignored.iter().find(|entry| {
                Path::new(&path).starts_with(entry) && self.objects.entry(tree, entry).is_none()
            });
            above.cloned().unwrap_or_else(|| path.trim_end_matches('/').to_owned())
        };
        let mut left: Vec<String> = self.checkout.untracked()?.into_iter().map(root).collect();
        left.dedup();
        self.lane.leave_out(&left, "The new code neither tracks nor ignores these")
    }

    /// What a snapshot gives while nobody has changed anything.
    pub fn start_tree(&self) -> Result<TreeId> {
        if let Some(visit) = self.ownership().shared().and_then(|shared| shared.visit.as_ref()) {
            return Ok(visit.start.clone());
        }
        match self.checkout.forced {
            Some(_) => Ok(self.objects.tree_of(&self.accepted())?),
            None => self.lane.code_tree(&self.accepted()),
        }
    }

    /// Of the accepted work.
    pub fn survey(&self) -> Result<Survey> {
        let commit = self.accepted();
        let earlier = match self.known().survey.clone() {
            Some((of, survey)) if of == commit => return Ok(survey),
            earlier => earlier.map(|(_, survey)| survey).unwrap_or_default(),
        };
        let tree = self.lane.code_tree(&commit)?;
        let survey =
            earlier.followed_to(&self.objects, &tree)?.against(&self.lane, &self.lane.diff_base()?)?;
        self.known().survey = Some((commit, survey.clone()));
        Ok(survey)
    }
}
