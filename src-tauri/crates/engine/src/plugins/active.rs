//! One plugin with its settings and grants, ready to be asked.

use std::collections::HashSet;
use std::sync::Arc;

use tripdeck_plugin_host::{
    self as wasm, BadSettings, Call, Capability, Context, Decision, Diff, Fault, Finding, Plugin, Settings,
    Status,
};

use super::compile::compile;
use super::span::Reviewed;
use super::{Ruling, Scene};
use crate::config::{Pin, suggest, wrong};
use crate::run::records::{PluginFinding, Severity};
use crate::sys::{Code, Host, PluginAction, Problem, Result, Suggestion};

pub(super) struct Active {
    pub plugin: Arc<Plugin>,
    pin: Pin,
    settings: Settings,
}

impl Active {
    pub fn of(host: &Host, pin: &Pin, bytes: &[u8]) -> Result<Self> {
        let plugin = compile(host, bytes).map_err(|refusal| failure(pin, refusal))?;
        let settings = plugin.settings(&pin.settings).map_err(|error| explain(pin, error))?;
        Ok(Self { plugin, pin: pin.clone(), settings })
    }

    pub fn name(&self) -> &str {
        &self.pin.name
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.pin.granted.iter().any(|name| name == capability.name)
    }

    /// One that has nothing of `wit/capabilities` may be older than that gate, and take it for the end of a run.
    pub fn knows_turn_gate(&self) -> bool {
        self.pin.granted.iter().any(|name| name != Capability::TRACKED_FILES.name)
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
        let granted = scene.sight.granted(&self.pin.granted, reviewed)?;
        let Scene { run, protocol, role, task, repo, iteration, .. } = scene.clone();
        let settings = self.settings.clone();
        let context = Context { run, protocol, role, task, repo, iteration, details: Vec::new(), settings };
        function(&self.plugin, Call { context, granted, log }).map_err(|fault| failure(&self.pin, fault))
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

/// `what` reads on from the plugin's name.
pub(super) fn failure(pin: &Pin, what: impl std::fmt::Display) -> Problem {
    let name = &pin.name;
    let version = pin.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    let (remedy, action) = match pin.digest {
        Some(_) => ("Install a version that works", PluginAction::Install),
        None => ("Install it", PluginAction::Sync),
    };
    Problem::new(
        Code::Plugin,
        format!("The plugin `{name}`{version} {}.", what.to_string().trim_end_matches('.')),
    )
    .hint(format!("{remedy}, or switch it off. Then reload the settings and resume any blocked run."))
    .suggest(Suggestion::plugin(action, None))
    .suggest(Suggestion::plugin(PluginAction::Disable, Some(name)))
    .suggest(Suggestion::Reload { run: None })
}

fn explain(pin: &Pin, error: BadSettings) -> Problem {
    let hint = match &error {
        BadSettings::Fault(fault) => return failure(pin, fault),
        BadSettings::Refused(reason) if super::file_settings::is_about_a_file(reason, &pin.settings) => {
            return Problem::new(Code::Config, reason).hint("Correct that file.");
        }
        BadSettings::Unknown { known, .. } if known.is_empty() => "This plugin has no settings.".to_owned(),
        BadSettings::Unknown { name, known } => {
            suggest(name, &known.iter().map(String::as_str).collect::<Vec<_>>())
        }
        BadSettings::Missing { name, expected } => format!("Set `{name}` to {expected}."),
        BadSettings::WrongKind { .. } | BadSettings::Refused(_) => "Look up its settings.".to_owned(),
    };
    wrong(format!("in [plugins.{}], {}", pin.name, error.to_string().trim_end_matches('.')), hint)
        .suggest(Suggestion::plugin(PluginAction::Inspect, Some(&pin.name)))
}
