//! The machine, the registry of kinds, and the way back to the client.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use tripdeck_protocol::text::{self, Language};

use super::Kind;
use crate::config::{self, Config, ConfigSnapshot, UserConfig, detect};
use crate::plugins::{InFolder, pin, rules_file};
use crate::run::Record;
use crate::sys::{Host, Problem, Result, files};
use crate::turn::Prompts;
use crate::wire::EngineEvent;

/// Where a project keeps its own prompt templates.
const PROMPTS: &str = ".tripdeck/prompts";

#[derive(Clone)]
pub struct Engine {
    pub host: Host,
    pub kinds: &'static [&'static Kind],
    on_event: Arc<dyn Fn(EngineEvent) + Send + Sync>,
}

impl Engine {
    pub fn new(
        host: Host,
        kinds: &'static [&'static Kind],
        on_event: impl Fn(EngineEvent) + Send + Sync + 'static,
    ) -> Self {
        Self { host, kinds, on_event: Arc::new(on_event) }
    }

    pub fn emit(&self, event: EngineEvent) {
        (self.on_event)(event);
    }

    pub fn kind(&self, name: &str) -> Option<&'static Kind> {
        self.kinds.iter().copied().find(|kind| kind.name() == name)
    }

    pub(super) fn kind_of(&self, record: &Record) -> Result<&'static Kind> {
        self.kind(&record.kind).ok_or_else(|| {
            Problem::refused(format!(
                "`{}` is a {}, which this Tripdeck does not know.",
                record.name, record.kind
            ))
            .hint("Upgrade Tripdeck. Nothing was changed.")
        })
    }

    /// The kind of run that a task of this kind becomes.
    pub fn kind_of_task(&self, root: &Path, name: &str) -> Result<&'static Kind> {
        let has_it = |kind: &&Kind| kind.control.task_kinds(root).iter().any(|known| known == name);
        self.kinds.iter().copied().find(has_it).ok_or_else(|| {
            let known = self.task_kinds(root);
            Problem::refused(format!("There is no kind of task `{name}`."))
                .hint(config::suggest(name, &known.iter().map(String::as_str).collect::<Vec<_>>()))
        })
    }

    pub fn task_kinds(&self, root: &Path) -> Vec<String> {
        let kinds: IndexSet<String> =
            self.kinds.iter().flat_map(|kind| kind.control.task_kinds(root)).collect();
        kinds.into_iter().collect()
    }

    /// Those of every kind, each once.
    pub fn roles(&self) -> Vec<&'static str> {
        let roles: IndexSet<&str> =
            self.kinds.iter().flat_map(|kind| kind.descriptor.roles).copied().collect();
        roles.into_iter().collect()
    }

    /// The same, and those that a project's own files add.
    pub fn roles_in(&self, root: &Path) -> Result<Vec<String>> {
        let mut known: IndexSet<String> = self.roles().into_iter().map(str::to_owned).collect();
        for kind in self.kinds {
            known.extend(kind.control.project_roles(root)?);
        }
        Ok(known.into_iter().collect())
    }

    /// The project's further files are read only if a role is not built in.
    fn check_roles(&self, root: &Path, config: &Config) -> Result<()> {
        if config::check_roles(config, &self.roles()).is_ok() {
            return Ok(());
        }
        config::check_roles(config, &self.roles_in(root)?.iter().map(String::as_str).collect::<Vec<_>>())
    }

    pub fn check_config(&self, root: &Path, config: &Config) -> Result<()> {
        config::validate(config)?;
        self.check_roles(root, config)
    }

    /// The project's file alone.
    pub fn project_config(&self, root: &Path) -> Result<Config> {
        let config = Config::load(root)?;
        self.check_roles(root, &config)?;
        Ok(config)
    }

    /// What applies to this user's runs in a project.
    pub fn config(&self, root: &Path) -> Result<Config> {
        self.project_config(root)?;
        let config = UserConfig::applied(&self.host, root)?;
        self.check_roles(root, &config).map_err(|problem| UserConfig::blame(&self.host, problem))?;
        Ok(config)
    }

    /// Reads everything that a run takes from the primary checkout, or from a workspace's folder and its profile.
    pub fn snapshot(&self, root: &Path, profile: Option<&Path>) -> Result<ConfigSnapshot> {
        let prompts = files::read_documents(&root.join(PROMPTS), |_| true)?;
        let built_in: Vec<&str> =
            self.kinds.iter().flat_map(|kind| kind.descriptor.prompts).map(|(name, _)| *name).collect();
        Prompts::check_overrides(&built_in, &prompts)?;

        let instructions =
            ["CLAUDE.md", ".claude/CLAUDE.md"].map(|name| files::read(&root.join(name)).ok().flatten());
        let instructions: Vec<String> =
            instructions.iter().flatten().map(|bytes| text::decode_lossy(bytes)).collect();
        let profile = match profile {
            Some(path) => files::read_text(path)?.filter(|text| !text.trim().is_empty()),
            None => None,
        };
        let config = self.config(root)?;
        let plugins = pin::all(&self.host, &config, &InFolder(root))?;
        rules_file::check_roles(&plugins, || self.roles_in(root))?;
        let mut snapshot = ConfigSnapshot {
            revision: 1,
            plugins,
            private_agents: UserConfig::load(&self.host)?.private_agents(&config),
            language: Language::from_instructions(&instructions.join("\n# \n")),
            system: detect::system(root),
            roles: Default::default(),
            found: Vec::new(),
            config,
            profile,
            prompts,
        };
        for kind in self.kinds {
            kind.control.add_settings(root, &mut snapshot)?;
        }
        Ok(snapshot)
    }
}
