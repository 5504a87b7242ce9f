//! Tickets: roles that hand off through files in a workspace's scratchpad, with a lane in each repository.
//!
//! A lane's work stays under a private ref until the release commits it.

mod ci;
mod claims;
mod hooks;
mod layout;
mod release;
mod review;
mod roles;
mod start;
mod views;
mod workspace;

use std::path::Path;

use tripdeck_git::Repository as Git;
use tripdeck_protocol::Request;
use tripdeck_protocol::ticket::{self, Names, TicketKind};

pub use review::review_pull_request;
pub use start::start;
pub use workspace::{init_workspace, projects, workspace_info};

use crate::config::ConfigSnapshot;
use crate::repository::{Control, Kind, Repository, TaskRun};
use crate::run::{CodePlace, Descriptor, DocumentPlace, Lane, Record, Run};
use crate::sys::{Code, Host, Problem, Result};
use crate::turn::templates;
use workspace::Workspace;

pub static KIND: Kind = Kind {
    descriptor: &DESCRIPTOR,
    enter: |_| Ok(Box::new(hooks::TicketHooks)),
    views: &views::TicketViews,
    control: &TicketControl,
};

static DESCRIPTOR: Descriptor = Descriptor {
    protocol: &ticket::Ticket,
    roles: &["architect", "backend-dev", "frontend-dev", "reviewer", "tester", "qa", "releaser"],
    builder: "lane",
    documents: DocumentPlace::Workspace,
    code: CodePlace::PrivateRef,
    prompts: templates![
        "ticket/turn.md",
        "ticket/verdict-form.md",
        "ticket/tasks/plan.md",
        "ticket/tasks/review-plan.md",
        "ticket/tasks/reproduce.md",
        "ticket/tasks/develop.md",
        "ticket/tasks/review-code.md",
        "ticket/tasks/test.md",
        "ticket/tasks/qa.md",
        "ticket/tasks/release.md",
    ],
    asking_tasks: &["plan", "develop"],
    screenshot_tasks: &[],
    building_tasks: &["develop"],
    judging_tasks: &["review-plan", "review-code", "test", "qa"],
    layout: &layout::TicketLayout,
};

/// Each kind of ticket, with the name that it is stored under.
const VARIANTS: [(TicketKind, &str); 3] =
    [(TicketKind::Feature, "feature"), (TicketKind::Bug, "bug"), (TicketKind::Review, "review")];

fn variant_name(kind: TicketKind) -> String {
    VARIANTS.iter().filter(|(known, _)| *known == kind).map(|(_, name)| *name).collect()
}

fn variant_of(record: &Record) -> TicketKind {
    let stored = record.workspace.as_ref().map(|workspace| workspace.variant.as_str());
    VARIANTS.iter().find(|(_, name)| Some(*name) == stored).map(|(kind, _)| *kind).unwrap_or_default()
}

fn names(record: &Record) -> Names<'_> {
    Names {
        key: record.workspace.as_ref().map_or(&record.name, |workspace| &workspace.key),
        run: &record.name,
    }
}

fn dev_roles_of(record: &Record) -> impl Iterator<Item = &String> {
    record.workspace.iter().flat_map(|workspace| &workspace.lanes).flat_map(|lane| &lane.roles)
}

struct TicketControl;

impl Control for TicketControl {
    fn task_kinds(&self, _: &Path) -> Vec<String> {
        ["ticket"].map(str::to_owned).into()
    }

    fn check_name(&self, name: &str) -> Result<()> {
        ticket::check_key(name).map_err(|rule| {
            Problem::new(Code::Name, format!("{name:?} cannot name a ticket: {rule}."))
                .hint("Choose another name.")
        })
    }

    fn start_task(&self, repository: &Repository, task: TaskRun) -> Result<()> {
        start::start_task(repository, task)
    }

    fn set_cap(&self, _: &Run, _: u32) -> Result<Option<&'static str>> {
        Ok(Some("ticket_cycles"))
    }

    fn add_settings(&self, root: &Path, snapshot: &mut ConfigSnapshot) -> Result<()> {
        snapshot.roles.extend(roles::dev_roles(root)?);
        Ok(())
    }

    fn workspace_repositories(&self, host: &Host, folder: &Path) -> Option<Vec<Git>> {
        Some(Workspace::around(host, folder).ok()?.repositories().into_iter().map(|(_, git)| git).collect())
    }

    fn explain_taken(&self, lane: &Lane) -> Option<Problem> {
        Some(Problem::new(Code::Held, claims::claimant(lane)?))
    }

    fn send_back(&self, lane: &Lane, text: String) -> Request {
        Request::Revise { text: format!("Lanes: {}\n\n{text}", lane.id) }
    }

    fn before_discard(&self, lane: &Lane) -> Result<()> {
        claims::release(lane).map(drop)
    }
}
