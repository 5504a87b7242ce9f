//! Asks the role policies about a turn's tool calls.
//!
//! A waiting run has no process, so a question ends the turn, which starts again with the answer and with its work so far.

use std::sync::Mutex;

use tokio_util::sync::CancellationToken;
use tripdeck_agents::{Action, ToolCall};
use tripdeck_protocol::Turn;
use tripdeck_protocol::text::{capitalize, excerpt};

use super::unfinished;
use crate::exec::Halt;
use crate::plugins::{self, PluginGate, PluginSet, PolicyResult, Scene};
use crate::run::records::Answers;
use crate::run::{Lane, Needs};
use crate::sys::threads::lock;
use crate::sys::{Problem, Result};
use crate::worktree::Edit;

/// Why a plugin ended a turn.
pub(super) enum Interruption {
    Question(PolicyResult),
    Failure(Problem),
}

pub(super) struct CallGate {
    plugins: PluginSet,
    scene: Scene,
    answers: Answers,
    cancel: CancellationToken,
    interruption: Mutex<Option<Interruption>>,
}

impl CallGate {
    pub fn new(gate: &PluginGate, lane: &Lane, turn: &Turn, cancel: CancellationToken) -> Result<Self> {
        let scene = Scene::of_turn(lane, turn);
        Ok(Self {
            plugins: gate.plugins()?.clone(),
            scene,
            answers: gate.answers()?,
            cancel,
            interruption: Mutex::default(),
        })
    }

    pub fn interruption(&self) -> Option<Interruption> {
        lock(&self.interruption).take()
    }

    pub fn judge(&self, call: &ToolCall) -> std::result::Result<(), String> {
        let rulings = match self.plugins.tool_call(&self.scene, call) {
            Ok(rulings) => rulings,
            Err(problem) => return Err(self.end_turn(Interruption::Failure(problem))),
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
        let mut result = PolicyResult::default();
        result.add(&self.answers, &subject, rulings, |_| what.clone());
        match result.denials.first() {
            Some(denial) => Err(denial.to_string()),
            None if result.questions.is_empty() => Ok(()),
            None => Err(self.end_turn(Interruption::Question(result))),
        }
    }

    /// Returns what the agent is told.
    fn end_turn(&self, why: Interruption) -> String {
        lock(&self.interruption).get_or_insert(why);
        self.cancel.cancel();
        "The user is asked about this first. Your turn ends here, and starts again with their answer."
            .to_owned()
    }
}

/// Keeps what the turn has written so far for its next start.
pub(super) fn interrupt(lane: &Lane, turn: &Turn, edit: Option<&Edit>, why: Interruption) -> Result<Halt> {
    let store = &lane.run.store;
    unfinished::keep(lane, turn, edit)?;
    Ok(match why {
        Interruption::Failure(problem) => problem.into(),
        Interruption::Question(result) => Halt::waiting(Needs::Policy, plugins::ask_user(store, result)?),
    })
}
