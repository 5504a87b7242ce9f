//! One worktree of a run, as the runner knows it.

use std::cell::{Cell, RefCell};
use std::path::Path;

use tripdeck_git::{Checkout, Objects};
use tripdeck_protocol::loops::{LoopFacts, slice_ids};

use super::errands::Errands;
use crate::Result;
use crate::project::Survey;
use crate::run::Run;
use crate::store::{Anchor, Borrowed};

pub(super) struct Lane {
    pub run: Run,
    pub objects: Objects,
    pub checkout: Checkout,
    /// The commit that the worktree's `HEAD` is at.
    head: RefCell<String>,
    /// In a ticket, the private commit with the lane's work.
    saved: RefCell<Option<String>>,
    survey: RefCell<(String, Survey)>,
    history: RefCell<LoopFacts>,
    /// In the person's checkout, its tree when it was inspected after the last thing that ran.
    pub inspected: RefCell<Option<String>>,
    /// Set while nothing of the run can have written to the worktree, so that nothing in it may be dropped.
    pub hands_off: Cell<bool>,
    /// In a ticket, the second parent of the next private commit.
    merging: RefCell<Option<String>>,
    is_plain: Cell<Option<bool>>,
    pub errands: Cell<Errands>,
}

impl Lane {
    pub fn new(run: Run) -> Result<Self> {
        Ok(Self {
            objects: run.git.objects()?,
            checkout: run.checkout(run.worktree())?,
            head: RefCell::default(),
            saved: RefCell::default(),
            survey: RefCell::default(),
            history: RefCell::default(),
            inspected: RefCell::default(),
            hands_off: Cell::new(false),
            merging: RefCell::default(),
            is_plain: Cell::new(None),
            errands: Cell::default(),
            run,
        })
    }

    /// Reads where the last runner left the branch and the work.
    pub fn load(&self) -> Result<()> {
        self.run.catch_up(&self.objects)?;
        self.head.replace(self.run.branch_tip(&self.objects)?);
        self.saved.replace(self.run.lane.as_ref().map(|_| self.run.tip(&self.objects)).transpose()?);
        Ok(())
    }

    /// Notes where the runner leaves the branch, and lets go of what only it needed.
    pub fn leave(&self) -> Result<()> {
        let pin = self.run.own_ref("visits");
        if self.objects.reference(&pin).is_some() {
            self.run.git.delete_ref(&pin)?;
        }
        if self.run.lane.is_none() { self.run.catch_up(&self.objects) } else { Ok(()) }
    }

    pub fn head(&self) -> String {
        self.head.borrow().clone()
    }

    pub fn has_hooks(&self) -> bool {
        self.objects.has_hooks()
    }

    /// Whether a commit runs neither a hook nor a signer.
    pub fn commits_plainly(&self) -> Result<bool> {
        if self.is_plain.get().is_none() {
            self.is_plain.set(Some(!self.checkout.configures_commits()?));
        }
        Ok(self.is_plain.get() == Some(true) && !self.has_hooks())
    }

    /// Says whether that is news.
    pub fn move_head(&self, commit: String) -> bool {
        self.head.replace(commit.clone()) != commit
    }

    /// The commit with all the work that was accepted.
    pub fn accepted(&self) -> String {
        self.saved.borrow().clone().unwrap_or_else(|| self.head())
    }

    /// Makes the next code that is kept a merge with this commit, or takes that back.
    pub fn merge_next(&self, commit: Option<&str>) -> Result<()> {
        match self.run.lane {
            Some(_) => drop(self.merging.replace(commit.map(str::to_owned))),
            None => self.checkout.set_merge_head(commit)?,
        }
        Ok(())
    }

