//! Role policies: they are asked about tool calls, about what a turn changed, and at each gate.
//!
//! A turn is on record before any plugin sees it, so a question or a failing plugin costs no attempt.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use tokio_util::sync::CancellationToken;
use tripdeck_agents::{Action, ToolCall};
use tripdeck_protocol::text::{capitalize, excerpt, listed_briefly};
use tripdeck_protocol::{Request, Step, Turn};

use super::desk::{Desk, Spot};
use super::findings::Look;
use super::inspection::Author;
use super::{Flow, Halt, Runner};
use crate::files::{self, Durability};
use crate::plugins::{Guard, Ruling, Scene, Span};
use crate::rulings::{Hearing, Objection};
use crate::store::{Accepted, AttemptLog, Rulings};
use crate::{Needs, PluginFinding, Problem, Result, Severity};

/// Why a plugin ended a turn.
pub(super) enum Interruption {
    Question(Hearing),
    Failure(Problem),
}

/// Asks the policies about one turn's tool calls.
pub(super) struct CallJudge {
    guard: Guard,
    scene: Scene,
    answers: BTreeMap<String, Option<String>>,
    cancel: CancellationToken,
    interruption: Mutex<Option<Interruption>>,
}

impl CallJudge {
    pub fn interruption(&self) -> Option<Interruption> {
        self.interruption.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// A waiting run has no process, so a question ends the turn, which starts again with the answer.
    fn end_turn(&self, why: Interruption) -> std::result::Result<(), String> {
        self.interruption.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(why);
        self.cancel.cancel();
        Err("The person is asked about this first. Your turn ends here, and starts again with their answer."
            .to_owned())
    }

    pub fn judge(&self, call: &ToolCall) -> std::result::Result<(), String> {
        let rulings = match self.guard.tool_call(&self.scene, call) {
            Ok(rulings) => rulings,
            Err(problem) => return self.end_turn(Interruption::Failure(problem)),
        };
        let paths: Vec<String> = call.paths.iter().map(|path| path.display().to_string()).collect();
        let what = match &call.action {
            Action::Run(line) => format!("command `{line}`"),
            Action::Write => format!("write to {}", paths.join(", ")),
            _ => format!("call on {}", paths.join(", ")),
        };
        let subject = format!(
            "The {}'s {}",
            capitalize(self.scene.role.as_deref().unwrap_or("agent")),
            excerpt(&what, 400)
        );
        let mut hearing = Hearing::default();
        hearing.hear(&self.answers, &subject, rulings, |_| what.clone());
        match hearing.denials.first() {
            Some(denial) => Err(denial.to_string()),
            None if hearing.questions.is_empty() => Ok(()),
            None => self.end_turn(Interruption::Question(hearing)),
        }
    }
}

impl Runner {
    pub(super) fn guard(&self) -> Flow<&Guard> {
        match self.guard.get() {
            Some(guard) => Ok(guard),
            None => Ok(self.run.guard().map(|guard| self.guard.get_or_init(|| guard))?),
        }
    }

    pub(super) fn scene(&self, turn: &Turn) -> Scene {
        Scene {
            role: Some(turn.role.clone()),
            task: Some(turn.task.clone()),
            iteration: turn.iteration,
            ..self.lane_of(turn).run.scene()
        }
    }

    pub(super) fn call_judge(&self, turn: &Turn, cancel: &CancellationToken) -> Flow<CallJudge> {
        Ok(CallJudge {
            guard: self.guard()?.clone(),
            scene: self.scene(turn),
            answers: self.run.store.get_or_default::<Rulings>()?.answers,
            cancel: cancel.clone(),
            interruption: Mutex::default(),
        })
    }

    fn carried_path(&self, turn: &Turn) -> std::path::PathBuf {
        self.run.store.accepted_path(&turn.id).with_extension("carried")
    }

    /// Keeps what the turn has written so far for its next start.
    pub(super) fn interrupt(
        &self,
        turn: &Turn,
        trees: Option<&(String, String)>,
        why: Interruption,
    ) -> Result<Halt> {
        let patch = trees.map(|(start, now)| self.lane_of(turn).run.git.patch(start, now)).transpose()?;
        files::write(&self.carried_path(turn), &patch.unwrap_or_default(), Durability::OnDisk)?;
        match why {
            Interruption::Failure(problem) => Ok(problem.into()),
            Interruption::Question(hearing) => self.ask_person(hearing),
        }
    }

    /// Lays that work out again, and returns what the agent should know.
    pub(super) fn take_up_carried_work(&self, turn: &Turn, desk: &Desk) -> Result<Option<String>> {
        let patch = self.carried_path(turn);
        let Some(bytes) = files::read(&patch)? else { return Ok(None) };
        let spot = desk.spots.first().filter(|spot| !bytes.is_empty() && !spot.checkout.borrowed);
        let is_there = spot.is_none_or(|spot| spot.checkout.apply(&patch).is_ok());
        files::remove(&patch)?;
        Ok(Some(format!(
            "Your turn was ended at a call that had to wait for the person. Make it again in the very same words, \
             and you will get their answer. Your changes so far {}.",
            if is_there { "are in place" } else { "no longer apply, so make them again" }
        )))
    }

    fn ask_person(&self, hearing: Hearing) -> Result<Halt> {
        Ok(Halt::Waiting(Needs::Policy, self.run.ask_person(hearing)?))
    }

