//! Where in the cycle the code is judged, and where a dispute stops it.

use tripdeck_protocol::{Access, Chore, Next, Question, Turn};

use crate::checks::Benches;
use crate::checks::evidence::{self, Extent};
use crate::exec::{Flow, Halt};
use crate::run::Needs;
use crate::run::evidence::RunEvidence;
use crate::run::records::Judged;
use crate::storage::Storage;
use crate::sys::{Result, threads};

/// Whether the code would count as finished after this.
fn is_at_end(storage: &Storage, next: &Next) -> bool {
    match next {
        Next::Step(step) => step.gate.as_deref().is_some_and(|gate| gate != "plan"),
        Next::Wait(Question::Release | Question::LastApproval, _) | Next::Chore(_, Chore::Release { .. }) => {
            true
        }
        // What changes in the user's checkout after the end is the user's.
        Next::Done => !storage.run.record.in_place,
        _ => false,
    }
}

/// Whether the code must be judged before, or beside, what is due.
pub(super) fn is_owed(storage: &Storage, next: &Next) -> Result<bool> {
    let is_at_end = is_at_end(storage, next);
    let judges_code =
        matches!(next, Next::Turns(batch) if batch.iter().all(|turn| !turn.access.keeps_changes()));
    Ok((is_at_end || judges_code) && evidence::is_owed(storage.worktrees, is_at_end)?)
}

/// A turn that runs commands would meet the checks on the run's ports, and in the project's databases.
pub(super) fn can_run_beside(batch: &[Turn]) -> bool {
    batch.iter().all(|turn| !turn.commands && turn.access == Access::Read)
}

/// Finds the disputes first, since the reviewer must be told of those.
pub(super) fn judge_beside(storage: &Storage, benches: &Benches, review: impl FnOnce() -> Flow) -> Flow {
    evidence::judge(storage, benches, Extent::Disputes)?;
    std::thread::scope(|scope| {
        let judging = scope.spawn(|| evidence::judge_lanes(storage.executor, benches, Extent::Verdict));
        let reviewed = review();
        reviewed.and(threads::join(judging))
    })?;
    evidence::judge(storage, benches, Extent::Verdict)
}

/// Some disputes show only in the last runs of the checks, after the builder's turn. Says whether any went back.
pub(super) fn send_back_unheard(storage: &Storage, next: &Next) -> Flow<bool> {
    if !is_at_end(storage, next) {
        return Ok(false);
    }
    let mut lanes = Vec::new();
    let mut results = Vec::new();
    for worktree in storage.worktrees.all() {
        if let Some(result) = evidence::unheard(worktree)? {
            lanes.push(&worktree.lane);
            results.push(result);
        }
    }
    if results.is_empty() {
        return Ok(false);
    }

    let step = storage.ask(|protocol, documents, facts| protocol.checked(documents, facts, &results))?;
    storage.save_documents(&step, None)?;
    for lane in lanes {
        lane.store.update(|judged: &mut Judged| judged.was_sent_back = true)?;
    }
    Ok(true)
}

/// The work has gone on to its end, and now waits for one approval.
pub(super) fn hold_if_disputed(storage: &Storage, next: &Next) -> Flow {
    if !is_at_end(storage, next) {
        return Ok(());
    }
    let Some(question) = RunEvidence::of(storage.run)?.question() else { return Ok(()) };
    let reason =
        format!("{question}\nThe work is finished. Approve if this is intended, or say what should change.");
    Err(Halt::waiting(Needs::Evidence, reason))
}