    /// Makes the files equal to `tree`. An ignored file that is in the way is put among the saved things first.
    pub fn lay_in(&self, start: &str, tree: &str) -> Result<()> {
        for path in tripdeck_git::in_the_way(&self.checkout.path, &self.objects, start, tree)? {
            let saved = self.run.store.next_saved("in-the-way").join(&path);
            tripdeck_git::folders::relocate(&self.checkout.path.join(&path), &saved)?;
            let impact =
                format!("The new code has a file there, so the ignored one is now {}", saved.display());
            self.run.store.note(
                "file-moved-aside",
                &path,
                impact,
                "Log an ignored file that was in the way",
            )?;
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
        self.run.leave_out(&left, "The new code neither tracks nor ignores these")
    }

    /// Accepts a ticket's work without putting it on the branch.
    pub fn save(&self, tree: &str, message: &str) -> Result<()> {
        let (accepted, merging) = (self.accepted(), self.merging.take());
        let is_at_base = merging.is_some() && self.run.diff_base(&self.objects)? == self.head();
        if self.objects.tree_of(&accepted)? != tree || merging.is_some() {
            let parents: Vec<&str> = [accepted.as_str()].into_iter().chain(merging.as_deref()).collect();
            self.saved.replace(Some(self.objects.save(&self.run.private_ref(), tree, &parents, message)?));
        }
        // A branch with no commit of its own follows the base, so that its release is one plain commit on the new base.
        // So does one that was merged, unless the base has reverted it since.
        let has_landed = |base: &str| {
            self.objects.contains(base, &self.head()) && self.objects.tree_of(base).is_ok_and(|it| it == tree)
        };
        if let Some(base) = merging.filter(|base| is_at_base || has_landed(base)) {
            self.run.local.put(&Anchor(base.clone()))?;
            self.run.git.set_ref(&format!("refs/heads/{}", self.run.record.branch), &base)?;
            self.move_head(base);
        }
        Ok(())
    }

    /// What a snapshot of the worktree gives while nobody has changed anything.
    pub fn start_tree(&self) -> Result<String> {
        if self.checkout.borrowed
            && let Some(visit) = self.run.store.get_or_default::<Borrowed>()?.visit
        {
            return Ok(visit.start);
        }
        match self.checkout.forced {
            Some(_) => Ok(self.objects.tree_of(&self.accepted())?),
            None => self.run.code_tree(&self.objects, &self.accepted()),
        }
    }

    /// `tree` with the run's documents as they are in `start`.
    pub fn with_documents_of(&self, tree: &str, start: &str) -> Result<String> {
        Ok(match &self.run.record.documents {
            Some(folder) => self.objects.with_folder_of(tree, folder, start)?,
            None => tree.to_owned(),
        })
    }

    pub fn survey(&self) -> Result<Survey> {
        let (commit, mut known) = (self.accepted(), self.survey.borrow_mut());
        if known.0 != commit {
            let tree = self.run.code_tree(&self.objects, &commit)?;
            if known.1.tree != tree {
                known.1 = known.1.followed_to(&self.objects, &tree)?;
            }
            let base = self.run.diff_base(&self.objects)?;
            known.1.unchanged = self.run.is_unchanged(&self.objects, &tree, &base)?;
            known.1.review_id = self.run.review_id(&self.objects, &tree, &base)?;
            known.0 = commit;
        }
        Ok(known.1.clone())
    }

    /// Adds what a loop's branch holds. Only the commits since the last call are read.
    pub fn tell_history(&self, facts: &mut LoopFacts) -> Result<()> {
        let (head, mut known) = (self.head(), self.history.borrow_mut());
        if known.head != head {
            if !self.objects.contains(&head, &known.head) {
                let messages = self.run.git.messages_with(&head, "slice(")?;
                let sliced =
                    messages.iter().flat_map(|message| slice_ids(message)).map(str::to_owned).collect();
                *known =
                    LoopFacts { sliced, head: self.run.fork(&self.objects)?.start, ..LoopFacts::default() };
            }
            let own = format!("Loop: {}", self.run.record.name);
            for commit in self.objects.history(&head, &known.head)?.into_iter().rev() {
                known.sliced.extend(slice_ids(&commit.message).map(str::to_owned));
                known.products.extend(commit.message.lines().any(|line| line == own).then_some(commit.id));
            }
            known.head = head;
        }
        (facts.sliced, facts.products, facts.head) =
            (known.sliced.clone(), known.products.clone(), known.head.clone());
        Ok(())
    }
}
