//! From an agent's name to the program that plays it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tripdeck_agents::{Driver, Preset, Wishes};
use tripdeck_sandbox::{Grant, Machine};

use super::sandbox::grants_of;
use super::{AgentProtocol, Config, FILE_NAME};
use crate::sys::{Code, Host, Problem, Result, Suggestion};

/// The built-in scripted agent, which knows only the rehearsal's project.
pub const REHEARSAL_AGENT: &str = "scripted-rehearsal";
/// The first argument of a program that is started as that agent.
pub const REHEARSAL_ARGUMENT: &str = "--internal-rehearsal-agent";

pub struct Agent {
    pub name: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub env: BTreeMap<String, String>,
    pub preset: Option<&'static Preset>,
    protocol: AgentProtocol,
    words: Vec<OsString>,
    /// Where its program is, if it was found.
    pub program: Option<PathBuf>,
    pub grants: Vec<Grant>,
    /// The user's machine, with its own variables.
    pub machine: Machine,
}

/// A path from the configuration: `~` is the home folder, and a relative one starts at the root.
pub fn expand(path: &str, host: &Host, root: &Path) -> PathBuf {
    root.join(host.expand(Path::new(path)))
}

impl Agent {
    pub fn cannot_start(&self, fault: &str) -> Problem {
        Problem::new(Code::Config, format!("The agent `{}` cannot start: {fault}", self.name))
    }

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
        let env = table.env.values();
        let search = env.get("PATH").map(OsString::from).or_else(|| host.path.clone());
        let program =
            words.first().and_then(|word| which::which_in(host.expand(Path::new(word)), search, root).ok());
        let mut machine =
            Machine::new(env.get("HOME").map_or_else(|| host.home.clone(), |home| root.join(home)));
        machine.variables.extend(env.iter().map(|(name, value)| (name.clone(), value.into())));
        let grants = grants_of(&table);
        Self {
            name: name.to_owned(),
            model: None,
            effort: None,
            env,
            preset,
            protocol,
            words,
            program,
            grants,
            machine,
        }
    }

    pub fn of_role(role: &str, config: &Config, host: &Host, root: &Path) -> Self {
        let choice = config.choice(role);
        Self {
            model: choice.model,
            effort: config.effort(role),
            ..Self::named(&choice.agent, config, host, root)
        }
    }

    /// The fallbacks of a role's agent that are installed, each with its own model.
    pub fn fallbacks_of(role: &str, config: &Config, host: &Host, root: &Path) -> Vec<Self> {
        let with_model = |name: &str| Self {
            model: config.agents.get(name).and_then(|table| table.model.clone()),
            ..Self::named(name, config, host, root)
        };
        let own = config.choice(role).agent;
        config.fallbacks(&own).into_iter().map(with_model).filter(|agent| agent.program.is_some()).collect()
    }

    /// What its arguments and its variables name on this machine.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let arguments = self.words.iter().skip(1).map(|word| word.to_string_lossy().into_owned());
        let moving = self.preset.map_or(&[][..], |preset| preset.moving_variables);
        let variables =
            self.env.iter().filter(|(name, _)| *name != "HOME" && !moving.contains(&name.as_str()));
        let mut files = Vec::new();
        for text in arguments.chain(variables.map(|(_, value)| value.clone())) {
            // It may be a shell line, an option with its value, or a list of paths.
            let words = shlex::split(&text).unwrap_or_default().into_iter().chain([text]);
            files.extend(words.flat_map(|word| {
                word.split(['=', ':']).chain([word.as_str()]).map(PathBuf::from).collect::<Vec<_>>()
            }));
        }
        files.retain(|path| path.is_absolute() && path.parent().is_some() && path.exists());
        files.sort();
        files.dedup();
        files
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
                    format!(
                        "Install it, or correct `command` under [agents.{}] in {FILE_NAME} or your own settings.",
                        self.name
                    )
                }
            };
            return Err(Problem::new(Code::MissingAgent, message).hint(hint).suggest(Suggestion::Diagnose));
        };
        Ok([program.into()].into_iter().chain(self.words.iter().skip(1).cloned()).collect())
    }

    pub fn driver(&self, wishes: Wishes) -> Driver {
        match self.protocol {
            AgentProtocol::Command => Driver::Command,
            AgentProtocol::Acp => Driver::Acp { preset: self.preset, wishes },
        }
    }

    /// The variable or the file with a key that its client bills.
    pub fn billed_key(&self) -> Option<String> {
        self.preset?.billed_key(&self.machine)
    }

    /// Without a key a client runs on a subscription, and what it reports is the price that a key would have paid.
    pub fn estimates_cost(&self) -> bool {
        self.preset.is_some() && self.billed_key().is_none()
    }
}
