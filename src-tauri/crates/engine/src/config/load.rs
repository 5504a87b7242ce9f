//! Reads `tripdeck.toml`, and names the line and the nearest right spelling when it is wrong.

use std::path::{Component, Path};

use tripdeck_agents::{PRESETS, Preset};
use tripdeck_protocol::text::excerpt;
use tripdeck_protocol::trip::by_hand::PLACEHOLDERS;

use super::{Config, REHEARSAL_AGENT};
use crate::plugins::as_digest;
use crate::runner::PORTS;
use crate::{Code, Problem, Result, files};

pub(crate) const FILE_NAME: &str = "tripdeck.toml";

/// The roles of every protocol. A ticket's dev roles are any name that ends in `-dev`.
pub(crate) const ROLES: [&str; 12] = [
    "default",
    "planner",
    "architect",
    "constructor",
    "lead",
    "evaluator",
    "backend-dev",
    "frontend-dev",
    "reviewer",
    "tester",
    "qa",
    "releaser",
];

impl Config {
    /// The configuration of a checkout; the defaults if it has no file.
    pub fn load(root: &Path) -> Result<Self> {
        Self::parse(&files::read_text(&root.join(FILE_NAME))?.unwrap_or_default())
    }

    pub fn parse(text: &str) -> Result<Self> {
        let config: Self = toml::from_str(text).map_err(|error| explain(FILE_NAME, text, &error))?;
        config.check()?;
        Ok(config)
    }

    /// Every agent that a role can name.
    pub fn agent_names(&self) -> Vec<&str> {
        let own = self.agents.keys().map(String::as_str).filter(|name| Preset::named(name).is_none());
        PRESETS.iter().map(|preset| preset.name).chain(own).collect()
    }

