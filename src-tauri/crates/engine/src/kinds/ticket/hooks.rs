//! What a ticket adds to its runner: claims, the reviewer's checkout, the release and CI.

use tripdeck_protocol::ticket::{self, RELEASER};
use tripdeck_protocol::{Chore, Request, Turn};

use super::{ci, claims, release};
use crate::exec::Flow;
use crate::landing::pull_request::Description;
use crate::run::Lane;
use crate::runner::RunnerHooks;
use crate::storage::{Storage, StorageHooks};
use crate::sys::Result;
use crate::turn::TurnHooks;
use crate::worktree::{Worktrees, removal, scratch};

pub(super) struct TicketHooks;

impl StorageHooks for TicketHooks {
    /// The lanes' claims.
    fn is_shared(&self, document: &str) -> bool {
        document.starts_with("lanes/")
    }
}

impl TurnHooks for TicketHooks {
    /// The reviewer's checkout is made behind a developer's turn, and deleted behind the last.
    fn before_batch(&self, worktrees: &Worktrees, turns: &[Turn]) {
        if turns.iter().any(|turn| turn.role == RELEASER) {
            worktrees.all().iter().for_each(scratch::remove_in_background);
        } else if turns.iter().any(|turn| turn.access.keeps_changes()) {
            worktrees.all().iter().for_each(scratch::make_kept_in_background);
        }
    }

    fn before_turn(&self, lane: &Lane, turn: &Turn) -> Flow {
        if turn.access.keeps_changes() { claims::take(lane, &turn.role) } else { Ok(()) }
    }

    fn after_turn(&self, lane: &Lane, turn: &Turn) -> Result<()> {
        if turn.access.keeps_changes() { claims::release(lane).map(drop) } else { Ok(()) }
    }
}

impl RunnerHooks for TicketHooks {
    fn recover(&self, lane: &Lane) -> Result<()> {
        if claims::release(lane)? {
            let impact = "The claim that was left when this run was interrupted is withdrawn".to_owned();
            lane.run.store.note("claim-withdrawn", lane.id.as_str(), impact, "Log a stale claim")?;
        }
        Ok(())
    }

    /// A ticket whose code has changed since it was done is simply sent back.
    fn in_other_words(&self, request: &Request) -> Option<Request> {
        let Request::Followup { text } = request else { return None };
        Some(Request::Revise { text: text.clone() })
    }

    fn do_chore(&self, storage: &Storage, id: &str, chore: Chore) -> Flow {
        match chore {
            Chore::Release { message, title, body } => {
                release::run(storage, id, &message, Description { title, body })
            }
            Chore::Ci(pull_requests) => ci::wait(storage, id, &pull_requests),
            Chore::Checks | Chore::Trial(_) => Err(crate::runner::unknown_chore(id)),
        }
    }

    /// When all is green, its worktrees go. A restore brings them back.
    fn finish(&self, storage: &Storage) -> Flow {
        if storage.ask(|_, documents, facts| ticket::is_green(documents, facts))? {
            removal::remove_all(storage.run)?;
        }
        Ok(())
    }
}
