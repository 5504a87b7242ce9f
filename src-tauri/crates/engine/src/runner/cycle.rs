//! The cycle: ask the protocol what is due, and do it.

use std::path::Path;

use tripdeck_protocol::{Access, Chore, Next, Request, Turn};

use super::{Flow, Halt, Lane, Runner};
use crate::store::{Busy, Notes, Queued};
use crate::{Code, Needs, fail_points, files};

impl Runner {
    /// `Ok` means done.
    pub(super) async fn cycle(&self) -> Flow {
        self.in_charge(self.advance()).await?;
        self.run.push_if_owed().map_err(|problem| match problem.code {
            Code::Question => Halt::Waiting(Needs::Policy, problem.message),
            _ => problem.into(),
        })?;
        self.clear_released_worktrees()
    }

    pub(super) async fn take_requests(&self) -> Flow {
        self.in_charge(async {
            self.due()?;
            while self.take_request().await? || self.log_notes().await? {}
            Ok(())
        })
        .await
    }

    /// Has the worktrees for the length of `work`, and leaves them clean.
    async fn in_charge(&self, work: impl Future<Output = Flow>) -> Flow {
        let _shift = self.begin_shift().await?;
        self.take_over().await?;
        let outcome = work.await;
        self.run.store.free_reserve();
        self.shelve(&self.main_desk(None), "unfinished", None)?;
        self.remove_scratch_folders()?;
        self.end_visit()?;
        self.lanes.iter().try_for_each(Lane::leave)?;
        files::remove(&self.run.store.path_of::<Busy>())?;
        outcome
    }

    /// What comes next by the documents as they lie now, unless they may not be written.
    pub(super) fn due(&self) -> Flow<Next> {
        self.read_documents_again()?;
        match self.next()? {
            Next::Refused(reason) => Err(Halt::Refused(reason)),
            next => Ok(next),
        }
    }

    async fn advance(&self) -> Flow {
        loop {
            if self.stop.is_cancelled() {
                return Err(Halt::Stopped);
            }
            let next = self.due()?;
            fail_points::enter(|| match &next {
                Next::Step(step) => step.id.clone(),
                Next::Turns(turns) => turns[0].id.clone(),
                Next::Chore(id, _) => id.clone(),
                _ => "the end".to_owned(),
            });
            // A run whose plugin is broken pays for no turn.
            self.guard()?;
            if self.set_up_once().await? || self.log_notes().await? || self.take_request().await? {
                continue;
            }
            let (works_on_code, only_reads) = match &next {
                Next::Turns(turns) => (
                    turns.iter().all(|turn| turn.merges.is_none()),
                    turns.iter().all(|turn| turn.access == Access::Read),
                ),
                Next::Chore(_, chore) => (*chore == Chore::Checks, false),
                _ => (false, false),
            };
            if matches!(next, Next::Turns(_) | Next::Chore(..)) && self.clear_worktrees(!only_reads).await? {
                continue;
            }
            if works_on_code && !self.has_looked_for_merge.replace(true) && self.order_landed_bases()? {
                continue;
            }
            match next {
                Next::Step(step) => {
                    if self.may_pass(&step).await? {
                        self.keep_documents(&step, None).await?;
                    }
                }
                Next::Turns(turns) => self.take_turns(&turns).await?,
                Next::Chore(id, Chore::Checks) => {
                    self.clear_the_way(Access::Run)?;
                    self.run_checks(&id).await?;
                    self.end_visit()?;
                }
                Next::Chore(id, Chore::Release { message, title, body }) => {
                    self.clear_the_way(Access::Run)?;
                    self.release(&id, &message, (&title, &body)).await?;
                }
                Next::Chore(id, Chore::Ci(pull_requests)) => self.watch_ci(&id, &pull_requests).await?,
                Next::Wait(question, reason) => return Err(Halt::Waiting(question.into(), reason)),
                Next::Blocked(question, reason) => {
                    return Err(Halt::Blocked(question.map_or(Needs::Resume, Needs::from), reason));
                }
                Next::Refused(reason) => return Err(Halt::Refused(reason)),
                Next::Idle(reason) => return Err(Halt::Idle(reason)),
                Next::Done => return Ok(()),
            }
        }
    }

    async fn take_turns(&self, turns: &[Turn]) -> Flow {
        let turns = &self.with_extras(turns)?;
        let widest = turns.iter().map(|turn| turn.access).max().unwrap_or(Access::Read);
        self.clear_the_way(widest)?;
        let outcome = self.run_batch(turns).await;
        self.end_visit()?;
        if outcome.as_ref().is_err_and(Halt::lets_others_publish) {
            self.due()?;
            self.log_notes().await?;
        }
        outcome
    }

    fn clear_the_way(&self, access: Access) -> Flow {
        self.may_start()?;
        self.run.store.keep_reserve()?;
        self.expose(access != Access::Read)?;
        if self.first().checkout.borrowed { self.begin_visit(access) } else { Ok(()) }
    }

    /// Says whether there were any.
    async fn log_notes(&self) -> Flow<bool> {
        let Some(Notes(notes)) = self.run.store.get()? else { return Ok(false) };
        let step = self.run.protocol().noted(&self.documents.borrow(), &self.facts()?, &notes);
        self.keep_documents(&step, Some(&self.run.store.path_of::<Notes>())).await.map(|()| true)
    }

    /// Keeps the oldest request of a person, and says whether there was one.
    async fn take_request(&self) -> Flow<bool> {
        let Some(path) = self.run.store.requests().into_iter().next() else { return Ok(false) };
        match files::read_json(&path)? {
            Some(Queued::Request(request)) => self.answer(&request, &path).await?,
            Some(Queued::Order(order)) => self.obey(&order, &path).await?,
            None => {}
        }
        Ok(true)
    }

    /// Keeps a request as the protocol records it, and uses up the file that it came from.
    pub(super) async fn answer(&self, request: &Request, path: &Path) -> Flow {
        if let Request::Answers { questions, text } = request {
            self.close_questions(questions, text)?;
        }
        let answer = self.run.protocol().answer(&self.documents.borrow(), &self.facts()?, request);
        match answer {
            Ok(step) => self.keep_documents(&step, Some(path)).await,
            Err(cause) => Ok(self.drop_request(path, &cause)?),
        }
    }

    /// It applied when it was made. The person's words are kept, and the log says where.
    pub(super) fn drop_request(&self, path: &Path, cause: &str) -> crate::Result<()> {
        let (kept, impact) =
            (path.with_extension("refused"), format!("It no longer applied when its turn came: {cause}"));
        let target = self.stored_name(&kept).display().to_string();
        self.run.store.note("request-dropped", &target, impact, "Log a request that came too late")?;
        std::fs::rename(path, &kept).map_err(crate::Problem::at(path))
    }
}
