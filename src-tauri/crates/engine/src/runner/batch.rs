//! Runs turns side by side, each until its output is accepted.

use futures::future::join_all;
use tripdeck_protocol::text::{capitalize, excerpt};
use tripdeck_protocol::{Note, Place, Turn};

use super::attempt::Verdict;
use super::desk::Desk;
use super::{Flow, Halt, Runner};
use crate::AttemptState;
use crate::store::{Accepted, AttemptLog};

/// How a turn stands among the others of its batch.
#[derive(Clone, Copy)]
pub(super) struct Company {
    /// Another turn has the same folder, so a stray change has no known author.
    pub shares_folder: bool,
    /// Another turn writes to the worktree, so this one is published at the gate.
    behind_writer: bool,
}

fn writes_worktree(turn: &Turn) -> bool {
    turn.place == Place::Worktree && turn.access.keeps_changes()
}

impl Runner {
    /// One turn's failure ends no other, since their work is paid for.
    pub(super) async fn run_batch(&self, turns: &[Turn]) -> Flow {
        let company = |turn: &Turn| {
            let others = || {
                turns.iter().filter(|other| {
                    other.id != turn.id
                        && (other.repo == turn.repo || other.repo.is_none() || turn.repo.is_none())
                })
            };
            Company {
                shares_folder: turn.place == Place::Worktree
                    && others().any(|other| other.place == Place::Worktree),
                behind_writer: others().any(writes_worktree),
            }
        };
        self.tend_snapshots(turns);
        let outcomes = join_all(turns.iter().map(|turn| self.play(turn, company(turn)))).await;
        self.clear_after_turns()?;
        let writer_finished =
            turns.iter().zip(&outcomes).all(|(turn, outcome)| outcome.is_ok() || !writes_worktree(turn));
        let mut halts: Vec<Halt> = outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect();
        for accepted in outcomes.into_iter().flatten().flatten() {
            // Code that was meant to go on top of the writer's waits for it, in its record.
            if !halts.iter().all(Halt::lets_others_publish)
                || (!writer_finished && !accepted.work.changed.is_empty())
            {
                continue;
            }
            match self.publish_recorded(&accepted).await {
                Ok(feedback) => drop(
                    self.owed_feedback.borrow_mut().insert(accepted.turn.id, feedback.into_iter().collect()),
                ),
                Err(halt) => halts.push(halt),
            }
        }
        halts.into_iter().rev().max_by_key(Halt::rank).map_or(Ok(()), Err)
    }

    /// Returns the accepted turn if its publication is left for the gate.
    async fn play(&self, turn: &Turn, company: Company) -> Flow<Option<Accepted>> {
        let claimed = self.claim_lane(turn)?;
        let outcome = self.play_claimed(turn, company).await;
        claimed.map(|lane| lane.run.release_own_claim()).transpose()?;
        outcome
    }

    async fn play_claimed(&self, turn: &Turn, company: Company) -> Flow<Option<Accepted>> {
        let mut feedback = self.owed_feedback.borrow_mut().remove(&turn.id).unwrap_or_default();
        if let Some(accepted) = self.recorded(turn)? {
            if company.behind_writer {
                return Ok(Some(accepted));
            }
            let Some(reason) = self.publish_recorded(&accepted).await? else { return Ok(None) };
            feedback = vec![reason];
        }
        self.may_spend()?;
        let desk = self.open_desk(turn).await?;
        feedback.extend(self.take_up_carried_work(turn, &desk)?);
        let outcome = self.attempts(turn, &desk, company, feedback).await;
        // A shared folder is left to the turns that are still in it.
        if outcome.is_err() && !company.shares_folder {
            let _access = self.worktree_access.lock().await;
            self.shelve(&desk, &turn.id, None)?;
        }
        outcome
    }

