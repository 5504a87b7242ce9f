//! One attempt at a turn: brief the agent, run it, and judge what it left.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tripdeck_agents::{Driver, Ending, Observer, Outcome, run_agent};
use tripdeck_git::{CommitId, TreeId};
use tripdeck_protocol::text::excerpt;
use tripdeck_protocol::{Access, Submission};

use super::call_gate::{self, CallGate};
use super::input::Briefing;
use super::outbox::{Outbox, Usage};
use super::permissions::Permissions;
use super::questions::{self, SCREENSHOTS};
use super::task::{Task, the_role};
use super::tools::Tools;
use super::{scenarios, stand_in, unfinished};
use crate::config::Agent;
use crate::exec::sandbox::{Program, Use};
use crate::exec::{AttemptLog, Executor, Flow, Halt, LAST_LINES};
use crate::landing;
use crate::run::Needs;
use crate::run::store::Accepted;
use crate::storage::{Storage, user_edits};
use crate::sys::files::{self, Durability};
use crate::sys::{Action, Result, Suggestion, fail_points, threads};
use crate::worktree::{
    Author, Edit, IgnoredFiles, Inspection, Owner, WorkdirCheckout, submodules, users_checkout,
};

/// Clients report a turn's cost just before it ends, and a turn that is paid for should not be thrown away.
const LAST_MOMENTS: Duration = Duration::from_secs(3);

pub(super) enum Verdict {
    Accepted(Box<Accepted>),
    /// The agent finished, but its work breaks rules. Code that it may change stays for the next attempt.
    Rejected(Vec<String>, Submission),
    /// The agent crashed or hung. The next attempt starts from a clean folder.
    Failed(String),
    /// Its provider would not serve it, with its words and the limit's end if that is known.
    Limited(String, Option<i64>),
    /// It has put questions to the user, in place of its outputs.
    Asked,
    /// The user has cancelled it, to have it repeated.
    Withdrawn,
}

pub(super) struct Attempt<'a> {
    pub task: &'a Task<'a>,
    pub agent: &'a Agent,
    pub number: u32,
    pub feedback: &'a [String],
    /// What the last attempt handed in, if that was sent back.
    pub rejected: &'a Submission,
    /// How many notes for a repeat of this turn there were when it began.
    pub known_notes: usize,
    pub log: &'a Arc<AttemptLog>,
}

/// All that is made before the agent starts.
struct Prepared {
    outbox: Outbox,
    prompt: String,
    program: Program,
    driver: Driver,
    permissions: Arc<Permissions>,
    merge: Option<Merge>,
    ignored: Option<IgnoredFiles>,
}

/// A merge that a turn is to finish, as Tripdeck has laid it into the worktree.
struct Merge {
    tree: TreeId,
    conflicts: Vec<String>,
}

