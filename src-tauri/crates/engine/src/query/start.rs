//! What a run that is started now would use.

use std::path::Path;

use tripdeck_agents::Preset;

use super::{access, list};
use crate::config::{Agent, Config, Gate, RollbackGate};
use crate::repository::Repository;
use crate::sys::{Host, Result};
use crate::wire::{AgentStatus, ConfiguredCommand, StartPreview};

pub fn preview(repository: &Repository) -> Result<StartPreview> {
    let git = &repository.git;
    let config = repository.engine.snapshot(&git.root, None)?.config;
    let mut preview = StartPreview {
        branch: git.current_branch(),
        branches: git.refs.branches()?,
        agents: agents(repository.host(), &config, &git.root),
        commands: commands(&config),
        sandbox: config.sandbox.is_enabled(),
        reach: access::reach(repository.host(), &git.root)?,
        budget_usd: config.limits.budget_usd,
        ask_plan: config.gates.plan == Gate::Ask,
        ask_rollback: config.gates.rollback == RollbackGate::Ask,
        ask_release: config.asks_release(),
        ..StartPreview::default()
    };
    for kind in repository.engine.kinds {
        kind.views.preview_start(repository, &config, &mut preview);
    }
    Ok(preview)
}

pub fn is_first(repository: &Repository) -> Result<bool> {
    let has_run = |name: &String| {
        list::entry(repository, name)
            .is_ok_and(|run| run.is_some_and(|run| run.own && run.started_at != run.updated_at))
    };
    Ok(!repository.stored_names()?.iter().any(has_run))
}

pub fn agents(host: &Host, config: &Config, root: &Path) -> Vec<AgentStatus> {
    let status = |name: &str| {
        let agent = Agent::named(name, config, host, root);
        AgentStatus {
            name: name.to_owned(),
            title: Preset::named(name).map_or(name, |preset| preset.title).to_owned(),
            path: agent.program.as_ref().map(|path| path.display().to_string()),
            install: agent.preset.map(|preset| preset.install.to_owned()),
            api_key_variable: agent.billed_key(),
            login: None,
        }
    };
    config.agent_names().into_iter().map(status).collect()
}

fn commands(config: &Config) -> Vec<ConfiguredCommand> {
    let setup = config.worktree.setup.iter().map(|line| ("worktree.setup".to_owned(), line.clone()));
    let checks = config.checks.iter().map(|(name, check)| (format!("checks.{name}"), check.line()));
    let agents = config.agents.iter().filter_map(|(name, table)| {
        let variables = table.env.values().into_keys().map(|name| format!("{name}=…"));
        let words: Vec<String> = variables.chain(table.command.clone().unwrap_or_default()).collect();
        (!words.is_empty()).then(|| (format!("agents.{name}"), words.join(" ")))
    });
    setup.chain(checks).chain(agents).map(|(key, command)| ConfiguredCommand { key, command }).collect()
}
