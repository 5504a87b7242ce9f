//! From an agent's name to the program that plays it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tripdeck_agents::{Driver, Preset};

use super::{AgentProtocol, Config, FILE_NAME};
use crate::sys::{Code, Host, Problem, Result, Suggestion};

/// The built-in scripted agent, which knows only the rehearsal's project.
pub const REHEARSAL_AGENT: &str = "scripted-rehearsal";
/// The first argument of a program that is started as that agent.
pub const REHEARSAL_ARGUMENT: &str = "--internal-rehearsal-agent";

pub struct Agent {
    pub name: String,
    pub model: Option<String>,
    pub env: BTreeMap<String, String>,
    pub preset: Option<&'static Preset>,
    protocol: AgentProtocol,
    words: Vec<OsString>,
    /// Where its program is, if it was found.
    pub program: Option<PathBuf>,
    writable: Vec<PathBuf>,
}

/// A path from the configuration: `~` is the home folder, and a relative one starts at the root.
pub fn expand(path: &str, host: &Host, root: &Path) -> PathBuf {
    root.join(host.expand(Path::new(path)))
}

impl Agent {
    pub fn named(name: &str, config: &Config, host: &Host, root: &Path) -> Self {
        let table = config.agents.get(name).cloned().unwrap_or_default();
        let by_program = || Preset::of_program(table.command.as_ref()?.first()?);
        let preset = Preset::named(table.preset.as_deref().unwrap_or(name));
        let protocol = table.protocol.unwrap_or(if preset.is_some() {
            AgentProtocol::Acp
        } else {
            AgentProtocol::Command
        });
        let preset = preset.or_else(by_program);
        let words: Vec<OsString> = match (&table.command, preset) {
            (Some(command), _) => command.iter().map(OsString::from).collect(),
            (None, Some(preset)) => preset.command.iter().map(OsString::from).collect(),
            (None, None) if name == REHEARSAL_AGENT => {
                vec![host.program.clone().into(), REHEARSAL_ARGUMENT.into()]
            }
            (None, None) => vec![name.into()],
        };
        let search = table.env.get("PATH").map(OsString::from).or_else(|| host.path.clone());
        let program =
            words.first().and_then(|word| which::which_in(host.expand(Path::new(word)), search, root).ok());
        let writable = table.writable.iter().map(|path| expand(path, host, root)).collect();
        Self {
            name: name.to_owned(),
            model: None,
            env: table.env,
            preset,
            protocol,
            words,
            program,
            writable,
        }
    }

    pub fn of_role(role: &str, config: &Config, host: &Host, root: &Path) -> Self {
        let choice = config.choice(role);
        Self { model: choice.model, ..Self::named(&choice.agent, config, host, root) }
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        self.env
            .get(name)
            .map(OsString::from)
            .or_else(|| std::env::var_os(name))
            .filter(|value| !value.is_empty())
    }

    /// The command line, or why there is none and how to get one.
    pub fn command(&self) -> Result<Vec<OsString>> {
        let Some(program) = &self.program else {
            let wanted = self.words.first().cloned().unwrap_or_default();
            let message =
                format!("The agent `{}` is not installed: `{}` was not found.", self.name, wanted.display());
            let hint = match self.preset {
                Some(preset) => format!("Install it with `{}`, or choose another agent.", preset.install),
                None => {
                    format!("Install it, or correct `command` under [agents.{}] in {FILE_NAME}.", self.name)
                }
            };
            return Err(Problem::new(Code::MissingAgent, message).hint(hint).suggest(Suggestion::Diagnose));
        };
        Ok([program.into()].into_iter().chain(self.words.iter().skip(1).cloned()).collect())
    }

    pub fn driver(&self) -> Driver {
        match self.protocol {
            AgentProtocol::Command => Driver::Command,
            AgentProtocol::Acp => Driver::Acp { preset: self.preset, model: self.model.clone() },
        }
    }

    /// What it may write beyond a turn's own folders: its state, and what the configuration names.
    pub fn writable(&self, host: &Host) -> Vec<PathBuf> {
        let home = self.env.get("HOME").map_or_else(|| host.home.clone(), PathBuf::from);
        let state = self
            .preset
            .map(|preset| preset.prepare_state(&home, |name| self.variable(name).map(PathBuf::from)));
        state.into_iter().flatten().chain(self.writable.iter().cloned()).collect()
    }

    pub fn key_variable(&self) -> Option<&'static str> {
        self.preset?.key_variables.iter().copied().find(|name| self.variable(name).is_some())
    }

    /// Without a key a client runs on a subscription, and what it reports is the price that a key would have paid.
    pub fn estimates_cost(&self) -> bool {
        self.preset.is_some() && self.key_variable().is_none()
    }
}