impl Attempt<'_> {
    pub fn run(&self) -> Flow<Verdict> {
        let worktrees = self.storage().worktrees;
        let lock = worktrees.lock();
        let prepared = self.prepare()?;
        drop(lock);

        let ran = self.run_agent(&prepared);
        let ended = Instant::now();

        let lock = worktrees.lock();
        let submodule_edits = self.undo_submodule_edits()?;
        let verdict = self.judge(&prepared, ran?, ended, &submodule_edits)?;
        drop(lock);

        let Verdict::Accepted(accepted) = &verdict else { return Ok(verdict) };
        if let Some(finding) = scenarios::verify(self.task, &accepted.work, self.log)? {
            return Ok(Verdict::Rejected(vec![finding], accepted.work.clone()));
        }
        self.record(accepted, &prepared.outbox)?;
        Ok(verdict)
    }

    fn storage(&self) -> &Storage<'_> {
        self.task.turns.storage
    }

    fn executor(&self) -> &Executor {
        self.task.turns.storage.executor
    }

    /// The checkout that it may change.
    fn written(&self) -> Option<&WorkdirCheckout<'_>> {
        if self.task.turn.access.keeps_changes() { self.task.workdir.checkouts.first() } else { None }
    }

    fn prepare(&self) -> Flow<Prepared> {
        let Task { turns, turn, workdir, .. } = *self.task;
        let outbox = Outbox::open(&workdir.folder, turn)?;
        let merge = self.begin_merge()?;
        let ignored = self.written().map(IgnoredFiles::of).transpose()?;

        let briefing =
            Briefing::write(self.task, &outbox, self.number, self.feedback, self.rejected, self.agent)?;
        let prompt = turns.prompts.for_turn(self.task, &briefing)?;
        self.log.attach("prompt.md", &prompt)?;
        let turn_file =
            self.log.attach("turn", &serde_json::to_string_pretty(&briefing).unwrap_or_default())?;

        let lane = &self.storage().worktrees.main_of(turn).lane;
        let Tools { wishes, allowed_servers } =
            Tools::of(lane, &turn.role, self.agent, &workdir.folder, turn.commands)?;
        let usage = if turn.access == Access::Read { Use::Read } else { Use::Write };
        let mut program =
            workdir.for_agent(self.executor(), self.agent.command()?, (self.agent, &wishes), usage)?;
        program.sandbox.writable([&outbox.path]);
        program.sandbox.readable([&turn_file]);
        program.set("TRIPDECK_TURN", turn_file);
        program.cancel = program.cancel.child_token();

        let gate = CallGate::new(turns.plugins, lane, turn, program.cancel.clone())?;
        let permissions = Arc::new(Permissions::new(self.task, self.agent, &program, allowed_servers, gate));
        if turn.access != Access::Read {
            workdir.worktrees().try_for_each(submodules::watch)?;
        }
        Ok(Prepared {
            outbox,
            prompt,
            program,
            driver: self.agent.driver(wishes),
            permissions,
            merge,
            ignored,
        })
    }

    fn begin_merge(&self) -> Flow<Option<Merge>> {
        let Some(commit) = &self.task.turn.merges else { return Ok(None) };
        let worktree = self.storage().worktrees.main_of(self.task.turn);
        let checkout = WorkdirCheckout::of(worktree);
        let trial = landing::on_base(&worktree.lane, &CommitId::new(commit))?;
        let Edit { from, to } = checkout.snapshot()?;
        let tree = worktree.lane.with_documents_of(&trial.tree, &from)?;
        // After a rejection it is there already, with the agent's work on it.
        if from == to {
            worktree.check_out(&from, &tree)?;
            submodules::update(&checkout)?;
        }
        Ok(Some(Merge { tree, conflicts: trial.conflicts }))
    }

    fn run_agent(&self, prepared: &Prepared) -> Flow<Outcome> {
        let turn = self.task.turn;
        let launch = prepared.program.launch();
        let cancel = launch.cancel.clone();
        let mut overspent: Option<(Instant, Halt)> = None;
        let (sender, notes) = tokio::sync::mpsc::unbounded_channel();
        let mut known = HashSet::new();
        let watch = || {
            for note in self.storage().run.store.queue().new_notes(&mut known) {
                // Nobody listens where the client cannot be steered.
                let _ = sender.send(note);
            }
            if overspent.is_none() {
                overspent = self.overspending(&prepared.outbox).map(|halt| (Instant::now(), halt));
            }
            if self.is_withdrawn()
                || overspent.as_ref().is_some_and(|(since, _)| since.elapsed() > LAST_MOMENTS)
            {
                cancel.cancel();
            }
        };
        let running = run_agent(
            &prepared.driver,
            launch,
            &prepared.prompt,
            notes,
            prepared.permissions.clone(),
            self.log.clone(),
        );
        let outcome = threads::watched(watch, || threads::block_on(running))?;

        self.task.turns.hooks.beat();
        self.storage().run.store.reserve().free_if_needed();
        if let Some((since, halt)) = overspent
            && since.elapsed() > LAST_MOMENTS
            && outcome.ending == Ending::Cancelled
            && !self.executor().signals.is_stopped()
        {
            self.log.tokens(outcome.tokens);
            let reason = format!("\"{}\" was cancelled, and its work is saved. {}", turn.title, halt.reason);
            return Err(Halt { reason, ..halt });
        }
        fail_points::reach("ran", Path::new(&turn.id));
        Ok(outcome)
    }

    /// Says so if it has reported a cost, and the budget is used up.
    fn overspending(&self, outbox: &Outbox) -> Option<Halt> {
        self.storage().run.config.limits.budget_usd?;
        if let Some(usd) = outbox.usage().cost_usd
            && self.log.cost_usd() != Some(usd)
        {
            self.log.cost(usd);
        }
        self.log.cost_usd()?;
        self.executor().budget.overspent()
    }

    fn is_withdrawn(&self) -> bool {
        self.storage().run.store.redo_notes(&self.task.turn.id).count() > self.known_notes
    }

    fn undo_submodule_edits(&self) -> Result<Vec<String>> {
        let access = self.task.turn.access;
        let mut edits = Vec::new();
        if access != Access::Read {
            for worktree in self.task.workdir.worktrees() {
                edits.extend(submodules::undo_edits(worktree, access.keeps_changes(), Some(self.log))?);
            }
        }
        Ok(edits)
    }

    fn judge(
        &self,
        prepared: &Prepared,
        mut outcome: Outcome,
        ended: Instant,
        submodule_edits: &[String],
    ) -> Flow<Verdict> {
        let Task { turn, workdir, .. } = *self.task;
        let store = &self.storage().run.store;
        let (mut work, mut findings) = prepared.outbox.collect(turn);
        work.files.values_mut().for_each(|text| *text = self.executor().masks.documents.mask(text));
        self.take_usage(&prepared.outbox, &mut outcome)?;
        if let (Some(checkout), Some(before), Ending::Finished) =
            (self.written(), &prepared.ignored, &outcome.ending)
        {
            before.account_for_turn(&turn.id, checkout)?;
        }
        let Inspection { changed, edit, undone, violations } = self.inspect(ended)?;

        let is_stopped = self.executor().signals.is_stopped();
        if !is_stopped && let Some(interruption) = prepared.permissions.interruption() {
            let lane = &self.storage().worktrees.main_of(turn).lane;
            return Err(call_gate::interrupt(lane, turn, edit.as_ref(), interruption)?);
        }
        let is_withdrawn = !is_stopped && self.is_withdrawn();
        if is_withdrawn || outcome.ending != Ending::Finished {
            self.task.clear_workdir(Some(self.log))?;
            self.log.leaves_no_work();
            return if is_withdrawn {
                Ok(Verdict::Withdrawn)
            } else {
                self.without_work(prepared, outcome.ending)
            };
        }
        work.changed = changed;
        work.undone = undone;
        if questions::take(self.task, &work)? {
            if let Some(edit) = &edit {
                unfinished::keep(&self.storage().worktrees.main_of(turn).lane, turn, Some(edit))?;
            }
            self.task.clear_workdir(Some(self.log))?;
            return Ok(Verdict::Asked);
        }

        for violation in &outcome.violations {
            store.note(
                "call-forbidden",
                &turn.id,
                format!("The attempt was rejected: {violation}"),
                "Log a forbidden tool call",
            )?;
        }
        findings.extend(outcome.violations);
        findings.extend(violations);
        findings.extend(self.refuse_submodule_edits(submodule_edits)?);
        let conflicts = prepared.merge.iter().flat_map(|merge| &merge.conflicts);
        let unresolved = conflicts.filter(|path| has_conflict_markers(&workdir.folder.join(path)));
        findings.extend(unresolved.map(|path| format!("{path} still has conflict markers.")));
        findings.extend(match prepared.merge.as_ref().zip(edit.as_ref()) {
            Some((merge, edit)) => self.validate_beyond_merge(&work, merge, edit)?,
            None => self.validate(&mut work, edit.as_ref())?,
        });
        if let Some(edit) = &edit {
            findings.extend(scenarios::undo_edits(self.task, &work.changed, edit, self.log)?);
        }

        // An agent that has given up leaves an output missing. Any other fault is its own to fix, while it has attempts.
        let has_given_up =
            turn.outputs.iter().any(|it| it.required && !prepared.outbox.path.join(&it.file).exists());
        let is_last = self.number >= self.storage().run.config.limits.attempts;
        self.account_for_refusals(prepared, !findings.is_empty() && (has_given_up || is_last))?;
        if !findings.is_empty() {
            return Ok(Verdict::Rejected(findings, work));
        }
        let trees: Option<(TreeId, TreeId)> = edit.map(|edit| (edit.from, edit.to));
        Ok(Verdict::Accepted(Box::new(Accepted { turn: turn.clone(), work, trees })))
    }

    fn take_usage(&self, outbox: &Outbox, outcome: &mut Outcome) -> Result<()> {
        let Usage { cost_usd, tokens, limit } = outbox.usage();
        if let Some(usd) = cost_usd {
            self.log.cost(usd);
        }
        self.log.tokens(outcome.tokens.or(tokens));
        if let Some(resets_at) = limit
            && outcome.ending != Ending::Cancelled
        {
            outcome.ending = Ending::Limited(self.log.last_words(1), resets_at);
        }
        if self.log.cost_usd().is_some() { self.executor().report_running() } else { Ok(()) }
    }

    /// In a shared folder nobody is known to be at fault, so nobody is sent back.
    fn inspect(&self, ended: Instant) -> Flow<Inspection> {
        let Task { turn, workdir, company, .. } = *self.task;
        // No sandboxed reader can have written here.
        if turn.access == Access::Read
            && self.storage().run.config.sandbox.is_enabled()
            && !workdir.is_worktree()
        {
            return Ok(Inspection::default());
        }
        if workdir.is_worktree() && workdir.worktrees().all(|worktree| worktree.owner() == Owner::User) {
            // Readers that end together need one look between them.
            if !workdir.worktrees().all(|worktree| worktree.checkout.was_scanned_since(ended)) {
                user_edits::save_all(self.storage())?;
            }
            return Ok(Inspection::default());
        }
        let name = if company.shares_folder {
            "The turns that shared the worktree".to_owned()
        } else {
            the_role(turn)
        };
        let mut inspection = self.storage().inspect(
            workdir,
            turn.access,
            Author { id: &turn.id, name: &name, log: Some(self.log) },
        )?;
        if company.shares_folder {
            inspection.violations.clear();
        }
        Ok(inspection)
    }

    /// Logs what the sandbox has refused. If the turn has failed after that, the run waits for the user.
    fn account_for_refusals(&self, prepared: &Prepared, has_failed: bool) -> Flow {
        let turn = self.task.turn;
        let refusals = &self.executor().launcher.refusals;
        let said = has_failed.then(|| self.log.last_words(LAST_LINES));
        let lacks = refusals.of(&prepared.program, said.as_deref(), &**self.log)?;
        let Some(said) = said else { return Ok(()) };
        refusals.ask(
            &lacks,
            &format!("\"{}\" failed, which does not count as an attempt", turn.title),
            &said,
            Some(&turn.id),
        )
    }

    fn without_work(&self, prepared: &Prepared, ending: Ending) -> Flow<Verdict> {
        self.account_for_refusals(prepared, !matches!(ending, Ending::Limited(..) | Ending::Cancelled))?;
        match ending {
            Ending::Limited(words, resets_at) => Ok(Verdict::Limited(words, resets_at)),
            Ending::Unavailable(how) => Err(Halt::blocked(format!(
                "{}'s agent `{}` {how}\n{}Resume when that is fixed.",
                the_role(self.task.turn),
                self.agent.name,
                last_words(self.log)
            ))
            .suggest(Suggestion::act(Action::Adjust, self.storage().run.name()))),
            ending => Ok(Verdict::Failed(self.executor().launcher.failure(ending)?.unwrap_or_default())),
        }
    }

    fn refuse_submodule_edits(&self, edits: &[String]) -> Flow<Vec<String>> {
        if self.storage().run.record.in_place
            && let Some(edit) = edits.first()
        {
            let reason = format!(
                "`{}` was rejected: {edit} This is your own checkout, so nothing was undone or committed.\n\
                 Commit that in the submodule or undo it, then resume.",
                self.task.turn.id
            );
            return Err(Halt::waiting(Needs::Resume, reason));
        }
        let feedback = |edit| {
            format!("{edit} It was undone. Do without it, or say in your report what the submodule needs.")
        };
        Ok(edits.iter().map(feedback).collect())
    }

    /// The protocol's rules. Changes outside the turn's paths are undone, where that is allowed.
    fn validate(&self, work: &mut Submission, edit: Option<&Edit>) -> Flow<Vec<String>> {
        let turn = self.task.turn;
        let protocol = self.storage().run.protocol();
        let name = the_role(turn);
        let author = Author { id: &turn.id, name: &name, log: Some(self.log) };
        let edited = self.task.workdir.checkouts.first().zip(edit);
        if let Some((checkout, edit)) = edited
            && checkout.git.is_users
        {
            let strays = protocol.strays(turn, work);
            users_checkout::spare_leftovers(checkout, edit, &mut work.changed, &strays, author)?;
        }

        let mut findings = self
            .storage()
            .ask(|protocol, documents, facts| protocol.validate(documents, facts, turn, work))?;
        if findings.is_empty() {
            findings = self.task.turns.hooks.faults(turn, work)?;
        }
        let strays = protocol.strays(turn, work);
        if let Some((checkout, edit)) = edited
            && !strays.is_empty()
        {
            findings.push(if checkout.git.is_users {
                users_checkout::refuse_strays(checkout, edit, &strays, author, self.number == 1)?
            } else {
                checkout.undo_paths(edit, &strays, author)?
            });
        }
        Ok(findings)
    }

    /// What a merge brings in, and its conflicts, are no change of the role's own.
    fn validate_beyond_merge(&self, work: &Submission, merge: &Merge, edit: &Edit) -> Flow<Vec<String>> {
        let objects = &self.storage().worktrees.main_of(self.task.turn).objects;
        let mut changed = objects.changed_paths(&merge.tree, &edit.to)?;
        changed.retain(|path| !merge.conflicts.contains(path));
        let own = Edit { from: merge.tree.clone(), to: edit.to.clone() };
        self.validate(&mut Submission { changed, ..work.clone() }, Some(&own))
    }

    /// Once this has returned, the turn is never paid for again.
    fn record(&self, accepted: &Accepted, outbox: &Outbox) -> Result<()> {
        let turn = &accepted.turn;
        let store = &self.storage().run.store;
        let records = store.accepted();
        records.forget(&turn.id)?;
        if let Some((from, to)) = &accepted.trees {
            let git = &self.storage().worktrees.main_of(turn).lane.git;
            files::write_with(&records.patch(&turn.id), Durability::Cached, |file| {
                Ok(git.diff(from, to).write_patch(file)?)
            })?;
        }
        outbox.copy_attachments(turn, &accepted.work, &records.attachments(&turn.id))?;
        if turn.outputs.iter().any(|output| output.kind == SCREENSHOTS) {
            files::remove(&store.screenshots().join(&turn.id))?;
            files::mirror(&records.attachments(&turn.id), &store.screenshots().join(&turn.id), true)?;
        }
        stand_in::record(self.storage().run, turn, self.agent)?;
        files::write_json(&records.record(&turn.id), accepted, Durability::OnDisk)
    }
}

