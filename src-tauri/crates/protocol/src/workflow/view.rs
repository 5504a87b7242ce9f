//! A workflow and its run as the front ends show them: plain data.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::course::Course;
use super::journal::{EVENT_LOG, Kind, Record};
use super::race::{self, Race};
use super::{Action, Definition, leader};
use crate::{Documents, Event, Facts, Next, Standing, StepState, StepView, events};

/// The fields of a workflow's run that `show --json` and `list --json` have.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct WorkflowSummary {
    pub name: String,
    /// The step that it is at, or `done`.
    pub step: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum NodeKind {
    Build,
    /// A role works, and changes no code.
    Report,
    Race,
    Checks,
    FailingChecks,
    Judge,
    Ask,
}

/// One of a workflow's steps, as its file has it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct WorkflowNode {
    pub name: String,
    pub kind: NodeKind,
    /// Those who take a turn in it. A race's referee is last.
    pub roles: Vec<String>,
    pub question: Option<String>,
    /// It is skipped while the run changes none of these. With none, it is never skipped.
    pub paths: Vec<String>,
    pub on_fail: Option<String>,
    /// `None` if nothing fails in it but by the user's word.
    pub max: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
pub struct WorkflowView {
    /// These three have one entry for each step.
    pub nodes: Vec<WorkflowNode>,
    pub steps: Vec<StepView>,
    /// How many failures count against its cap.
    pub failures: Vec<u32>,
    /// Oldest first.
    pub records: Vec<WorkflowRecord>,
    pub races: Vec<RaceView>,
    /// Whether a role has written any of the run's code.
    pub has_code: bool,
    pub events: Vec<Event>,
}

/// One of the run's documents.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct WorkflowRecord {
    pub path: String,
    /// As in `report`, `checks`, `verdict`, `approval` or `request`.
    pub kind: String,
    /// Empty if it belongs to no step.
    pub step: String,
    /// A role, `person` or `tripdeck`.
    pub author: String,
    pub round: u32,
    /// `passed`, `failed`, `disputed`, `needs-human` or `blocked`.
    pub outcome: Option<String>,
    /// Whether it is about the code as it is now, if it is about any.
    pub current: Option<bool>,
    /// Markdown.
    pub body: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct RaceView {
    pub step: String,
    pub entries: Vec<RaceEntry>,
    pub winner: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct RaceEntry {
    pub role: String,
    /// The id by which its code is asked for, once it has handed that in.
    pub turn: Option<String>,
    /// Whether it has used up its attempts.
    pub withdrawn: bool,
    pub standing: Option<Standing>,
    pub finalist: bool,
}

pub fn nodes(definition: &Definition) -> Vec<WorkflowNode> {
    let node = |index: usize| {
        let stage = &definition.steps[index];
        let kind = match stage.action {
            Action::Work(_) if definition.writes_code(index) => NodeKind::Build,
            Action::Work(_) => NodeKind::Report,
            Action::Race { .. } => NodeKind::Race,
            Action::Checks { must_fail: false } => NodeKind::Checks,
            Action::Checks { must_fail: true } => NodeKind::FailingChecks,
            Action::Judge(_) => NodeKind::Judge,
            Action::Ask(_) => NodeKind::Ask,
        };
        WorkflowNode {
            name: stage.name.clone(),
            kind,
            roles: [stage.workers(), stage.judges()].concat(),
            question: if let Action::Ask(question) = &stage.action { Some(question.clone()) } else { None },
            paths: stage.paths.as_ref().map(|paths| paths.written()).unwrap_or_default(),
            on_fail: stage.on_fail.map(|target| definition.steps[target].name.clone()),
            max: stage.on_fail.filter(|_| kind != NodeKind::Ask).map(|_| stage.max),
        }
    };
    (0..definition.steps.len()).map(node).collect()
}

/// `None` if a document is damaged.
pub fn current_step(documents: &Documents, facts: &Facts) -> Option<String> {
    let course = Course::read(documents, facts).ok()?;
    Some(match leader::locate(documents, &course) {
        (Some(index), _) => course.stage(index).name.clone(),
        (None, Next::Done) => "done".to_owned(),
        (None, _) => course.definition.steps.last()?.name.clone(),
    })
}

pub fn view(documents: &Documents, facts: &Facts) -> WorkflowView {
    let definition = &facts.workflow.definition;
    let events = events::parse(documents.get(EVENT_LOG).map_or("", String::as_str));
    let mut view = WorkflowView { nodes: nodes(definition), events, ..WorkflowView::default() };
    let Ok(course) = Course::read(documents, facts) else { return view };

    let current = leader::locate(documents, &course).0;
    for (index, stage) in definition.steps.iter().enumerate() {
        view.steps.push(StepView { label: stage.name.clone(), state: state_of(&course, index, current) });
        view.failures.push(course.failures(index));
        if matches!(stage.action, Action::Race { .. }) {
            view.races.push(race_view(&course, index));
        }
    }
    view.has_code =
        definition.writers().any(|writer| course.of_step(writer).any(|record| record.kind.is_work()));
    view.records = course.records.iter().map(|record| record_view(record, facts)).collect();
    view
}

fn state_of(course: &Course, index: usize, current: Option<usize>) -> StepState {
    let is_final = index > course.definition.last_writer();
    if current == Some(index) {
        StepState::Current
    } else if !course.applies(index) && current.is_none_or(|current| current > index) {
        StepState::Skipped
    } else if course.is_finished(index, is_final) {
        StepState::Done
    } else {
        StepState::Pending
    }
}

fn record_view(record: &Record, facts: &Facts) -> WorkflowRecord {
    WorkflowRecord {
        path: record.path.clone(),
        kind: record.kind.name().to_owned(),
        step: record.step.clone(),
        author: record.author.clone(),
        round: record.round,
        outcome: record.outcome.map(|outcome| outcome.name().to_owned()),
        current: record.tree.as_ref().map(|_| record.is_current(facts)),
        body: record.body.clone(),
    }
}

fn race_view(course: &Course, index: usize) -> RaceView {
    let race = Race::of(course, index);
    let standings = race.standings().unwrap_or_default();
    let finalists = race::finalists(&standings);
    let entry = |role: &String| RaceEntry {
        role: role.clone(),
        turn: race.record(Kind::Entry, Some(role)).map(|_| race.turn_id(role)),
        withdrawn: race.record(Kind::Withdrawal, Some(role)).is_some(),
        standing: standings.iter().find(|standing| standing.role == *role).cloned(),
        finalist: finalists.contains(role),
    };
    let stage = course.stage(index);
    RaceView {
        step: stage.name.clone(),
        entries: stage.workers().iter().map(entry).collect(),
        winner: race.winner().map(str::to_owned),
    }
}
