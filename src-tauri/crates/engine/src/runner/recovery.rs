//! Takes the worktree over from whoever had it last: a killed runner, or the person.

use std::path::Path;

use tripdeck_protocol::Next;

use super::desk::{Desk, Spot};
use super::{Flow, Halt, Lane, Runner};
use crate::run::Depth;
use crate::store::{Busy, Journal, Rulings};
use crate::{AttemptState, Kind, Result, files};

impl Runner {
    pub(super) async fn take_over(&self) -> Flow {
        let store = &self.run.store;
        store.set_aside_damaged()?;
        for lane in self.lanes.iter().filter(|lane| !lane.checkout.borrowed) {
            // Without the sandbox, the agent of a runner that was killed may have begun it.
            if self.run.config.sandbox.enabled || store.get::<Busy>()?.is_none() {
                lane.run.check_no_operation()?;
            }
        }
        self.lanes.iter().try_for_each(Lane::load)?;
        self.run.restore_worktrees()?;
        for lane in &self.lanes {
            lane.run.write_excludes()?;
            lane.checkout.seed_index()?;
        }
        let (busy, journal) = (store.get::<Busy>()?, store.get::<Journal>()?);
        if self.first().checkout.borrowed
            && (busy.is_some() || journal.is_some())
            && let Some(last) = self.run.commits()?.first()
        {
            self.first().checkout.settle_own_index_after(&last.commit)?;
        }
        if let Some(busy) = busy {
            self.exposed.set(busy.exposed);
            self.recover(&busy)?;
            self.exposed.set(false);
        }
        for lane in self.lanes.iter().filter(|lane| !lane.checkout.borrowed) {
            if lane.checkout.head(&lane.objects)?.0.as_deref() != lane.run.branch() {
                let (folder, branch) = (lane.checkout.path.display(), &lane.run.record.branch);
                return Err(Halt::blocked(format!(
                    "{folder} is not on the branch {branch}. Switch it back, then resume."
                )));
            }
        }
        if let Some(journal) = journal {
            self.write_journal(&journal).await.map_err(|refusal| refusal.into_halt("the run's documents"))?;
        }
        store.update(|rulings: &mut Rulings| rulings.questions.clear())?;
        self.documents.replace(self.run.documents_in_place(Depth::Working)?);
        self.due()?;
        self.run.copy_documents()?;
        // A trip's documents come first, so that there is a log to say what else happens.
        let first = (self.kind() == Kind::Trip && self.documents.borrow().is_empty())
            .then(|| self.next())
            .transpose()?;
        if let Some(Next::Step(step)) = first {
            let begun = self.keep_documents(&step, None).await;
            files::remove(&store.path_of::<Busy>())?;
            begun?;
        }
        self.keep_persons_edits().await?;
        Ok(self.mark_busy(None, None)?)
    }

    /// Tells the next runner, should this one be killed, what it may find.
    pub(super) fn mark_busy(&self, committing: Option<&str>, consumes: Option<&Path>) -> Result<()> {
        let store = &self.run.store;
        let spared = self.lanes.iter().filter(|lane| lane.hands_off.get() && committing.is_none());
        store.put(&Busy {
            exposed: self.exposed.get() || committing.is_some(),
            spared: spared.map(|lane| lane.run.repo().to_owned()).collect(),
            committing: committing.map(str::to_owned),
            consumes: consumes.and_then(|path| path.strip_prefix(&store.dir).ok()).map(Path::to_owned),
        })
    }

    /// Says whether what runs next can write to the worktree.
    pub(super) fn expose(&self, writes: bool) -> Result<()> {
        self.exposed.set(writes || !self.run.config.sandbox.enabled);
        self.lanes.iter().for_each(|lane| lane.hands_off.set(!self.exposed.get()));
        self.mark_busy(None, None)
    }

    /// Finishes the commit that a killed runner got through, and saves and drops whatever it did not.
    ///
    /// Commits on the branch all stay, since nothing tells an agent's from the person's.
    fn recover(&self, busy: &Busy) -> Result<()> {
        let store = &self.run.store;
        for lane in &self.lanes {
            lane.remove_git_locks()?;
            lane.undo_submodule_edits(true, None)?;
            if lane.run.release_own_claim()? {
                let impact = "The claim that this run's own runner left when it died is withdrawn".to_owned();
                store.note("claim-withdrawn", lane.run.repo(), impact, "Log a stale claim")?;
            }
        }
        if self.run.commits()?.first().is_some_and(|commit| Some(&commit.turn) == busy.committing.as_ref()) {
            busy.consumes.iter().try_for_each(|file| files::remove(&store.dir.join(file)))?;
        }
        self.end_visit_at(self.tenancy.as_ref().and_then(|tenancy| tenancy.last_beat))?;
        let exposed = self
            .lanes
            .iter()
            .filter(|lane| busy.exposed && !busy.spared.iter().any(|repo| repo == lane.run.repo()));
        let patches = self.shelve(&Desk::of(exposed.map(Spot::of).collect()), "interrupted", None)?;
        for mut attempt in
            store.attempts().into_iter().filter(|attempt| attempt.state == AttemptState::Running)
        {
            store.cut_short(&mut attempt);
            if store.accepted_path(&attempt.turn).exists() {
                attempt.state = AttemptState::Accepted;
            }
            attempt.saved.extend(patches.iter().map(|path| path.display().to_string()));
            store.put_attempt(&attempt)?;
        }
        self.remove_scratch_folders()?;
        self.remove_outboxes()?;
        files::remove(&store.path_of::<Busy>())
    }
}

impl Lane {
    /// A git that was killed with the runner leaves its locks. In the person's checkout, one may be theirs.
    fn remove_git_locks(&self) -> Result<()> {
        let (git_dir, common) = (self.checkout.git_dir()?, &self.run.git.common_dir);
        let refs = [format!("refs/heads/{}", self.run.record.branch), self.run.private_ref()]
            .map(|name| common.join(format!("{name}.lock")));
        let shared = ["index.lock", "HEAD.lock", "MERGE_HEAD", "MERGE_MODE"]
            .map(|name| git_dir.join(name))
            .into_iter()
            .chain(refs);
        let own = self.checkout.index.iter().map(|index| index.with_added_extension("lock"));
        own.chain(shared.filter(|_| !self.checkout.borrowed)).try_for_each(|path| files::remove(&path))
    }
}