pub(super) fn last_words(log: &AttemptLog) -> String {
    let words: String =
        log.last_words(12).lines().map(|line| format!("  {}\n", excerpt(line, 300))).collect();
    if words.is_empty() {
        return "There was no output.\n".to_owned();
    }
    format!("Last output:\n{words}")
}

/// Only the start of each line is read, so that no file is in memory.
fn has_conflict_markers(path: &Path) -> bool {
    let Ok(file) = std::fs::File::open(path) else { return false };
    let mut reader = BufReader::new(file);
    let mut start = Vec::new();
    while reader.by_ref().take(8).read_until(b'\n', &mut start).is_ok_and(|count| count > 0) {
        if start == b"<<<<<<< " || start == b">>>>>>> " {
            return true;
        }
        if !start.ends_with(b"\n") && reader.skip_until(b'\n').is_err() {
            break;
        }
        start.clear();
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conflict_marker_counts_only_at_the_start_of_a_line() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        for (text, expected) in [
            ("a\n\n<<<<<<< ours\nb\n", true),
            ("a rather long line\r\n>>>>>>> theirs", true),
            ("12345678<<<<<<< in the middle\n", false),
            ("<<<<<<<\n=======\n", false),
            ("", false),
        ] {
            std::fs::write(&path, text).unwrap();
            assert_eq!(has_conflict_markers(&path), expected, "{text:?}");
        }
    }
}
