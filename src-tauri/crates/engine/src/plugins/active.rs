//! One plugin with its settings and grants, ready to be asked.

use std::collections::HashSet;
use std::sync::Arc;

use tripdeck_plugin_host::{
    self as wasm, BadSettings, Call, Capability, Context, Decision, Diff, Fault, Finding, Plugin, Settings,
    Status,
};

use super::compile::compile;
use super::span::Reviewed;
use super::{Pin, Ruling, Scene};
use crate::config::{suggest, wrong};
use crate::{Code, Host, PluginFinding, Problem, Result, Severity};

pub(super) struct Active {
    pub plugin: Arc<Plugin>,
    pin: Pin,
    settings: Settings,
}

impl Active {
    pub fn of(host: &Host, pin: &Pin, bytes: &[u8]) -> Result<Self> {
        let plugin = compile(host, bytes).map_err(|refusal| pin.failure(refusal))?;
        let settings = plugin.settings(&pin.settings).map_err(|error| explain(pin, error))?;
        Ok(Self { plugin, pin: pin.clone(), settings })
    }

    pub fn name(&self) -> &str {
        &self.pin.name
    }

    /// Makes one call, in which any fault is named as this plugin's.
    pub fn ask<T>(
        &self,
        scene: &Scene,
        reviewed: Option<&dyn Reviewed>,
        function: impl FnOnce(&Plugin, Call) -> std::result::Result<T, Fault>,
    ) -> Result<T> {
        self.ask_logged(scene, reviewed, None, function)
    }

    pub fn ask_logged<T>(
        &self,
        scene: &Scene,
        reviewed: Option<&dyn Reviewed>,
        log: Option<&mut String>,
        function: impl FnOnce(&Plugin, Call) -> std::result::Result<T, Fault>,
    ) -> Result<T> {
        let may_read = self.pin.granted.iter().any(|name| name == Capability::TRACKED_FILES.name);
        let files = reviewed.filter(|_| may_read).map(Reviewed::files).transpose()?;
        let Scene { run, protocol, role, task, repo, iteration } = scene.clone();
        let (details, settings) = (Vec::new(), self.settings.clone());
        let context = Context { run, protocol, role, task, repo, iteration, details, settings };
        function(&self.plugin, Call { context, files, log }).map_err(|fault| self.pin.failure(fault))
    }

    pub fn finding(&self, Finding { severity, file, line, message, fix }: Finding) -> PluginFinding {
        let severity = match severity {
            wasm::Severity::Error => Severity::Error,
            wasm::Severity::Warning => Severity::Warning,
        };
        PluginFinding { plugin: self.name().to_owned(), severity, file, line, message, fix }
    }

    /// A ruling names only paths of the change that it is `about`, since they may be undone.
    pub fn ruling(&self, decision: Decision, about: Option<&Diff>) -> Option<Ruling> {
        let (ask, mut objection) = match decision {
            Decision::Allow => return None,
            Decision::Ask(objection) => (true, objection),
            Decision::Deny(objection) => (false, objection),
        };
        let changed = about.iter().flat_map(|diff| &diff.files).flat_map(|file| match &file.status {
            Status::Renamed(old) => vec![old, &file.path],
            _ => vec![&file.path],
        });
        let changed: HashSet<&String> = changed.collect();
        objection.paths.retain(|path| changed.contains(path));
        Some(Ruling { plugin: self.name().to_owned(), ask, reason: objection.reason, paths: objection.paths })
    }
}

impl Pin {
    /// `what` reads on from the plugin's name.
    pub(super) fn failure(&self, what: impl std::fmt::Display) -> Problem {
        let (name, what) = (&self.name, what.to_string());
        let version = self.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
        let remedy = match self.digest {
            Some(_) => "Install a version that works",
            None => "Install it with `tripdeck plugin sync` or `tripdeck plugin install`",
        };
        Problem::new(Code::Plugin, format!("The plugin `{name}`{version} {}.", what.trim_end_matches('.')))
            .hint(format!(
                "{remedy}, or remove it from tripdeck.toml with `tripdeck plugin disable {name}`. \
                 A blocked run then goes on with `tripdeck resume RUN --reload`."
            ))
    }
}

fn explain(pin: &Pin, error: BadSettings) -> Problem {
    let hint = match &error {
        BadSettings::Fault(fault) => return pin.failure(fault),
        BadSettings::Unknown { known, .. } if known.is_empty() => "This plugin has no settings.".to_owned(),
        BadSettings::Unknown { name, known } => {
            suggest(name, &known.iter().map(String::as_str).collect::<Vec<_>>())
        }
        BadSettings::Missing { name, expected } => format!("Set `{name}` to {expected}."),
        BadSettings::WrongKind { .. } | BadSettings::Refused(_) => {
            format!("`tripdeck plugin inspect {}` describes its settings.", pin.name)
        }
    };
    wrong(format!("in [plugins.{}], {}", pin.name, error.to_string().trim_end_matches('.')), hint)
}
