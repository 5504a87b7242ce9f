//! Asks all of a run's plugins at once. If one gives no answer, there is none.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tripdeck_agents::{Action, ToolCall};
use tripdeck_plugin_host::{self as wasm, Capability, Document};
use tripdeck_protocol::Turn;

use super::active::{Active, failure};
use super::actors::Acting;
use super::library::{Library, read_component};
use super::{Ruling, Sight, Span};
use crate::config::Pin;
use crate::run::Lane;
use crate::run::records::PluginFinding;
use crate::sys::{Host, Result};

/// The gate before each start of an agent.
pub const TURN_GATE: &str = "turn";

/// Where a call comes from.
#[derive(Clone, Default)]
pub struct Scene {
    pub run: String,
    pub protocol: String,
    pub role: Option<String>,
    pub task: Option<String>,
    pub repo: Option<String>,
    pub iteration: u32,
    pub sight: Sight,
}

impl Scene {
    pub fn of(lane: &Lane) -> Self {
        let run = &lane.run;
        Self {
            run: run.name().to_string(),
            protocol: run.protocol().name().to_owned(),
            repo: lane.id.repo(),
            sight: Sight { lane: Some(lane.clone()), ..Sight::default() },
            ..Self::default()
        }
    }

    pub fn of_turn(lane: &Lane, turn: &Turn) -> Self {
        Self {
            role: Some(turn.role.clone()),
            task: Some(turn.task.clone()),
            iteration: turn.iteration,
            ..Self::of(lane).by(Acting::Turn(turn.id.clone()))
        }
    }

    pub fn by(mut self, acting: Acting) -> Self {
        self.sight.acting = Some(acting);
        self
    }
}

#[derive(Clone, Default)]
pub struct PluginSet(Arc<[Active]>);

impl PluginSet {
    /// The plugins as a run keeps them in `dir`.
    pub fn load(host: &Host, pins: &[Pin], dir: &Path) -> Result<Self> {
        Self::from_folders(host, pins, |_| dir.to_owned())
    }

    /// The plugins as they are installed, for what is no run.
    pub fn installed(host: &Host, pins: &[Pin]) -> Result<Self> {
        Self::from_folders(host, pins, |pin| Library::of(host).folder(&pin.name))
    }

    fn from_folders(host: &Host, pins: &[Pin], folder: impl Fn(&Pin) -> PathBuf) -> Result<Self> {
        let load = |pin: &Pin| {
            let digest =
                pin.digest.as_ref().ok_or_else(|| failure(pin, "is switched on, but not installed"))?;
            let bytes = read_component(&folder(pin), digest)?;
            Active::of(host, pin, &bytes.ok_or_else(|| failure(pin, "has gone missing, or was altered"))?)
        };
        pins.iter().map(load).collect::<Result<_>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn validates(&self) -> bool {
        self.validators().next().is_some()
    }

    /// Whether any has to wait for the checks.
    pub fn sees_checks(&self) -> bool {
        self.0.iter().any(|active| active.has(Capability::CHECKS) || active.has(Capability::CHECK_FILES))
    }

    pub fn has_turn_gate(&self) -> bool {
        self.policies().any(Active::knows_turn_gate)
    }

    pub fn validator_names(&self) -> Vec<String> {
        self.validators().map(|active| active.name().to_owned()).collect()
    }

    pub fn policy_names(&self) -> Vec<String> {
        self.policies().map(|active| active.name().to_owned()).collect()
    }

    fn validators(&self) -> impl Iterator<Item = &Active> {
        self.0.iter().filter(|active| active.plugin.is_validator())
    }

    fn policies(&self) -> impl Iterator<Item = &Active> {
        self.0.iter().filter(|active| active.plugin.is_role_policy())
    }

    /// Each plugin's name, with what it adds to the prompt.
    pub fn instructions(&self, scene: &Scene) -> Result<Vec<(String, String)>> {
        let mut all = Vec::new();
        for active in self.policies() {
            let text = active.ask(scene, None, |plugin, call| plugin.instructions(call))?;
            all.extend(
                text.filter(|text| !text.trim().is_empty()).map(|text| (active.name().to_owned(), text)),
            );
        }
        Ok(all)
    }

    pub fn tool_call(&self, scene: &Scene, call: &ToolCall) -> Result<Vec<Ruling>> {
        let (action, command) = match &call.action {
            Action::Read => ("read", None),
            Action::Write => ("write", None),
            Action::Run(line) => ("run", Some(line.clone())),
            Action::SwitchMode => ("switch-mode", None),
            Action::Mcp(_) | Action::Other => ("other", None),
        };
        let paths = call.paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        let tool = wasm::ToolCall { action: action.to_owned(), command, paths };
        let mut rulings = Vec::new();
        for active in self.policies() {
            let decision = active.ask(scene, None, |plugin, call| plugin.judge_tool_call(call, &tool))?;
            rulings.extend(active.ruling(decision, None));
        }
        Ok(rulings)
    }

    /// After a turn that may write code.
    pub fn changes(&self, scene: &Scene, turn: &Span, whole_run: &Span) -> Result<Vec<Ruling>> {
        if self.policies().next().is_none() {
            return Ok(Vec::new());
        }
        let of_turn = turn.diff()?;
        let of_run = whole_run.diff()?;
        let mut rulings = Vec::new();
        for active in self.policies() {
            let decisions = active
                .ask(scene, Some(whole_run), |plugin, call| plugin.judge_changes(call, &of_turn, &of_run))?;
            rulings.extend(decisions.into_iter().filter_map(|it| active.ruling(it, Some(&of_turn))));
        }
        Ok(rulings)
    }

    pub fn gate(&self, scene: &Scene, gate: &str, whole_run: &Span) -> Result<Vec<Ruling>> {
        if self.policies().next().is_none() {
            return Ok(Vec::new());
        }
        let diff = whole_run.diff()?;
        let mut rulings = Vec::new();
        for active in self.policies().filter(|active| gate != TURN_GATE || active.knows_turn_gate()) {
            let decisions =
                active.ask(scene, Some(whole_run), |plugin, call| plugin.judge_gate(call, gate, &diff))?;
            rulings.extend(decisions.into_iter().filter_map(|it| active.ruling(it, Some(&diff))));
        }
        Ok(rulings)
    }

    /// A finding that names no file is about the document.
    pub fn document(
        &self,
        scene: &Scene,
        kind: &str,
        path: &str,
        text: &str,
        at: &Span,
    ) -> Result<Vec<PluginFinding>> {
        let document = Document { kind: kind.to_owned(), path: path.to_owned(), text: text.to_owned() };
        let mut findings = Vec::new();
        for active in self.validators() {
            for mut found in
                active.ask(scene, Some(at), |plugin, call| plugin.check_document(call, &document))?
            {
                found.file.get_or_insert_with(|| path.to_owned());
                findings.push(active.finding(found));
            }
        }
        Ok(findings)
    }

    pub fn diff(&self, scene: &Scene, whole_run: &Span) -> Result<Vec<PluginFinding>> {
        if !self.validates() {
            return Ok(Vec::new());
        }
        let diff = whole_run.diff()?;
        let mut findings = Vec::new();
        for active in self.validators() {
            let found = active.ask(scene, Some(whole_run), |plugin, call| plugin.check_diff(call, &diff))?;
            findings.extend(found.into_iter().map(|finding| active.finding(finding)));
        }
        Ok(findings)
    }
}
