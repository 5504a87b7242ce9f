//! One attempt at a turn: brief the agent, run it, and judge what it left.

use std::sync::Arc;

use tripdeck_agents::{Ending, Outcome, run_agent};
use tripdeck_protocol::text::capitalize;
use tripdeck_protocol::{Access, Submission, Turn, system};

use super::batch::Company;
use super::desk::{Desk, Spot};
use super::inspection::{Author, Inspection};
use super::outbox::{Outbox, Usage};
use super::policy::Policy;
use super::questions::SCREENSHOTS;
use super::unseen::Unseen;
use super::{Flow, Halt, Runner};
use crate::files::{self, Durability};
use crate::store::{Accepted, AttemptLog};
use crate::{Needs, fail_points};

pub(super) enum Verdict {
    Accepted(Box<Accepted>),
    /// The agent finished, but its work breaks rules. Code that it may change stays for the next attempt.
    Rejected(Vec<String>),
    /// The agent crashed or hung. The next attempt starts from a clean desk.
    Failed(String),
    /// Its provider would not serve it, with its words and the limit's end if that is known.
    Limited(String, Option<i64>),
    /// It has put questions to the person, in place of its outputs.
    Asked,
    /// The person has cancelled it, to have it repeated.
    Withdrawn,
}

impl Runner {
    pub(super) async fn attempt(
        &self,
        turn: &Turn,
        desk: &Desk<'_>,
        company: Company,
        (number, feedback): (u32, &[String]),
        log: &Arc<AttemptLog>,
    ) -> Flow<Verdict> {
        let outbox = Outbox::open(&desk.folder, turn)?;
        let conflicts = self.begin_merge(turn).await?;
        let written = if turn.access.keeps_changes() { desk.spots.first() } else { None };
        let unseen = written.map(Unseen::of).transpose()?;
        let watched =
            || desk.spots.iter().filter(|spot| turn.access != Access::Read && spot.scratch.is_none());
        watched().try_for_each(|spot| spot.lane.watch_submodules())?;
        let ran = self.run_agent(turn, desk, &outbox, (number, feedback), log).await;
        let mut in_submodules = Vec::new();
        for spot in watched() {
            in_submodules.extend(spot.lane.undo_submodule_edits(turn.access.keeps_changes(), Some(log))?);
        }
        let (mut outcome, policy) = ran?;
        let (mut work, mut findings) = outbox.collect(turn);
        work.files.values_mut().for_each(|text| *text = self.credentials.mask(text));
        self.take_usage(&outbox, &mut outcome, log)?;
        if let Some((spot, before)) = written.zip(unseen).filter(|_| outcome.ending == Ending::Finished) {
            self.account_for_unseen(turn, spot, &before)?;
        }
        let Inspection { changed, trees, undone, trespass } = self.look(turn, desk, company, log).await?;
        if let Some(interruption) = policy.interruption().filter(|_| !self.stop.is_cancelled()) {
            return Err(self.interrupt(turn, trees.as_ref(), interruption)?);
        }
        let aside = match outcome.ending {
            _ if self.is_withdrawn(log) && !self.stop.is_cancelled() => Some(Verdict::Withdrawn),
            Ending::Finished if self.take_questions(turn, &work)? => Some(Verdict::Asked),
            _ => None,
        };
        if let Some(verdict) = aside {
            return self.clear_desk(turn, desk, company, log).await.map(|()| verdict);
        }
        if outcome.ending != Ending::Finished {
            return self.failed(turn, desk, company, outcome.ending, log).await;
        }
        for violation in &outcome.violations {
            let impact = format!("The attempt was rejected: {violation}");
            self.run.store.note("call-forbidden", &turn.id, impact, "Log a forbidden tool call")?;
        }
        findings.extend(outcome.violations.into_iter().chain(trespass));
        if let Some(edit) = in_submodules.first().filter(|_| self.run.record.in_place) {
            let reason = format!(
                "`{}` is void: {edit} This is your own checkout, so nothing was undone or committed.\n\
                 Commit that in the submodule or take it back, then resume.",
                turn.id
            );
            return Err(Halt::Waiting(Needs::Resume, reason));
        }
        findings.extend(in_submodules.iter().map(|edit| {
            format!("{edit} It was undone. Do without it, or say in your report what the submodule needs.")
        }));
        let unresolved = conflicts.iter().filter(|path| has_conflict_markers(&desk.folder.join(path)));
        findings.extend(unresolved.map(|path| format!("{path} still has conflict markers.")));
        (work.changed, work.undone) = (changed, undone);
        let name = format!("The {}", capitalize(&turn.role));
        let (author, changes) =
            (Author { id: &turn.id, name: &name, log: Some(log) }, desk.spots.first().zip(trees.as_ref()));
        if let Some((spot, (start, now))) = changes.filter(|(spot, _)| spot.checkout.borrowed) {
            self.spare_litter(spot, (start, now), turn, &mut work, author)?;
        }
        findings.extend(self.run.protocol().validate(&self.documents.borrow(), &self.facts()?, turn, &work));
        let strays = self.run.protocol().strays(turn, &work);
        if let Some((spot, (start, now))) = changes.filter(|_| !strays.is_empty()) {
            findings.push(match spot.checkout.borrowed {
                true => self.disown(spot, (start, now), &strays, author, number == 1)?,
                false => self.undo_paths(spot, (start, now), &strays, author)?,
            });
        }
        if findings.is_empty() {
            findings.extend(self.verify_evidence(turn, desk, company, &work, log).await?);
        }
        if !findings.is_empty() {
            return Ok(Verdict::Rejected(findings));
        }
        let accepted = Accepted { turn: turn.clone(), work, trees };
        self.record(&accepted, &outbox)?;
        Ok(Verdict::Accepted(Box::new(accepted)))
    }

