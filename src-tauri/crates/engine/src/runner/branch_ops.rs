//! What the user has the runner itself do to the code: take in a newer base, or go back to an earlier step.

use std::path::Path;

use tripdeck_git::{CommitId, Tip, TreeId};
use tripdeck_protocol::{Access, Note, Request};

use crate::exec::{Flow, Halt};
use crate::landing::{LaneRemote, MergeSearch};
use crate::plugins::Span;
use crate::run::records::{Carried, Summaries};
use crate::run::store::{BranchOp, Queued};
use crate::run::{Needs, history};
use crate::storage::{NewCode, Storage, user_edits};
use crate::sys::{Result, files};
use crate::worktree::commit::Refusal;
use crate::worktree::{WorkdirCheckout, Worktree, setup, submodules};

pub(super) enum Outcome {
    /// Its file is used up.
    Done,
    /// An agent has to do it.
    Becomes(Request),
    /// Why not, and whether the run must halt for that.
    Refused(String, Option<Halt>),
}

pub(super) fn apply(storage: &Storage, op: &BranchOp, path: &Path) -> Flow<Outcome> {
    let Some(worktree) = storage.worktrees.get(&op.lane) else {
        return Ok(Outcome::Refused("its lane is gone".to_owned(), None));
    };
    storage.run.preview().end()?;
    user_edits::clear_worktrees(storage, true)?;
    let change = BranchChange { storage, worktree, op, path };
    match &op.rewinds {
        Some(saved) => change.rewind(saved),
        None => change.take_in(),
    }
}

/// Has each lane whose work is merged go on from the base as it is now. Says whether there was any.
pub(super) fn queue_landed_bases(storage: &Storage) -> Result<bool> {
    let mut any = false;
    for lane in storage.worktrees.own().map(|worktree| &worktree.lane) {
        let (Some(base), Some(_)) = (&lane.base_branch, lane.branch_name()) else { continue };
        let search = MergeSearch::new(lane)?;
        if search.was_by_forge()
            && let Some(remote) = LaneRemote::of(lane).base_remote(base)
        {
            LaneRemote::of(lane).fetch_branch(&remote, base)?;
        }
        if let Some(Tip { label, commit, .. }) = search.base_with_landed_step()? {
            storage.run.store.queue().push(&Queued::BranchOp(BranchOp {
                lane: lane.id.clone(),
                commit,
                label,
                rewinds: None,
            }))?;
            any = true;
        }
    }
    Ok(any)
}

struct BranchChange<'a> {
    storage: &'a Storage<'a>,
    worktree: &'a Worktree,
    op: &'a BranchOp,
    /// The file that asks for it.
    path: &'a Path,
}

