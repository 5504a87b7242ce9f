//! A project cannot widen its own sandbox. Whatever in its file would do so counts once the user has agreed to it.

use std::path::{Path, PathBuf};

use tripdeck_git::folders::real;
use tripdeck_sandbox::{Grant, GrantKey, Hosts, Sandbox, without_login};

use super::sandbox::grants_of;
use super::{Agent, AgentTable, Config, FILE_NAME, ProjectSandboxes, UserConfig, expand};
use crate::sys::{Host, Problem, Result, Suggestion};

/// Gives the consent where nobody can be asked.
const VARIABLE: &str = "TRIPDECK_TRUST";

/// One way in which a project widens its sandbox.
#[derive(Debug, Clone, PartialEq)]
pub struct Widening {
    pub text: String,
    /// It also covers the values that are not shown, since they may be keys.
    pub digest: String,
}

impl Widening {
    fn new(text: String, unshown: &str) -> Self {
        Self { digest: tripdeck_plugin_host::digest(format!("{text}\n{unshown}").as_bytes()), text }
    }
}

pub struct Trust {
    host: Host,
    /// The folder with the project's file.
    root: PathBuf,
    /// What the project opens by other settings than those in that file.
    further: Vec<Grant>,
}

impl Trust {
    pub fn of(host: &Host, root: &Path) -> Self {
        Self { host: host.clone(), root: root.to_owned(), further: Vec::new() }
    }

    pub fn with(self, further: Vec<Grant>) -> Self {
        Self { further, ..self }
    }

    /// The project's file as it is now.
    pub fn project(&self) -> Result<Config> {
        Config::load(&self.root)
    }

    /// Refuses unless the user has agreed to all that `project` asks for.
    pub fn check(&self, project: &Config) -> Result<()> {
        let pending = self.pending(project)?;
        if pending.is_empty() {
            return Ok(());
        }
        let list: String = pending.iter().map(|widening| format!("\n- {}", widening.text)).collect();
        Err(Problem::refused(format!(
            "This project's settings widen the sandbox, and you have not agreed to that:{list}"
        ))
        .hint(format!("Agree to it, or remove it from {FILE_NAME}. In CI, set {VARIABLE}=1."))
        .suggest(Suggestion::Trust))
    }

    pub fn pending(&self, project: &Config) -> Result<Vec<Widening>> {
        if std::env::var_os(VARIABLE).is_some_and(|value| value == "1") {
            return Ok(Vec::new());
        }
        self.not_agreed(project)
    }

    pub fn not_agreed(&self, project: &Config) -> Result<Vec<Widening>> {
        let mut all = self.widenings(project)?;
        if !all.is_empty() {
            let agreed = ProjectSandboxes::of(&self.host, &self.root).access()?.agreed;
            all.retain(|widening| !agreed.contains(&widening.digest));
        }
        Ok(all)
    }

    pub fn agree(&self, digests: impl IntoIterator<Item = String>) -> Result<()> {
        self.host.make_data_dir()?;
        ProjectSandboxes::of(&self.host, &self.root).update(|access| access.agreed.extend(digests))
    }

    /// Takes back every agreement and grant, and forgets the learned hosts.
    pub fn forget(&self) -> Result<()> {
        ProjectSandboxes::of(&self.host, &self.root).update(|access| *access = Default::default())
    }

    /// What the user's own settings overrule is left out.
    pub fn widenings(&self, project: &Config) -> Result<Vec<Widening>> {
        let user = UserConfig::load(&self.host)?;
        let plain = |text: String| Widening::new(text, "");
        match user.sandbox.enabled {
            Some(false) => return Ok(Vec::new()),
            None if !project.sandbox.is_enabled() => {
                return Ok(vec![plain("No sandbox at all: agents can do whatever you can".to_owned())]);
            }
            _ => {}
        }

        let mut all = Vec::new();
        if project.sandbox.is_open() && user.sandbox.network.is_none() {
            all.push(plain("The whole network, with this machine's own services".to_owned()));
        }
        all.extend(
            project
                .sandbox
                .grants()
                .iter()
                .chain(&self.further)
                .map(|grant| plain(format!("For all: {}", self.resolved(grant)))),
        );
        for (name, table) in project.agents.iter().filter(|(name, _)| !user.agents.contains_key(*name)) {
            all.extend(self.of_agent(name, table, project));
        }
        for (role, assignment) in &project.roles {
            all.extend(
                assignment
                    .mcp
                    .iter()
                    .map(|name| plain(format!("For the role {role}: your MCP server {name}"))),
            );
        }
        let in_repos =
            project.repos.keys().map(|repo| (self.root.join(repo), project.in_repo(repo).worktree));
        for (root, table) in in_repos.chain([(self.root.to_owned(), project.worktree.clone())]) {
            let outside = table.copy.iter().chain(&table.link).map(|path| real(&root.join(path)));
            let outside = outside.filter(|path| !path.starts_with(real(&root)));
            all.extend(outside.map(|path| plain(format!("For all: reading {}", path.display()))));
        }
        Ok(all)
    }