    fn is_withdrawn(&self, log: &AttemptLog) -> bool {
        let attempt = log.attempt();
        self.run.store.withdrawal(&attempt.turn, attempt.number).exists()
    }

    /// A shared folder is left to the turns that are still in it.
    async fn clear_desk(&self, turn: &Turn, desk: &Desk<'_>, company: Company, log: &AttemptLog) -> Flow {
        if !company.shares_folder {
            let _access = self.worktree_access.lock().await;
            self.shelve(desk, &turn.id, Some(log))?;
        }
        Ok(())
    }

    fn take_usage(&self, outbox: &Outbox, outcome: &mut Outcome, log: &AttemptLog) -> crate::Result<()> {
        let Usage { cost_usd, tokens, limit } = outbox.usage();
        cost_usd.inspect(|usd| tripdeck_agents::Observer::cost(log, *usd));
        log.tokens(outcome.tokens.or(tokens));
        if let Some(resets_at) = limit.filter(|_| outcome.ending != Ending::Cancelled) {
            outcome.ending = Ending::Limited(log.last_words(1), resets_at);
        }
        log.cost_usd().map_or(Ok(()), |_| self.report(None))
    }

    /// Once this has returned, the turn is never paid for again.
    fn record(&self, accepted: &Accepted, outbox: &Outbox) -> crate::Result<()> {
        let (store, turn) = (&self.run.store, &accepted.turn);
        store.forget_accepted(&turn.id)?;
        let record = store.accepted_path(&turn.id);
        if let Some((start, tree)) = &accepted.trees {
            let patch = self.lane_of(turn).run.git.patch(start, tree)?;
            files::write(&record.with_extension("patch"), &patch, Durability::Cached)?;
        }
        outbox.copy_attachments(turn, &accepted.work, &store.attachments(&turn.id))?;
        if turn.outputs.iter().any(|output| output.kind == SCREENSHOTS) {
            files::remove(&store.screenshots().join(&turn.id))?;
            files::mirror(&store.attachments(&turn.id), &store.screenshots().join(&turn.id), true)?;
        }
        files::write_json(&record, accepted, Durability::OnDisk)
    }

    /// Lays the merge that a turn is to finish into the worktree, and returns the paths that conflict.
    async fn begin_merge(&self, turn: &Turn) -> Flow<Vec<String>> {
        let (Some(commit), lane) = (&turn.merges, self.lane_of(turn)) else { return Ok(Vec::new()) };
        let trial = lane.run.on_base(&lane.objects, commit)?;
        let (start, now) = self.snapshot(&Spot::of(lane))?;
        // After a rejection it is there already, with the agent's work on it.
        if start == now {
            lane.lay_in(&start, &lane.with_documents_of(&trial.tree, &start)?)?;
            self.update_submodules(&Spot::of(lane)).await?;
        }
        Ok(trial.conflicts)
    }

