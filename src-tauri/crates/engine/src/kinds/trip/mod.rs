//! Trips: a Planner, an Architect and a Constructor. Each step is one commit, with its documents.

mod scripts;
mod start;
mod views;

use std::path::Path;

use tripdeck_git::{CommitId, Objects};
use tripdeck_protocol::trip::{self, EVENT_LOG, FOLDERS, PLAN, ROOTS, TripFacts};
use tripdeck_protocol::{Documents, Facts, Request};

pub use scripts::run_script;
pub use start::start;

use crate::config::RollbackGate;
use crate::ops;
use crate::plugins::Scene;
use crate::repository::{Control, Folder, Kind, Operation, OwnRun, Repository, TaskRun};
use crate::run::{
    CodePlace, Depth, Descriptor, DocumentPlace, Lane, Layout, PartInCode, Record, Run, Survey,
    is_markdown_in,
};
use crate::runner::RunnerHooks;
use crate::storage::StorageHooks;
use crate::sys::{Result, files};
use crate::turn::{TurnHooks, templates};
use crate::wire::NewTrip;

pub static KIND: Kind = Kind {
    descriptor: &DESCRIPTOR,
    enter: |_| Ok(Box::new(Trips)),
    views: &views::TripViews,
    control: &Trips,
};

static DESCRIPTOR: Descriptor = Descriptor {
    protocol: &trip::Trip,
    roles: &["planner", "architect", "constructor", "lead"],
    builder: "Constructor",
    documents: DocumentPlace::Committed,
    code: CodePlace::Branch,
    prompts: templates![
        "trip/turn.md",
        "trip/review-form.md",
        "trip/roles/planner.md",
        "trip/roles/architect.md",
        "trip/roles/constructor.md",
        "trip/roles/lead.md",
        "trip/tasks/draft.md",
        "trip/tasks/review-plan.md",
        "trip/tasks/respond.md",
        "trip/tasks/moderate.md",
        "trip/tasks/implement.md",
        "trip/tasks/prepare.md",
        "trip/tasks/discover.md",
        "trip/tasks/review-code.md",
        "trip/tasks/test.md",
        "trip/tasks/vote.md",
        "trip/tasks/followup.md",
    ],
    asking_tasks: &["draft", "implement"],
    screenshot_tasks: &["test"],
    building_tasks: &["implement"],
    judging_tasks: &["review-plan", "moderate", "review-code", "test"],
    layout: &Trips,
};

struct Trips;

/// Where a plugin author's case comes from, unless it says otherwise.
pub fn example_scene() -> Scene {
    Scene {
        run: "example".to_owned(),
        protocol: KIND.name().to_owned(),
        role: Some("constructor".to_owned()),
        task: Some("implement".to_owned()),
        ..Scene::default()
    }
}

fn branch_of(name: &str) -> String {
    format!("trip/{name}")
}

fn read_folder(folder: &Path, depth: Depth) -> Result<Documents> {
    // A list reads thousands of trips, and counts only their artifacts.
    let enters = |name: &str| depth != Depth::Summary || FOLDERS[..3].contains(&name);
    files::read_documents_in(folder, enters, |name| Trips.needs_text(name, depth))
}

impl Layout for Trips {
    /// The Lead is needed only for a follow-up.
    fn needed_roles<'a>(&self, _: &'a Record) -> Vec<&'a str> {
        trip::ROLES.to_vec()
    }

    fn part_in_code(&self, _: &Run, role: &str) -> Option<PartInCode> {
        Some(PartInCode { builds: role == "constructor", judges: ["architect", "planner"].contains(&role) })
    }

    fn read_documents(&self, _: &Run, folder: &Path, depth: Depth) -> Result<Documents> {
        read_folder(folder, depth)
    }

    fn needs_text(&self, name: &str, depth: Depth) -> bool {
        depth != Depth::Summary || [PLAN, EVENT_LOG].contains(&name)
    }

    fn add_facts(&self, run: &Run, code: &[(&Lane, Survey)], facts: &mut Facts) -> Result<()> {
        let mut e2e = None;
        for (lane, survey) in code {
            // Removing the framework is no way to be allowed to skip its tests.
            e2e = survey.e2e.map(str::to_owned).or(lane.setup()?.e2e);
        }
        facts.trip = TripFacts {
            e2e,
            coding_iterations: run.config.limits.coding_iterations,
            rollbacks: run.config.limits.rollbacks,
            ask_rollback: run.config.gates.rollback == RollbackGate::Ask,
            subject: run.config.commits.subject.clone(),
            adopted: run.record.adopted,
        };
        Ok(())
    }

    fn only_prepares(&self, _: &Run, task: &str) -> bool {
        task == "prepare"
    }

    fn tracks_documents(&self, lane: &Lane, commit: &CommitId) -> bool {
        ROOTS.iter().any(|root| lane.git.objects.entry(commit, root).is_some())
    }

    fn is_document(&self, _: &Objects, _: &CommitId, path: &str) -> bool {
        ROOTS.iter().any(|root| is_markdown_in(root, path))
    }
}

impl StorageHooks for Trips {}
impl TurnHooks for Trips {}
impl RunnerHooks for Trips {}

impl Control for Trips {
    fn task_kinds(&self, _: &Path) -> Vec<String> {
        ["trip"].map(str::to_owned).into()
    }

    fn check_name(&self, name: &str) -> Result<()> {
        start::check_name(name)
    }

    fn start_task(&self, repository: &Repository, task: TaskRun) -> Result<()> {
        let TaskRun { name, text, base, branch, material, choices, .. } = task;
        let new =
            NewTrip { name: name.to_owned(), instruction: text.to_owned(), base: None, material, choices };
        start::start_at(repository, &new, (base, Some(branch))).map(drop)
    }

    fn set_cap(&self, _: &Run, _: u32) -> Result<Option<&'static str>> {
        Ok(Some("coding_iterations"))
    }

    fn resume_folder(&self, operation: &Operation, folder: &Folder) -> Result<()> {
        let documents = read_folder(&folder.path, Depth::Summary)?;
        if trip::is_finished(&trip::summary(&documents), &documents) {
            return Ok(());
        }
        start::adopt(operation, folder)
    }

    fn before_request(&self, run: &OwnRun, request: &Request, _: bool) -> Result<()> {
        if matches!(request, Request::Followup { .. }) {
            ops::start::check_ready(run, &["lead"])
        } else {
            Ok(())
        }
    }
}
