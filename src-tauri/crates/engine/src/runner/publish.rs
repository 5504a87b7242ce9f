//! Publishes validated turns, one at a time, unless a plugin or a hook objects.

use tripdeck_protocol::text::capitalize;
use tripdeck_protocol::{Next, Turn};

use super::commit::Refusal;
use super::desk::{Desk, Spot};
use super::{Flow, Lane, Runner};
use crate::store::{Accepted, AttemptLog, Summaries, TurnSummary};
use crate::{Kind, Result, files};

impl Runner {
    /// The lane that a turn's code belongs to.
    pub(super) fn lane_of(&self, turn: &Turn) -> &Lane {
        self.lanes_of(turn.repo.as_deref()).first().copied().unwrap_or(self.first())
    }

    /// The turn's record, unless it was made for another brief, as under a plan that was rolled back.
    pub(super) fn recorded(&self, turn: &Turn) -> Result<Option<Accepted>> {
        match files::read_json::<Accepted>(&self.run.store.accepted_path(&turn.id))? {
            Some(accepted) if accepted.turn.brief != turn.brief => {
                self.run.store.shelve_accepted(&turn.id).map(|_| None)
            }
            other => Ok(other),
        }
    }

    /// Publishes a turn whose code, if it has any, has to be laid into the worktree first.
    /// Returns feedback if the turn must be done again.
    pub(super) async fn publish_recorded(&self, accepted: &Accepted) -> Flow<Option<String>> {
        let _access = self.worktree_access.lock().await;
        let (turn, desk) = (&accepted.turn, Desk::of(vec![Spot::of(self.lane_of(&accepted.turn))]));
        let reasons = match self.lay_out(accepted, &desk)? {
            Ok(tree) => self.publish(accepted, tree.as_deref(), None).await?,
            Err(cause) => {
                vec![format!("Your earlier changes no longer apply to the code as it is now ({cause}).")]
            }
        };
        if reasons.is_empty() {
            return Ok(None);
        }
        let (reason, spot) = (reasons.join("\n"), &desk.spots[0]);
        let Some(saved) = self.run.store.shelve_accepted(&turn.id)?.filter(|_| !spot.checkout.borrowed)
        else {
            return Ok(Some(reason));
        };
        spot.checkout.restore(&self.snapshot(spot)?.0)?;
        let impact =
            format!("Its changes could not be kept, and are saved as {}", self.stored_name(&saved).display());
        self.run.store.note(
            "turn-repeated",
            &turn.id,
            impact,
            "Log that a turn is repeated on the current code",
        )?;
        Ok(Some(format!(
            "{reason}\nYour changes were dropped, and are saved in {}. Make them again here.",
            saved.display()
        )))
    }

    /// Returns the worktree's tree with the record's code in it, or why that cannot be had.
    fn lay_out(
        &self,
        accepted: &Accepted,
        desk: &Desk,
    ) -> Result<std::result::Result<Option<String>, String>> {
        let Some((before, after)) = &accepted.trees else { return Ok(Ok(None)) };
        let (spot, paths) = (&desk.spots[0], &accepted.work.changed);
        self.shelve(desk, "left-over", None)?;
        let (now, objects) = (self.snapshot(spot)?.1, &spot.lane.objects);
        let is_like = |tree: &str, path: &str| objects.entry(&now, path) == objects.entry(tree, path);
        let are_kept = objects.tree_of(before).is_ok() && objects.tree_of(after).is_ok();
        if spot.checkout.borrowed {
            let is_there = are_kept && paths.iter().all(|path| is_like(after, path));
            return Ok(if is_there { Ok(Some(now)) } else { Err("the files were edited since".to_owned()) });
        }
        // Some of it may have been kept already, just before a crash.
        let laid = match are_kept && paths.iter().all(|path| is_like(before, path) || is_like(after, path)) {
            true => spot.checkout.restore(&objects.with_paths_of(&now, paths, after)?),
            false => {
                spot.checkout.apply(&self.run.store.accepted_path(&accepted.turn.id).with_extension("patch"))
            }
        };
        Ok(match laid {
            Ok(()) => Ok(Some(spot.checkout.snapshot(objects)?)),
            Err(error) => Err(error.to_string()),
        })
    }

    /// Keeps an accepted turn with the code in `tree`, which is in its worktree. Returns feedback if it cannot be.
    pub(super) async fn publish(
        &self,
        accepted: &Accepted,
        tree: Option<&str>,
        log: Option<&AttemptLog>,
    ) -> Flow<Vec<String>> {
        let (turn, lane) = (&accepted.turn, self.lane_of(&accepted.turn));
        let is_due = |next| matches!(next, Next::Turns(turns) if turns.iter().any(|due| due.id == turn.id));
        // The person may edit a mailbox at any time, and so make the turn one of the past.
        if self.kind() != Kind::Trip && !is_due(self.due()?) && self.kind() == Kind::Loop {
            self.shelve(&self.main_desk(None), &turn.id, log)?;
            return Ok(self.run.store.shelve_accepted(&turn.id).map(|_| Vec::new())?);
        }
        let mut objections = tree.map_or(Ok(Vec::new()), |tree| self.refuse_junk(accepted, tree))?;
        if objections.is_empty() {
            objections = self.judge(accepted, tree, log)?;
        }
        if !objections.is_empty() {
            return Ok(objections);
        }
        match self.keep_turn(accepted, lane, tree).await {
            Ok(()) => {
                self.run.store.forget_accepted(&turn.id)?;
                Ok(Vec::new())
            }
            Err(Refusal::Code(output)) => {
                Ok(vec![format!("The project's pre-commit hook rejected your changes:\n{output}")])
            }
            Err(refusal) => Err(refusal.into_halt(&format!("the {}'s turn", capitalize(&turn.role)))),
        }
    }

    async fn keep_turn(
        &self,
        accepted: &Accepted,
        lane: &Lane,
        tree: Option<&str>,
    ) -> std::result::Result<(), Refusal> {
        let (turn, record) = (&accepted.turn, self.run.store.accepted_path(&accepted.turn.id));
        let base = turn.merges.as_ref().map(|_| lane.run.diff_base(&lane.objects)).transpose()?;
        let merges = turn.merges.as_deref().filter(|commit| Some(*commit) != base.as_deref());
        if let Some(text) = accepted.work.summary().filter(|_| tree.is_some() && turn.merges.is_none()) {
            // Ahead of the commit, after which a crash would not come back here.
            lane.run.local.update(|Summaries(all): &mut Summaries| {
                all.retain(|earlier| earlier.turn != turn.id);
                all.push(TurnSummary {
                    turn: turn.id.clone(),
                    task: turn.task.clone(),
                    text: text.to_owned(),
                });
            })?;
        }
        let tree = match tree {
            // The release must be able to commit the very tree that was approved.
            Some(tree) if self.kind() == Kind::Ticket => Some(self.pass_hook(lane, tree).await?),
            // A merge that keeps our side of everything changes nothing, and is still a commit.
            None if merges.is_some() => Some(lane.start_tree()?),
            other => other.map(str::to_owned),
        };
        let step =
            self.run.protocol().publish(&self.documents.borrow(), &self.facts()?, turn, &accepted.work);
        merges.map(|commit| lane.merge_next(Some(commit))).transpose()?;
        let kept = self.keep(&step, tree.as_deref().map(|tree| (lane, tree)), Some(&record)).await;
        merges.map(|_| lane.merge_next(None)).transpose()?;
        kept
    }
}