    async fn run_agent(
        &self,
        turn: &Turn,
        desk: &Desk<'_>,
        outbox: &Outbox,
        (number, feedback): (u32, &[String]),
        log: &Arc<AttemptLog>,
    ) -> Flow<(Outcome, Arc<Policy>)> {
        let agent = self.run.agent(&turn.role);
        let briefing = self.brief(turn, desk, outbox, (number, feedback), agent.model.clone())?;
        let prompt = self.prompt(turn, desk, &briefing)?;
        log.attach("prompt.md", &prompt)?;
        let turn_file = log.attach("turn", &serde_json::to_string_pretty(&briefing).unwrap_or_default())?;
        let memory = self.run.record.ticket.as_ref().map(|ticket| ticket.paths.memory.clone());
        let sandbox = self.read_only_sandbox(agent.writable(&self.run.host))?.writable(memory);
        let sandbox = if turn.access == Access::Read { sandbox } else { self.opened(sandbox, desk) };
        let sandbox = sandbox.writable([outbox.path.clone()]);
        let mut launch = self.launch(agent.command()?, &desk.folder, &sandbox);
        launch.env.extend(agent.env.iter().map(|(name, value)| (name.into(), Some(value.into()))));
        launch.env.push(("TRIPDECK_TURN".into(), Some(turn_file.into())));
        launch.cancel = self.stop.child_token();
        let policy =
            Arc::new(Policy::new(&self.run, turn, desk, sandbox, self.call_judge(turn, &launch.cancel)?));
        let (driver, cancel) = (agent.driver(), launch.cancel.clone());
        let mut running = std::pin::pin!(run_agent(&driver, launch, &prompt, policy.clone(), log.clone()));
        let withdrawal = async {
            while !self.is_withdrawn(log) {
                tokio::time::sleep(super::STOP_POLL).await;
            }
        };
        let outcome = tokio::select! {
            biased;
            outcome = &mut running => outcome,
            () = withdrawal => {
                cancel.cancel();
                running.await
            }
            reason = self.overspending(log, outbox) => {
                cancel.cancel();
                let outcome = running.await;
                if outcome.ending == Ending::Cancelled && !self.stop.is_cancelled() {
                    log.tokens(outcome.tokens);
                    return Err(Halt::blocked(format!("\"{}\" was cancelled, and its work is saved. {reason}", turn.title)));
                }
                outcome
            }
        };
        self.tenancy.iter().for_each(crate::loops::Tenancy::beat);
        self.run.store.draw_on_reserve();
        fail_points::reach("ran", std::path::Path::new(&turn.id));
        Ok((outcome, policy))
    }

    /// Inspects the desk. In a shared folder nobody is known to be at fault, so nobody is sent back.
    async fn look(
        &self,
        turn: &Turn,
        desk: &Desk<'_>,
        company: Company,
        log: &AttemptLog,
    ) -> Flow<Inspection> {
        // No sandboxed reader can have written here.
        if turn.access == Access::Read && self.run.config.sandbox.enabled && !desk.is_worktree() {
            return Ok(Inspection::default());
        }
        let _access = self.worktree_access.lock().await;
        if !self.exposed.get() && desk.is_worktree() {
            return self.keep_persons_edits().await.map(|()| Inspection::default());
        }
        let name = match company.shares_folder {
            true => "The turns that shared the worktree".to_owned(),
            false => format!("The {}", capitalize(&turn.role)),
        };
        let inspection =
            self.inspect(desk, turn.access, Author { id: &turn.id, name: &name, log: Some(log) })?;
        Ok(Inspection { trespass: inspection.trespass.filter(|_| !company.shares_folder), ..inspection })
    }

    async fn failed(
        &self,
        turn: &Turn,
        desk: &Desk<'_>,
        company: Company,
        ending: Ending,
        log: &AttemptLog,
    ) -> Flow<Verdict> {
        self.clear_desk(turn, desk, company, log).await?;
        if let Ending::Limited(words, resets_at) = ending {
            return Ok(Verdict::Limited(words, resets_at));
        }
        if let Ending::Unavailable(how) = ending {
            let (role, agent) = (capitalize(&turn.role), self.run.config.choice(&turn.role).agent);
            return Err(Halt::blocked(format!(
                "The {role}'s agent `{agent}` {how}\n{}Resume when that is mended.",
                Self::last_words(log)
            )));
        }
        Ok(Verdict::Failed(self.failure(ending)?.unwrap_or_default()))
    }

    /// Runs the command that a passing report names, and returns feedback unless it bears the report out.
    async fn verify_evidence(
        &self,
        turn: &Turn,
        desk: &Desk<'_>,
        company: Company,
        work: &Submission,
        log: &AttemptLog,
    ) -> Flow<Option<String>> {
        let Some(line) = self.run.protocol().evidence(turn, work) else { return Ok(None) };
        if let Some(how) =
            system::changes_system(&line).filter(|_| !self.run.record.frozen.system.system_changes_authorized)
        {
            return Ok(Some(format!("Your command `{line}` {how}. Name one that stays within the project.")));
        }
        // What the turn left behind is dropped by now, so this also shows that the command stands alone.
        log.note("Tripdeck runs the command that the report names.");
        let failure = self.run_shell(desk, &line, log).await?;
        let output = log.last_words(60);
        let trespass = self.look(turn, desk, company, log).await?.trespass;
        let failure = failure
            .map(|how| format!("You reported a pass, but when Tripdeck ran `{line}` it {how}:\n{output}"));
        Ok(failure.or(trespass))
    }
}

fn has_conflict_markers(path: &std::path::Path) -> bool {
    let text = files::lenient(&std::fs::read(path).unwrap_or_default());
    text.lines().any(|line| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> "))
}