    pub fn check(&self) -> Result<()> {
        for (role, assignment) in &self.roles {
            if !ROLES.contains(&role.as_str()) && !role.ends_with("-dev") {
                return Err(wrong(format!("[roles] has no role `{role}`"), suggest(role, &ROLES)));
            }
            let known = self.agent_names();
            let unknown = |name: &&String| !known.contains(&name.as_str()) && *name != REHEARSAL_AGENT;
            if let Some(name) = assignment.agent.as_ref().filter(unknown) {
                let hint = format!("{} Or describe it in a table [agents.{name}].", suggest(name, &known));
                return Err(
                    Problem::new(Code::MissingAgent, format!("There is no agent `{name}`.")).hint(hint)
                );
            }
        }
        for (name, table) in &self.agents {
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
        self.checks.iter().try_for_each(|(name, check)| check.check(name))?;
        if let Some(branch) = self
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
        if let Some(subject) = &self.commits.subject {
            let rest = PLACEHOLDERS.iter().fold(subject.clone(), |rest, name| rest.replace(name, ""));
            if rest.contains(['{', '\n']) || !subject.to_lowercase().contains("{sentence}") {
                return Err(wrong(
                    format!(
                        "commits.subject is {subject:?}, which is no template for one line with the sentence"
                    ),
                    format!(
                        "It may hold {}, as in \"chore({{agent}}): {{sentence}}\".",
                        PLACEHOLDERS.join(", ")
                    ),
                ));
            }
        }
        if let Err(error) = super::patterns(&self.commits.allow) {
            return Err(wrong(
                format!("commits.allow has a faulty pattern: {error}"),
                "Write it as in `allow = [\"assets\", \"**/*.bin\"]`.",
            ));
        }
        if self.worktree.dir.as_ref().is_some_and(|dir| dir.trim().is_empty()) {
            return Err(wrong("worktree.dir is blank", "Name a folder, or remove the key."));
        }
        if let Some((repo, _)) =
            self.repos.iter().find(|(_, own)| own.worktree.as_ref().is_some_and(|it| it.dir.is_some()))
        {
            return Err(wrong(
                format!(
                    "[repos.{repo}.worktree] has `dir`, but a workspace has one folder for all its worktrees"
                ),
                "Name it as `worktrees` in .troika/settings.json.",
            ));
        }
        let ports = self.worktree.port_variables();
        let is_name =
            |name: &String| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if ports.len() > usize::from(PORTS) || !ports.iter().all(is_name) {
            return Err(wrong(
                format!("worktree.ports is not a list of at most {PORTS} names of variables"),
                "Write it as `ports = [\"PORT\", \"API_PORT\"]`.",
            ));
        }
        self.repos.keys().try_for_each(|repo| self.in_repo(repo).check())?;
        if self.limits.attempts == 0 {
            return Err(wrong("limits.attempts is 0, so no turn could start", "Set it to 1 or more."));
        }
        if self.limits.budget_usd.is_some_and(|usd| !usd.is_finite() || usd < 0.0) {
            return Err(wrong(
                "limits.budget_usd is not an amount of money",
                "Set it to 0 or more, or remove it.",
            ));
        }
        if self.limits.hours.is_some_and(|hours| !hours.is_finite() || hours < 0.0) {
            return Err(wrong("limits.hours is not a number of hours", "Set it to 0 or more, or remove it."));
        }
        let inside = |path: &&String| {
            let parts: Vec<_> =
                Path::new(path).components().filter(|part| *part != Component::CurDir).collect();
            parts.first().is_some_and(|first| first.as_os_str() != ".git")
                && parts.iter().all(|p| matches!(p, Component::Normal(_)))
        };
        if let Some(path) = self.worktree.copy.iter().chain(&self.worktree.link).find(|path| !inside(path)) {
            let cause =
                format!("[worktree] names `{path}`, which is not a file or folder inside the project");
            return Err(wrong(cause, "Give a path from the repository's root, without `..`."));
        }
        for (name, table) in &self.plugins {
            if !tripdeck_plugin_host::is_name(name) {
                let hint = "A plugin's name is lower-case letters, digits and hyphens.";
                return Err(wrong(format!("[plugins] names `{name}`, which no plugin can be called"), hint));
            }
            if table.get("source").is_some_and(|source| !source.is_string()) {
                let hint = "Give an HTTPS address, or a path from the repository's root.";
                return Err(wrong(format!("the source of [plugins.{name}] is not a text"), hint));
            }
            if table.get("sha256").is_some_and(|digest| digest.as_str().and_then(as_digest).is_none()) {
                let hint = "Give the 64 hexadecimal digits that `tripdeck plugin inspect` shows.";
                return Err(wrong(format!("the sha256 of [plugins.{name}] is not a digest"), hint));
            }
        }
        Ok(())
    }
}

pub(crate) fn wrong(cause: impl AsRef<str>, hint: impl Into<String>) -> Problem {
    Problem::new(Code::Config, format!("{FILE_NAME}: {}.", cause.as_ref())).hint(hint)
}

pub(crate) fn suggest(given: &str, known: &[&str]) -> String {
    let likeness = |candidate: &&str| strsim::jaro_winkler(&given.to_lowercase(), candidate);
    let nearest = known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let choices = known.join(", ");
    match nearest.filter(|nearest| likeness(nearest) > 0.6) {
        Some(nearest) => format!("Did you mean `{nearest}`? The choices are: {choices}."),
        None => format!("The choices are: {choices}."),
    }
}

pub(crate) fn explain(file: &str, text: &str, error: &toml::de::Error) -> Problem {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let number = before.matches('\n').count();
    let said = error.message().trim();
    // Serde puts the wrong name first, and the right ones after it, each between backticks.
    let names: Vec<&str> = said.split('`').skip(1).step_by(2).collect();
    let (cause, hint) = match names.split_first() {
        Some((given, known)) if said.starts_with("unknown field") => {
            (format!("unknown key `{given}`"), suggest(given, known))
        }
        Some((given, known)) if said.starts_with("unknown variant") => {
            (format!("unknown value `{given}`"), suggest(given, known))
        }
        _ => {
            let line = text.lines().nth(number).unwrap_or_default();
            let unseen = line
                .chars()
                .find(|c| (c.is_whitespace() && !c.is_ascii()) || matches!(c, '\u{200b}' | '\u{feff}'));
            let advice = unseen.map_or("Correct this line".to_owned(), |c| {
                format!("Type this line again, without its invisible character U+{:04X}", u32::from(c))
            });
            let cause = said
                .replace("a nonzero u32", "u32 above 0")
                .replace("u64", "u32")
                .replace("u32", "a whole number");
            (cause.replace("f64", "a number"), format!("{advice}: {}", excerpt(line, 80)))
        }
    };
    Problem::new(Code::Config, format!("{file}, line {}: {cause}.", number + 1)).hint(hint)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Choices;

    #[test]
    fn a_mistake_is_named_with_its_way_out() {
        for (text, expected) in [
            ("[limits]\n\natempts = 2", "line 3: unknown key `atempts`.\nDid you mean `attempts`?"),
            ("[Checks]", "line 1: unknown key `Checks`.\nDid you mean `checks`?"),
            ("[gates]\nplan = \"Ask\"", "unknown value `Ask`.\nDid you mean `ask`?"),
            ("[roles]\narchitekt = \"claude\"", "Did you mean `architect`?"),
            ("[roles]\nplanner = { modle = \"x\" }", "Did you mean `model`?"),
            ("[roles]\ndefault = \"claud\"", "no agent `claud`.\nDid you mean `claude`?"),
            ("[agents.mine]\nprotocol = \"acp\"", "[agents.mine] has no command"),
            ("[limits]\nturn_timeout = \"30M\"", "\"30M\" is not a length of time"),
            ("[limits]\nattempts = -1", "expected a whole number"),
            ("[limits]\ntokens = \"many\"", "expected a whole number"),
            ("[roles]\ndefault =\u{a0}\"codex\"", "without its invisible character U+00A0"),
            ("[worktree]\ncopy = [\"../.env\"]", "not a file or folder inside the project"),
            ("[checks]\ntest = \" \"", "could never fail"),
            ("[plugins.\"../x\"]", "which no plugin can be called"),
            ("[plugins.secret-scan]\nsha256 = \"abc\"", "is not a digest"),
        ] {
            let said = Config::parse(text).unwrap_err().to_string();
            assert!(said.contains(expected), "{text}: {said}");
        }
    }

    #[test]
    fn a_model_stays_with_the_agent_that_it_was_named_for() {
        let text = "[roles]\ndefault = { agent = \"claude\", model = \"sonnet\" }\n\
                    architect = { model = \"opus\" }\nconstructor = \"codex\"";
        let config = Config::parse(text).unwrap();
        let cast = |config: &Config| {
            ["planner", "architect", "constructor"]
                .map(|role| config.choice(role))
                .map(|choice| format!("{}:{}", choice.agent, choice.model.unwrap_or_default()))
        };
        assert_eq!(cast(&config), ["claude:sonnet", "claude:opus", "codex:"]);
        let choices = Choices { agent: Some("gemini".into()), ..Choices::default() };
        assert_eq!(cast(&config.with(&choices)), ["gemini:", "gemini:", "gemini:"]);
    }

    #[test]
    fn a_frozen_configuration_reads_back_with_its_checks_in_order() {
        let config = Config::parse(
            "[checks]\nz = \"a\"\na = \"b\"\n[roles]\nlead = \"codex\"\n[limits]\nbudget_usd = 5",
        )
        .unwrap();
        let back: Config = serde_json::from_str(&serde_json::to_string(&config).unwrap()).unwrap();
        assert_eq!(back.checks.keys().collect::<Vec<_>>(), ["z", "a"]);
        assert_eq!(back, config);
    }
}
