//! Workflows: a team's own roles and steps. Each step is one commit, with its documents.

mod library;
mod start;
mod views;

use std::path::Path;

use tripdeck_git::{CommitId, Objects};
use tripdeck_protocol::Facts;
use tripdeck_protocol::workflow::{self, Definition, EVENT_LOG, WorkflowFacts};

pub use library::{FOLDER, Source, check, list};
pub use start::start;

use crate::repository::{Control, Kind, Repository, TaskRun};
use crate::run::{
    CodePlace, Depth, Descriptor, DocumentPlace, Duties, Lane, Layout, PartInCode, Record, Run, Survey,
    is_markdown_in,
};
use crate::runner::RunnerHooks;
use crate::storage::StorageHooks;
use crate::sys::{Problem, Result, Suggestion};
use crate::turn::{TurnHooks, templates};
use crate::wire::NewWorkflowRun;

/// Where each run's documents are.
const DOCUMENTS: &str = ".tripdeck/runs";

pub static KIND: Kind = Kind {
    descriptor: &DESCRIPTOR,
    enter: |_| Ok(Box::new(Workflows)),
    views: &views::WorkflowViews,
    control: &Workflows,
};

/// Its roles and its tasks are each workflow's own.
static DESCRIPTOR: Descriptor = Descriptor {
    protocol: &workflow::Workflow,
    roles: &[],
    builder: "builder",
    documents: DocumentPlace::Committed,
    code: CodePlace::Branch,
    prompts: templates![
        "workflow/turn.md",
        "workflow/tasks/build.md",
        "workflow/tasks/read.md",
        "workflow/tasks/judge.md",
        "workflow/tasks/choose.md",
    ],
    asking_tasks: &[],
    screenshot_tasks: &[],
    building_tasks: &[],
    judging_tasks: &[],
    layout: &Workflows,
};

struct Workflows;

fn name_of(run: &Run) -> &str {
    run.record.workflow.as_ref().map_or("", |workflow| &workflow.name)
}

/// As it was when the run began, or when its settings were last reloaded.
fn definition_of(run: &Run) -> Result<Definition> {
    let text = run.record.workflow.as_ref().map(|workflow| workflow.text.clone()).unwrap_or_default();
    let file = format!("The stored workflow of `{}`", run.name());
    Source { name: name_of(run).to_owned(), file: Some(file), text }.load()
}

impl Layout for Workflows {
    fn needed_roles<'a>(&self, record: &'a Record) -> Vec<&'a str> {
        record.workflow.iter().flat_map(|workflow| &workflow.roles).map(String::as_str).collect()
    }

    fn duties(&self, run: &Run, task: &str, role: &str) -> Duties {
        let definition = definition_of(run).unwrap_or_default();
        let Some(index) = definition.position(task) else { return Duties::default() };
        let works = definition.steps[index].workers().iter().any(|worker| worker == role);
        let judges = definition.steps[index].judges().iter().any(|judge| judge == role);
        Duties {
            builds: works && definition.writes_code(index),
            judges,
            may_ask: works,
            takes_screenshots: judges,
        }
    }

    fn part_in_code(&self, run: &Run, role: &str) -> Option<PartInCode> {
        let definition = definition_of(run).ok()?;
        let is_among = |roles: &[String]| roles.iter().any(|other| other == role);
        Some(PartInCode {
            builds: definition.writers().any(|index| is_among(definition.steps[index].workers())),
            judges: definition.steps.iter().any(|stage| is_among(stage.judges())),
        })
    }

    fn needs_text(&self, name: &str, depth: Depth) -> bool {
        depth != Depth::Summary || name == EVENT_LOG
    }

    fn add_facts(&self, run: &Run, code: &[(&Lane, Survey)], facts: &mut Facts) -> Result<()> {
        let mut changed = Vec::new();
        for (lane, survey) in code {
            let base = lane.code_tree(&*lane.diff_base()?)?;
            changed.extend(lane.git.objects.changed_paths(&base, &survey.tree)?);
        }
        facts.workflow = WorkflowFacts {
            name: name_of(run).to_owned(),
            definition: definition_of(run)?,
            changed,
            checks: run.config.checks.keys().cloned().collect(),
            subject: run.config.commits.subject.clone(),
        };
        Ok(())
    }

    fn judges_by_path(&self, run: &Run) -> bool {
        definition_of(run).map_or(true, |definition| definition.steps.iter().any(|step| step.paths.is_some()))
    }

    fn only_prepares(&self, run: &Run, task: &str) -> bool {
        definition_of(run).is_ok_and(|definition| definition.position(task) < definition.failing_checks())
    }

    fn tracks_documents(&self, lane: &Lane, commit: &CommitId) -> bool {
        lane.git.objects.entry(commit, DOCUMENTS).is_some()
    }

    fn is_document(&self, _: &Objects, _: &CommitId, path: &str) -> bool {
        is_markdown_in(DOCUMENTS, path)
    }
}

impl StorageHooks for Workflows {}
impl TurnHooks for Workflows {}
impl RunnerHooks for Workflows {}

impl Control for Workflows {
    fn task_kinds(&self, root: &Path) -> Vec<String> {
        library::names(root)
    }

    fn task_kind_of<'a>(&self, run: &'a Run) -> &'a str {
        name_of(run)
    }

    fn project_roles(&self, root: &Path) -> Result<Vec<String>> {
        library::roles(root)
    }

    fn complete_record(&self, root: &Path, task_kind: &str, record: &mut Record) -> Result<()> {
        record.workflow = Some(Source::find(root, task_kind)?.into_record()?);
        Ok(())
    }

    fn check_name(&self, name: &str) -> Result<()> {
        start::check_name(name)
    }

    fn start_task(&self, repository: &Repository, task: TaskRun) -> Result<()> {
        let TaskRun { kind, name, text, base, branch, material, choices } = task;
        let new = NewWorkflowRun {
            workflow: kind.to_owned(),
            name: name.to_owned(),
            instruction: text.to_owned(),
            base: None,
            material,
            choices,
        };
        start::start_at(repository, &new, (base, Some(branch))).map(drop)
    }

    fn set_cap(&self, run: &Run, _: u32) -> Result<Option<&'static str>> {
        Err(Problem::refused(format!("Each step of the workflow `{}` has its own cap.", name_of(run)))
            .hint("Say how the run should go on, which starts the count again. Or raise `max` in the workflow, and reload the settings.")
            .suggest(Suggestion::reload(run.name())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::settings;
    use crate::repository::Engine;
    use crate::testing::Shop;

    #[test]
    fn the_settings_have_the_roles_of_workflows_and_open_beside_a_broken_one() {
        static KINDS: [&Kind; 1] = [&KIND];
        let shop = Shop::new("");
        let repository = Repository::new(&Engine::new(shop.host.clone(), &KINDS, |_| {}), shop.git.clone());
        let roles = || settings::of_project(&repository).unwrap().settings.roles;
        assert!(roles().iter().any(|setting| setting.role == "security"));
        shop.sh("mkdir -p .tripdeck/workflows; echo '[' > .tripdeck/workflows/ours.toml");
        assert_eq!(roles()[0].role, "default");
    }
}
