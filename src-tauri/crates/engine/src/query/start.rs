//! What a run that is started now would use.

use std::path::Path;

use tripdeck_agents::{Preset, catalog};

use super::{access, list};
use crate::config::detect::FoundCommand;
use crate::config::{Agent, Config, ConfigSnapshot, Gate, RollbackGate};
use crate::repository::Repository;
use crate::sys::{Host, Result};
use crate::wire::{AgentStatus, ConfiguredCommand, StartPreview};

pub fn preview(repository: &Repository) -> Result<StartPreview> {
    let git = &repository.git;
    let mut settings = repository.engine.snapshot(&git.root, None)?;
    if let Some(head) = git.resolve("HEAD") {
        settings.complete(git, &head, None);
    }
    let ConfigSnapshot { config, found, .. } = settings;
    let mut preview = StartPreview {
        branch: git.current_branch(),
        branches: git.refs.branches()?,
        agents: agents(repository.host(), &config, &git.root),
        commands: commands(&config, &found),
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
        let listed = catalog().iter().find(|listed| listed.name == name && agent.preset.is_none());
        let title = Preset::named(name).map_or(name, |preset| preset.title);
        AgentStatus {
            name: name.to_owned(),
            title: listed.map_or_else(|| title.to_owned(), |listed| format!("{} (untested)", listed.title)),
            path: agent.program.as_ref().map(|path| path.display().to_string()),
            install: agent
                .preset
                .map(|preset| preset.install.to_owned())
                .or(listed.map(|listed| listed.install.clone())),
            api_key_variable: agent.billed_key(),
            login: None,
        }
    };
    config.agent_names().into_iter().map(status).collect()
}

fn commands(config: &Config, found: &[FoundCommand]) -> Vec<ConfiguredCommand> {
    let setup = config.worktree.setup.iter().map(|line| ("worktree.setup".to_owned(), line.clone()));
    let checks = config.checks.iter().map(|(name, check)| (format!("checks.{name}"), check.line()));
    let agents = config.agents.iter().filter_map(|(name, table)| {
        let variables = table.env.values().into_keys().map(|name| format!("{name}=…"));
        let words: Vec<String> = variables.chain(table.command.clone().unwrap_or_default()).collect();
        (!words.is_empty()).then(|| (format!("agents.{name}"), words.join(" ")))
    });
    let with_source = |(key, command): (String, String)| {
        let source = found.iter().find(|found| found.key == key).map(|found| found.source.clone());
        ConfiguredCommand { key, command, source }
    };
    setup.chain(checks).chain(agents).map(with_source).collect()
}
