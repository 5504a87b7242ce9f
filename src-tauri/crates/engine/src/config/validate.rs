//! What a configuration must meet beyond its keys and their types.

use std::path::{Component, Path};

use tripdeck_agents::{PRESETS, Preset};
use tripdeck_protocol::message::PLACEHOLDERS;

use super::{Config, PORTS, REHEARSAL_AGENT, patterns, suggest, wrong};
use crate::sys::{Code, Problem, Result};

pub fn validate(config: &Config) -> Result<()> {
    check_agents(config)?;
    config.checks.iter().try_for_each(|(name, check)| check.check(name))?;
    check_commits(config)?;
    check_worktree(config)?;
    check_limits(config)?;
    super::sandbox::check(config)?;
    check_plugins(config)?;
    config.repos.keys().try_for_each(|repo| validate(&config.in_repo(repo)))
}

/// `known` has the roles of every kind of run. A project's own roles are any name that ends in `-dev`.
pub fn check_roles(config: &Config, known: &[&str]) -> Result<()> {
    match config.roles.keys().find(|role| *role != "default" && !is_role(role, known)) {
        Some(role) => Err(wrong(
            format!("[roles] has no role `{role}`"),
            suggest(role, &[&["default"], known].concat()),
        )),
        None => Ok(()),
    }
}

/// A workspace may add any dev role.
pub fn is_role(role: &str, known: &[&str]) -> bool {
    known.contains(&role) || role.ends_with("-dev")
}

fn check_agents(config: &Config) -> Result<()> {
    let known = config.agent_names();
    let cast = config.roles.values().filter_map(|assignment| assignment.agent.as_ref());
    for name in cast.chain(config.agents.values().filter_map(|table| table.fallback.as_ref())) {
        if !known.contains(&name.as_str()) && name != REHEARSAL_AGENT {
            let hint = format!("{} Or describe it in a table [agents.{name}].", suggest(name, &known));
            return Err(Problem::new(Code::MissingAgent, format!("There is no agent `{name}`.")).hint(hint));
        }
    }
    for (name, table) in &config.agents {
        let presets: Vec<&str> = PRESETS.iter().map(|preset| preset.name).collect();
        if let Some(preset) = table.preset.as_ref().filter(|preset| Preset::named(preset).is_none()) {
            return Err(wrong(
                format!("[agents.{name}] names no preset `{preset}`"),
                suggest(preset, &presets),
            ));
        }
        let inherits = Preset::named(name).is_some() || table.preset.is_some();
        if table.command.as_ref().map_or(!inherits, Vec::is_empty) {
            return Err(wrong(
                format!("[agents.{name}] has no command"),
                "Add `command = [\"program\", \"argument\"]`.",
            ));
        }
    }
    Ok(())
}

fn check_commits(config: &Config) -> Result<()> {
    if let Some(branch) = config
        .publish
        .branch
        .as_ref()
        .filter(|branch| !branch.contains("{name}") || branch.replace("{name}", "").contains('{'))
    {
        return Err(wrong(
            format!("publish.branch is {branch:?}, which does not give each run a branch of its own"),
            "Write it with {name} and no other field, as in \"feature/{name}\".",
        ));
    }
    if let Some(subject) = &config.commits.subject {
        let rest = PLACEHOLDERS.iter().fold(subject.clone(), |rest, name| rest.replace(name, ""));
        if rest.contains(['{', '\n']) || !subject.to_lowercase().contains("{sentence}") {
            return Err(wrong(
                format!(
                    "commits.subject is {subject:?}, which is not a one-line template that includes the sentence"
                ),
                format!(
                    "It may contain {}, as in \"chore({{agent}}): {{sentence}}\".",
                    PLACEHOLDERS.join(", ")
                ),
            ));
        }
    }
    if let Err(error) = patterns(&config.commits.allow) {
        return Err(wrong(
            format!("commits.allow has an invalid pattern: {error}"),
            "Write it as in `allow = [\"assets\", \"**/*.bin\"]`.",
        ));
    }
    Ok(())
}

fn check_worktree(config: &Config) -> Result<()> {
    if config.worktree.dir.as_ref().is_some_and(|dir| dir.trim().is_empty()) {
        return Err(wrong("worktree.dir is blank", "Name a folder, or remove the key."));
    }
    if let Some((repo, _)) =
        config.repos.iter().find(|(_, own)| own.worktree.as_ref().is_some_and(|it| it.dir.is_some()))
    {
        return Err(wrong(
            format!(
                "[repos.{repo}.worktree] has `dir`, but a workspace has one folder for all its worktrees"
            ),
            "Name it as `worktrees` in .troika/settings.json.",
        ));
    }
    let ports = config.worktree.port_variables();
    let is_name =
        |name: &String| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if ports.len() > usize::from(PORTS) || !ports.iter().all(is_name) {
        return Err(wrong(
            format!("worktree.ports is not a list of at most {PORTS} names of variables"),
            "Write it as `ports = [\"PORT\", \"API_PORT\"]`.",
        ));
    }
    let inside = |path: &&String| {
        let parts: Vec<_> = Path::new(path).components().filter(|part| *part != Component::CurDir).collect();
        parts.first().is_some_and(|first| first.as_os_str() != ".git")
            && parts.iter().all(|p| matches!(p, Component::Normal(_)))
    };
    if let Some(path) = config.worktree.copy.iter().chain(&config.worktree.link).find(|path| !inside(path)) {
        let cause = format!("[worktree] names `{path}`, which is not a file or folder inside the project");
        return Err(wrong(cause, "Give a path from the repository's root, without `..`."));
    }
    Ok(())
}

fn check_limits(config: &Config) -> Result<()> {
    if config.limits.attempts == 0 {
        return Err(wrong("limits.attempts is 0, so no turn could start", "Set it to 1 or more."));
    }
    if config.limits.budget_usd.is_some_and(|usd| !usd.is_finite() || usd < 0.0) {
        return Err(wrong(
            "limits.budget_usd is not an amount of money",
            "Set it to 0 or more, or remove it.",
        ));
    }
    if config.limits.hours.is_some_and(|hours| !hours.is_finite() || hours < 0.0) {
        return Err(wrong("limits.hours is not a number of hours", "Set it to 0 or more, or remove it."));
    }
    Ok(())
}

fn check_plugins(config: &Config) -> Result<()> {
    for (name, table) in &config.plugins {
        if !tripdeck_plugin_host::is_name(name) {
            let hint = "A plugin's name is lower-case letters, digits and hyphens.";
            return Err(wrong(format!("[plugins] names `{name}`, which is not a valid plugin name"), hint));
        }
        if table.get("source").is_some_and(|source| !source.is_string()) {
            let hint = "Give an HTTPS address, or a path from the repository's root.";
            return Err(wrong(format!("the source of [plugins.{name}] is not a string"), hint));
        }
        if table.get("sha256").is_some_and(|digest| digest.as_str().and_then(as_digest).is_none()) {
            let hint = "Give the 64 hexadecimal digits of its SHA-256 digest.";
            return Err(wrong(format!("the sha256 of [plugins.{name}] is not a digest"), hint));
        }
    }
    Ok(())
}

/// A SHA-256 digest as Tripdeck writes it, from one as people paste it.
pub fn as_digest(text: &str) -> Option<String> {
    let text = text.trim().to_lowercase();
    let digits = text.strip_prefix("sha256:").unwrap_or(&text);
    (digits.len() == 64 && digits.chars().all(|c| c.is_ascii_hexdigit())).then(|| digits.to_owned())
}
