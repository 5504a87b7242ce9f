//! `tripdeck workflow`: starting, listing and checking workflows.

use clap::Subcommand;
use console::style;
use tripdeck_engine::text::listed;
use tripdeck_engine::workflow::{NodeKind, WorkflowNode};
use tripdeck_engine::{JSON_VERSION, NewWorkflowRun, Result, WorkflowInfo, calls};

use crate::arguments::{ChoiceOptions, Following, Format, MaterialOptions};
use crate::context::Context;
use crate::render::output::{self, columns, heading, line, safe};
use crate::{Exit, start};

#[derive(Subcommand)]
pub enum Workflow {
    /// Start a run of a workflow in a new worktree, on the branch workflow/NAME
    Start {
        /// One of those that `tripdeck workflow list` shows
        workflow: String,
        /// Lower-case letters, digits and hyphens, as in add-login
        name: String,
        /// What to build
        instruction: String,
        /// The branch, tag or commit to start from [default: HEAD]
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        #[command(flatten)]
        material: MaterialOptions,
        #[command(flatten)]
        choices: ChoiceOptions,
        #[command(flatten)]
        following: Following,
    },
    /// List the project's workflows, and those that come with Tripdeck
    List(Format),
    /// Check a workflow's file and show its steps, or check all of them
    Check {
        /// A workflow's name, or a .toml file
        #[arg(value_name = "WORKFLOW|FILE")]
        workflow: Option<String>,
    },
    /// Print a workflow's TOML, to start your own from
    Show {
        /// One of those that `tripdeck workflow list` shows
        workflow: String,
    },
}

pub fn run(context: &Context, command: Workflow) -> Result<Exit> {
    let folder = context.here();
    match command {
        Workflow::Start { workflow, name, instruction, base, material, choices, following } => {
            let material = material.read(context)?;
            let new = NewWorkflowRun { workflow, name, instruction, base, material, choices: choices.into() };
            start::announce_first_run(context, &folder);
            let summary = context.call(calls::StartWorkflow { folder: folder.clone(), new })?;
            return start::follow(context, folder, &summary, following);
        }
        Workflow::List(format) => list(&context.call(calls::ListWorkflows { folder })?, format),
        Workflow::Check { workflow: None } => {
            return Ok(check_all(&context.call(calls::ListWorkflows { folder })?));
        }
        Workflow::Check { workflow: Some(workflow) } => {
            steps(&context.call(calls::GetWorkflow { folder, workflow })?)
        }
        Workflow::Show { workflow } => {
            line(safe(context.call(calls::GetWorkflow { folder, workflow })?.text.trim_end()))
        }
    }
    Ok(Exit::Success)
}

fn list(workflows: &[WorkflowInfo], format: Format) {
    if format.json {
        return output::json(&serde_json::json!({ "version": JSON_VERSION, "workflows": workflows }));
    }
    let mut rows = vec![heading(&["WORKFLOW", "FROM", "ABOUT"])];
    for workflow in workflows {
        let names: Vec<&str> = workflow.nodes.iter().map(|node| node.name.as_str()).collect();
        let about = match (&workflow.problem, &workflow.description) {
            (Some(problem), _) => format!("Invalid: {}", problem.message),
            (None, Some(description)) => description.clone(),
            (None, None) => names.join(" → "),
        };
        let from = if workflow.file.is_some() { "this project" } else { "Tripdeck" };
        rows.push(vec![
            safe(&workflow.name),
            from.to_owned(),
            safe(&tripdeck_engine::text::one_line(&about)),
        ]);
    }
    line(columns(&rows, output::screen_width()));
}

fn check_all(workflows: &[WorkflowInfo]) -> Exit {
    for workflow in workflows {
        match &workflow.problem {
            Some(problem) => line(safe(&problem.to_string())),
            None => line(format!("{} is valid.", safe(&workflow.name))),
        }
    }
    if workflows.iter().any(|workflow| workflow.problem.is_some()) { Exit::Error } else { Exit::Success }
}

fn steps(workflow: &WorkflowInfo) {
    line(format!("{} is valid. Its steps:", style(safe(&workflow.name)).bold()));
    let row = |node: &WorkflowNode| vec![format!("  {}", node.name), safe(&describe(node))];
    line(columns(&workflow.nodes.iter().map(row).collect::<Vec<_>>(), usize::MAX));
}

fn describe(node: &WorkflowNode) -> String {
    let roles = listed(&node.roles);
    let mut text = match (node.kind, node.roles.split_last()) {
        (NodeKind::Race, Some((referee, entrants))) => {
            format!("{} build apart, and {referee} chooses", listed(entrants))
        }
        (NodeKind::Build | NodeKind::Race, _) => format!("{roles} builds"),
        (NodeKind::Report, _) => format!("{roles} writes a report"),
        (NodeKind::Checks, _) => "the checks must pass".to_owned(),
        (NodeKind::FailingChecks, _) => "a check must fail".to_owned(),
        (NodeKind::Judge, _) => format!("{roles} must approve"),
        (NodeKind::Ask, _) => "you must approve".to_owned(),
    };
    if !node.paths.is_empty() {
        text += &format!(", if the run changes {}", node.paths.join(", "));
    }
    if let Some(step) = &node.on_fail {
        text += &format!("; a failure goes back to {step}");
    }
    if let Some(max) = node.max {
        text += &format!(" (cap: {max})");
    }
    text
}