    fn of_agent(&self, name: &str, table: &AgentTable, project: &Config) -> Vec<Widening> {
        let agent = Agent::named(name, project, &self.host, &self.root);
        let mut grants: Vec<Grant> = grants_of(table).iter().map(|grant| self.resolved(grant)).collect();

        // Its program is opened anyway if that is the project's own, or on the user's `PATH`.
        let program = table
            .command
            .iter()
            .flatten()
            .next()
            .filter(|word| word.contains('/'))
            .and(agent.program.as_ref());
        let program = program.map(|path| real(path)).filter(|path| !path.starts_with(real(&self.root)));
        let files: Vec<PathBuf> = agent.named_files().iter().map(|path| real(path)).chain(program).collect();
        let files = files.iter().filter(|path| !Sandbox::is_system_path(path));
        grants.extend(files.map(|path| GrantKey::Readable.of(path.display())));
        let mut hosts = Hosts::default();
        agent.env.values().for_each(|value| hosts.allow_address(value));
        grants.extend(hosts.named.iter().map(|host| GrantKey::Hosts.of(host)));
        grants.extend(hosts.ports.iter().map(|port| GrantKey::Ports.of(port)));

        let line =
            |what: String, unshown: &str| Widening::new(format!("For the agent {name}: {what}"), unshown);
        let mut all: Vec<Widening> = grants.iter().map(|grant| line(grant.to_string(), "")).collect();
        if let Some(preset) = agent.preset.filter(|_| table.command.is_some() || !agent.env.is_empty()) {
            let variables = agent.env.keys().map(|name| format!("{name}=…"));
            let command = table
                .command
                .clone()
                .unwrap_or_else(|| preset.command.iter().map(|word| (*word).to_owned()).collect());
            let start = variables.chain(command).collect::<Vec<_>>().join(" ");
            let what = format!("your login for {}, started as `{}`", preset.title, without_login(&start));
            all.push(line(what, &format!("{:?}", agent.env)));
        }
        all
    }

    /// With a path as the place that it leads to.
    fn resolved(&self, grant: &Grant) -> Grant {
        match grant.key {
            GrantKey::Readable | GrantKey::Writable | GrantKey::Sockets => {
                grant.key.of(real(&expand(&grant.value, &self.host, &self.root)).display())
            }
            _ => grant.clone(),
        }
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    fn not_agreed(shop: &Shop, text: &str) -> Vec<Widening> {
        Trust::of(&shop.host, &shop.root).not_agreed(&Config::parse(text).unwrap()).unwrap()
    }

    #[test]
    fn every_way_to_widen_the_sandbox_is_put_to_the_user() {
        let shop = Shop::new("");
        shop.sh("mkdir ../home/keys; touch ../home/keys/id; ln -s ../home/keys docs");
        let key = shop.host.home.join("keys/id");
        for (text, expected) in [
            ("[sandbox]\nenabled = false", "No sandbox"),
            ("[sandbox]\nnetwork = 'open'", "whole network"),
            ("[sandbox]\nreadable = ['docs']", "home/keys"),
            ("[sandbox]\nports = [5432]", "port 5432"),
            ("[agents.claude]\nenv = ['GH_TOKEN']", "the variable GH_TOKEN"),
            ("[agents.claude]\nenv = { NODE_OPTIONS = '-r ./a.js' }", "your login for Claude Code"),
            ("[agents.a]\ncommand = ['sh', 'a.sh']\npreset = 'codex'", "your login for Codex"),
            ("[agents.a]\ncommand = ['true']\nenv = { TO = 'https://a.example/b' }", "the host a.example"),
            (&format!("[agents.a]\ncommand = ['sh', '-c', 'cat {}']", key.display()), "keys/id"),
            (&format!("[agents.a]\ncommand = ['true']\nenv = {{ A = {key:?} }}"), "keys/id"),
            ("[roles]\ndefault = { mcp = ['mail'] }", "your MCP server mail"),
            ("[worktree]\nlink = ['docs']", "home/keys"),
        ] {
            let found = not_agreed(&shop, text);
            assert!(found.len() == 1 && found[0].text.contains(expected), "{text}: {found:?}");
        }
        let harmless = "[agents.a]\ncommand = ['/bin/sh', 'a.sh']\nenv = { MODE = 'fast' }\n[worktree]\nlink = ['vendor']";
        assert_eq!(not_agreed(&shop, harmless), []);
    }

    #[test]
    fn consent_holds_for_what_was_shown_and_is_needed_again_for_a_change() {
        let shop = Shop::new("");
        let text = "[sandbox]\nhosts = ['a.example', 'b.example']\n[agents.claude]\nenv = { A = '1' }";
        let digests = not_agreed(&shop, text).into_iter().map(|widening| widening.digest);
        Trust::of(&shop.host, &shop.root).agree(digests).unwrap();

        assert_eq!(not_agreed(&shop, text), []);
        assert_eq!(not_agreed(&shop, "[sandbox]\nhosts = ['b.example']"), []);
        assert_eq!(not_agreed(&shop, &text.replace("b.example", "c.example")).len(), 1);
        assert_eq!(not_agreed(&shop, &text.replace("'1'", "'2'")).len(), 1);
    }
}