impl BranchChange<'_> {
    fn rewind(&self, saved: &str) -> Flow<Outcome> {
        let lane = &self.worktree.lane;
        let BranchOp { commit, label, .. } = self.op;
        let code = match history::code_at(lane, commit) {
            Ok(code) => code,
            Err(problem) => return Ok(Outcome::Refused(problem.message, None)),
        };
        if lane.git.refs.get(saved).is_none() {
            lane.git.set_ref(saved, &self.worktree.accepted())?;
        }
        let later = history::turns_after(lane, commit)?;
        lane.store
            .update(|Summaries(all): &mut Summaries| all.retain(|summary| !later.contains(&summary.turn)))?;

        let what = Note {
            event: "code-rewound".to_owned(),
            target: format!("{}{label}", lane.prefix()),
            impact: format!("The later work is saved as {saved}"),
            sentence: format!("Rewind the code to {label}"),
        };
        self.replace_code(&code, None, &what)
    }

    fn take_in(&self) -> Flow<Outcome> {
        let lane = &self.worktree.lane;
        let BranchOp { commit, label, .. } = self.op;
        if lane.diff_base()? == *commit {
            files::remove(self.path)?;
            return Ok(Outcome::Done);
        }
        let search = MergeSearch::new(lane)?;
        let trial = search.on_base(commit)?;
        let has_landed = search.close_landing(commit)?;
        if !trial.conflicts.is_empty() {
            let request = Request::Resolve {
                branch: label.clone(),
                commit: commit.to_string(),
                conflicts: trial.conflicts,
                repo: lane.id.repo(),
            };
            return Ok(Outcome::Becomes(request));
        }
        // A lane's links stand in for its set-up, and the checks see to a manifest that has changed.
        if setup::links(lane).is_empty() {
            lane.forget_setup()?;
        }

        let before = Span::to(lane, &self.worktree.accepted())?;
        let base = lane.code_tree(commit)?;
        let code = lane.code_tree(&trial.tree)?;
        let is_all_merged = has_landed && base == code;
        let is_same = is_all_merged
            || lane.git.diff(&before.from, &before.to).is_same_change(&lane.git.diff(&base, &code))?;
        let stored = self.carry_reviews(&before.to, &code, is_same)?;

        let impact = if is_all_merged {
            "The run's work is merged there, so it continues from the current base"
        } else if base == code {
            "The run has no changes of its own, and continues from there"
        } else if is_same {
            "The run's own diff is unchanged, so its reviews and tests are still valid. The checks run again"
        } else {
            "The run's own diff has changed with it, so it is checked, reviewed and tested again"
        };
        let what = Note {
            event: "base-merged".to_owned(),
            target: format!("{}{label} at {commit:.10}", lane.prefix()),
            impact: impact.to_owned(),
            sentence: format!("Merge {label} into the run"),
        };
        let outcome = self.replace_code(&code, Some(commit), &what);
        if lane.diff_base()? != *commit {
            lane.store.put(&stored)?;
        }
        outcome
    }

    /// Stores which reviews are valid for the code on the new base, and returns what was stored before.
    fn carry_reviews(&self, before: &TreeId, after: &TreeId, is_same_change: bool) -> Result<Carried> {
        let lane = &self.worktree.lane;
        let stored: Carried = lane.store.get_or_default()?;
        let reviewed = lane.review_id(before, &lane.diff_base()?)?;
        let mut earlier = Vec::new();
        if is_same_change {
            if stored.tree == reviewed {
                earlier.clone_from(&stored.earlier);
            }
            earlier.push(reviewed);
        }
        lane.store.put(&Carried { tree: lane.review_id(after, &self.op.commit)?, earlier })?;
        Ok(stored)
    }

    /// Lays other code into the worktree, and saves it as the user's doing.
    fn replace_code(&self, code: &TreeId, merges: Option<&CommitId>, what: &Note) -> Flow<Outcome> {
        let Self { storage, worktree, .. } = *self;
        let checkout = WorkdirCheckout::of(worktree);
        storage.worktrees.begin_work(Access::Write)?;
        let start = checkout.snapshot()?.from;
        let tree = worktree.lane.with_documents_of(code, &start)?;
        worktree.check_out(&start, &tree)?;

        let paths = worktree.objects.changed_paths(&start, &tree)?;
        let step =
            storage.ask(|protocol, documents, facts| protocol.edited(documents, facts, what, &paths))?;
        worktree.merge_next(merges)?;
        let saved = storage.save(&step, Some(NewCode { worktree, tree: &tree }), Some(self.path));
        worktree.merge_next(None)?;

        // No agent could fix this, and every later request would wait behind it.
        if let Err(Refusal::Code(output)) = &saved {
            let reason = format!(
                "The pre-commit hook rejects the code that \"{}\" would bring, so that was not done:\n{output}\n\
                 Resume to continue without it. Or fix what the hook reports, and try again.",
                what.sentence
            );
            let halt = Halt::waiting(Needs::Resume, reason);
            return Ok(Outcome::Refused("the pre-commit hook rejects that code".to_owned(), Some(halt)));
        }
        saved.map_err(|refusal| refusal.into_halt(&format!("\"{}\"", what.sentence)))?;
        // One that stayed at its old commit would be committed as the user's edit.
        submodules::update(&checkout)?;
        Ok(Outcome::Done)
    }
}
