//! Sends work back once if it passes only by changing what judges it, unless the builder has said why.

use tripdeck_evidence::Dispute;
use tripdeck_protocol::{Submission, Turn};

use super::questions;
use crate::checks::{Benches, evidence};
use crate::exec::Flow;
use crate::run::Lane;
use crate::run::records::Judged;
use crate::run::store::Accepted;
use crate::sys::Result;
use crate::worktree::Worktree;

/// As feedback.
pub(super) fn send_back(benches: &Benches, worktree: &Worktree, accepted: &Accepted) -> Flow<Vec<String>> {
    let Accepted { turn, work, trees } = accepted;
    // What a merge brings in is the base's.
    let (Some((_, tree)), None) = (trees, &turn.merges) else { return Ok(Vec::new()) };
    let before = worktree.accepted();
    let code = worktree.objects.with_paths_of(&before, &work.changed, tree)?;
    let commit = worktree.objects.commit(&code, &[&before], &turn.title)?;
    let explains = questions::reason(work).is_some();
    let disputes = evidence::news_for_builder(benches, worktree, &commit, &work.changed, explains)?;

    let mut feedback: Vec<String> = disputes.iter().map(Dispute::in_full).collect();
    if !feedback.is_empty() {
        feedback.push(evidence::TAKE_BACK_OR_EXPLAIN.to_owned());
    }
    Ok(feedback)
}

/// Keeps what an accepted turn has changed, and its reason.
pub(super) fn note(lane: &Lane, turn: &Turn, work: &Submission) -> Result<()> {
    let reason = questions::reason(work).map(|text| (turn.role.clone(), text.to_owned()));
    if reason.is_none() && work.changed.is_empty() {
        return Ok(());
    }
    lane.store.update(|judged: &mut Judged| {
        judged.built.extend(work.changed.iter().cloned());
        let reason = reason.filter(|reason| !judged.reasons.contains(reason));
        judged.reasons.extend(reason);
    })
}

/// Keeps the code as a turn's commit has it, after any hook, so that a later change is known as somebody else's.
pub(super) fn note_saved(worktree: &Worktree) -> Result<()> {
    let tree = worktree.survey()?.tree;
    worktree.lane.store.update(|judged: &mut Judged| judged.built_tree = Some(tree))
}
