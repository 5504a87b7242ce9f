//! Asks plugins about work that is already done. No agent runs, and nothing is written.

use std::path::Path;

use super::enable::settings_of;
use super::{Guard, Scene, Span, pin};
use crate::config::Config;
use crate::run::Run;
use crate::{BranchCheck, Code, Host, PluginFinding, PluginTrial, Problem, Repository, Result};

impl Repository {
    /// Puts what `HEAD` has changed since it left `base` to the validators that are switched on.
    pub fn check_branch(&self, base: &str) -> Result<BranchCheck> {
        let hint = "Name a branch, tag or commit. In CI, fetch it with its history first.";
        let commit = |revision: &str| {
            let unknown =
                || Problem::new(Code::NotFound, format!("`{revision}` is not a commit here.")).hint(hint);
            self.git.resolve(revision).ok_or_else(unknown)
        };
        let (start, to) = (commit(base)?, commit("HEAD")?);
        let from = self.git.objects()?.merge_base(&start, &to).ok_or_else(|| {
            Problem::new(Code::Refused, format!("`{base}` and HEAD have no commit in common.")).hint(hint)
        })?;
        let guard = switched_on(&self.host, &self.git.root)?;
        let run = self.git.current_branch().unwrap_or_else(|| "HEAD".to_owned());
        let scene = Scene { run, protocol: "check".to_owned(), ..Scene::default() };
        Ok(BranchCheck {
            validators: guard.validators().map(|active| active.name().to_owned()).collect(),
            findings: guard.diff(&scene, &Span { git: self.git.clone(), from, to })?,
        })
    }

    /// What the validators that are switched on now find in a run. They do not see another tool's.
    pub fn validate_run(&self, name: &str) -> Result<Vec<PluginFinding>> {
        let Some(run) = self.find_own(name)? else { return Ok(Vec::new()) };
        findings(&switched_on(&self.host, &run.home())?, &run)
    }

    /// What an installed plugin would say of a run's documents, and of its code as if one turn had written it.
    ///
    /// `settings` is the text of a JSON object; without it, those of the plugin's table hold.
    pub fn try_plugin(&self, name: &str, settings: Option<&str>, run: &str) -> Result<PluginTrial> {
        let settings = match settings {
            Some(json) => settings_of(json)?,
            None => self.plugin_tables()?.remove(name).unwrap_or_default().settings,
        };
        let (guard, run) = (Guard::installed(&self.host, &[self.pin_with(name, settings)?])?, self.own(run)?);
        let mut rulings = Vec::new();
        for (scene, span) in run.spans()? {
            rulings.extend(guard.changes(&scene, &span, &span)?);
        }
        Ok(PluginTrial { findings: findings(&guard, &run)?, rulings })
    }
}

fn switched_on(host: &Host, root: &Path) -> Result<Guard> {
    Guard::installed(host, &pin(host, &Config::load(root)?)?)
}

fn findings(guard: &Guard, run: &Run) -> Result<Vec<PluginFinding>> {
    if !guard.validates() {
        return Ok(Vec::new());
    }
    let (spans, mut findings) = (run.spans()?, Vec::new());
    for (scene, span) in &spans {
        findings.extend(guard.diff(scene, span)?);
    }
    for ((scene, span), document) in spans.iter().take(1).cycle().zip(run.outputs()?) {
        findings.extend(guard.document(scene, &document.kind, &document.path, &document.text, span)?);
    }
    Ok(findings)
}