    /// Puts a validated turn before the plugins, and returns their objections as feedback.
    pub(super) fn judge(
        &self,
        accepted: &Accepted,
        tree: Option<&str>,
        log: Option<&AttemptLog>,
    ) -> Flow<Vec<String>> {
        if self.guard()?.is_empty() {
            return Ok(Vec::new());
        }
        let (turn, lane, scene) = (&accepted.turn, self.lane_of(&accepted.turn), self.scene(&accepted.turn));
        let (name, start, changed) =
            (format!("The {}", capitalize(&turn.role)), lane.start_tree()?, &accepted.work.changed);
        // The person's uncommitted edits are no part of it.
        let code =
            tree.map(|tree| lane.objects.with_paths_of(&lane.accepted(), changed, tree)).transpose()?;
        let mut span = lane.run.span_to(code.as_deref().unwrap_or(&lane.accepted()))?;
        let mut step = Span { from: lane.survey()?.tree, ..span.clone() };
        if let Some(commit) = &turn.merges {
            // Nor is what a merge brings in.
            let merged = lane.run.on_base(&lane.objects, commit)?.tree;
            (span.from, step.from) =
                (lane.run.code_tree(&lane.objects, commit)?, lane.run.code_tree(&lane.objects, &merged)?);
        }
        let (answers, mut hearing) =
            (self.run.store.get_or_default::<Rulings>()?.answers, Hearing::default());
        let mut feedback = self.validate_documents(accepted, &scene, &span)?;
        if tree.is_some() {
            // An answer about some paths is about those very contents.
            let contents = |ruling: &Ruling| {
                ruling.paths.iter().filter_map(|path| lane.objects.entry(&span.to, path)).collect()
            };
            hearing.hear(
                &answers,
                &format!("{name}'s change"),
                self.guard()?.changes(&scene, &step, &span)?,
                contents,
            );
            let look = Look { turn: &turn.id, role: &turn.role, lane };
            let found = self.validate_code(
                look,
                &scene,
                &span,
                hearing.denials.iter().flat_map(as_findings).collect(),
            )?;
            feedback.extend(Self::own_errors(&found, changed));
        }
        let denied = |path: &&String| {
            hearing.denials.iter().any(|denial| denial.paths.is_empty() || denial.paths.contains(path))
        };
        let denied: Vec<String> = changed.iter().filter(denied).cloned().collect();
        if let Some(proposal) = accepted.work.files.get(tripdeck_protocol::trip::ROLLBACK) {
            let rulings = self.guard()?.gate(&scene, "rollback", &span)?;
            hearing.hear(&answers, &format!("{name}'s proposal to roll back"), rulings, |_| proposal.clone());
        }
        feedback.extend(hearing.denials.iter().map(Objection::to_string));
        let is_held = tree.is_some() && !(feedback.is_empty() && hearing.questions.is_empty());
        self.run.store.update(|rulings: &mut Rulings| match code.filter(|_| is_held) {
            Some(code) => drop(rulings.held.insert(lane.run.repo().to_owned(), code)),
            None if turn.access.keeps_changes() => drop(rulings.held.remove(lane.run.repo())),
            None => {}
        })?;
        if let Some(tree) = tree.filter(|_| !denied.is_empty()) {
            let (spot, author) = (Spot::of(lane), Author { id: &turn.id, name: &name, log });
            if spot.checkout.borrowed {
                self.run.store.forget_accepted(&turn.id)?;
                let cause = format!("it changed {}. {}", listed_briefly(&denied), hearing.denials[0]);
                return Err(self.void(&spot, (&start, tree), author, cause.trim_end_matches('.'))?);
            }
            feedback.push(self.undo_paths(&spot, (&start, tree), &denied, author)?);
        }
        // The person is not troubled with work that goes back anyway.
        if feedback.is_empty() && !hearing.questions.is_empty() {
            return Err(self.ask_person(hearing)?);
        }
        Ok(feedback)
    }

    /// Whether a step may open its gate. If the person has refused that, their reason goes back as a request.
    pub(super) async fn may_pass(&self, step: &Step) -> Flow<bool> {
        let Some(gate) = step.gate.as_deref().filter(|_| !self.run.record.frozen.plugins.is_empty()) else {
            return Ok(true);
        };
        let hearing = self.run.hear_gate(self.guard()?, gate)?;
        let Some(denial) = hearing.denials.first() else {
            return if hearing.questions.is_empty() { Ok(true) } else { Err(self.ask_person(hearing)?) };
        };
        let Some((key, text)) = denial.refusal.clone() else {
            return Err(Halt::blocked(format!(
                "The gate `{gate}` stays shut. {denial}\nSend the work back, or change the plugin's settings and resume with --reload."
            )));
        };
        let request = if gate == "plan" {
            Request::Revise { text }
        } else {
            Request::Changes { text, comments: Vec::new() }
        };
        let facts =
            tripdeck_protocol::Facts { ask_plan: gate == "plan" || self.facts()?.ask_plan, ..self.facts()? };
        let sent_back = self.run.protocol().answer(&self.documents.borrow(), &facts, &request);
        self.keep_documents(
            &sent_back
                .map_err(|cause| Halt::blocked(format!("Your refusal cannot be passed on: {cause}.")))?,
            None,
        )
        .await?;
        self.run.store.update(|rulings: &mut Rulings| rulings.answers.remove(&key))?;
        Ok(false)
    }
}

/// A denial shows on each file that it is about.
fn as_findings(denial: &Objection) -> Vec<PluginFinding> {
    let finding = |file| PluginFinding {
        plugin: denial.plugin.clone(),
        severity: Severity::Error,
        file,
        line: None,
        message: denial.reason.clone(),
        fix: None,
    };
    if denial.paths.is_empty() {
        vec![finding(None)]
    } else {
        denial.paths.iter().cloned().map(Some).map(finding).collect()
    }
}