    async fn attempts(
        &self,
        turn: &Turn,
        desk: &Desk<'_>,
        company: Company,
        mut feedback: Vec<String>,
    ) -> Flow<Option<Accepted>> {
        let (agent, allowed) = (self.run.agent(&turn.role), self.run.config.limits.attempts);
        let mut last_words = String::new();
        let (mut number, mut is_clean) = (1, feedback.is_empty());
        while number <= allowed {
            let Some(place) =
                self.wait_to_start(Some(&agent.name), desk, is_clean && !company.shares_folder).await?
            else {
                return Ok(None);
            };
            self.may_spend()?;
            let log = self.begin(&turn.id, (&turn.role, &turn.task), &turn.title, Some(&agent))?;
            let verdict =
                self.logged(&log, self.attempt(turn, desk, company, (number, &feedback), &log)).await?;
            drop(place);
            is_clean = !matches!(verdict, Verdict::Rejected(_) | Verdict::Accepted(_));
            let state;
            (state, feedback) = match verdict {
                Verdict::Rejected(findings) => (AttemptState::Rejected, findings),
                Verdict::Failed(how) => (AttemptState::Failed, vec![format!("The attempt {how}.")]),
                Verdict::Limited(words, resets_at) => {
                    log.end(
                        AttemptState::Cancelled,
                        &[format!("The provider's limit cost no attempt: {words}")],
                    )?;
                    self.hold_agent(&agent.name, &words, resets_at)?;
                    continue;
                }
                Verdict::Asked => {
                    log.note("It has questions for you, and starts again with your answers.");
                    return Ok(log.end(AttemptState::Accepted, &[]).map(|()| None)?);
                }
                Verdict::Withdrawn => {
                    let note = self.run.store.withdrawal_notes(&turn.id).pop().unwrap_or_default();
                    let impact =
                        format!("The person cancelled it, to have it repeated: {}", excerpt(&note, 200));
                    self.run.store.note(
                        "turn-withdrawn",
                        &turn.id,
                        impact.clone(),
                        "Log a turn that the person had repeated",
                    )?;
                    log.end(AttemptState::Cancelled, &[impact])?;
                    continue;
                }
                Verdict::Accepted(accepted) => {
                    self.release_agent(&agent.name)?;
                    log.end(AttemptState::Accepted, &[])?;
                    if company.behind_writer {
                        return Ok(Some(*accepted));
                    }
                    let _access = self.worktree_access.lock().await;
                    let tree = accepted.trees.as_ref().map(|(_, tree)| tree.as_str());
                    let reasons = self.publish(&accepted, tree, Some(&log)).await?;
                    if reasons.is_empty() {
                        return Ok(None);
                    }
                    self.run.store.forget_accepted(&turn.id)?;
                    (AttemptState::Rejected, reasons)
                }
            };
            log.end(state, &feedback)?;
            (last_words, number) = (Self::last_words(&log), number + 1);
        }
        let findings: String =
            feedback.iter().map(|finding| format!("\n- {}", excerpt(finding, 400))).collect();
        let (role, times) = (
            capitalize(&turn.role),
            if allowed == 1 { "1 attempt".to_owned() } else { format!("{allowed} attempts") },
        );
        let impact = format!("The {role} did not finish in {times}");
        self.run.store.note(Note::TURN_FAILED, &turn.id, impact, "Log a turn that used up its attempts")?;
        Err(Halt::blocked(format!(
            "The {role} (agent `{}`) did not finish \"{}\" in {times}:{findings}\n{last_words}\
             Mend the agent or choose another, then resume.",
            agent.name, turn.title
        )))
    }

    pub(super) fn last_words(log: &AttemptLog) -> String {
        let words: String =
            log.last_words(12).lines().map(|line| format!("  {}\n", excerpt(line, 300))).collect();
        if words.is_empty() {
            "It said nothing.\n".to_owned()
        } else {
            format!("Its last words:\n{words}{}", super::confinement::denial_hint(&words))
        }
    }
}
