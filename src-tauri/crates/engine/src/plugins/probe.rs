//! Asks one plugin, which need not be switched on, about changes that are already made.

use tripdeck_git::Commit;
use tripdeck_plugin_host::{Capability, Diff, Table};

use super::active::{Active, failure};
use super::compile::compile;
use super::file_settings::{self, ProjectFiles};
use super::{Candidate, Ruling, Scene, Sight, Span};
use crate::run::records::PluginFinding;
use crate::sys::{Host, Result};

pub struct Probe(Active);

/// All that a plugin has against a change. It says nothing twice about one file.
#[derive(Default)]
pub struct Objections {
    pub findings: Vec<PluginFinding>,
    pub rulings: Vec<Ruling>,
}

impl Probe {
    pub fn new(host: &Host, plugin: &Candidate, settings: Table, project: &dyn ProjectFiles) -> Result<Self> {
        let mut pin = plugin.pin(settings);
        let compiled = compile(host, &plugin.bytes).map_err(|refusal| failure(&pin, refusal))?;
        pin.settings = file_settings::filled(&compiled, pin.settings, project)?;
        Active::of(host, &pin, &plugin.bytes).map(Self)
    }

    /// What it would read in a run, and a past commit does not have.
    pub fn misses(&self) -> Vec<&'static str> {
        let Self(active) = self;
        let sees_checks = active.has(Capability::CHECKS) || active.has(Capability::CHECK_FILES);
        let parts = [
            (sees_checks, "the results of checks"),
            (active.has(Capability::ACTORS), "which agents took part"),
        ];
        parts.into_iter().filter_map(|(is_read, what)| is_read.then_some(what)).collect()
    }

    /// The plugin sees the commit as the change of a whole run, made in one turn by nobody that it knows.
    pub fn commit(&self, span: &Span, commit: &Commit) -> Result<Objections> {
        let commits = commit.parent.clone().map(|parent| (parent, commit.id.clone()));
        self.ask(span, &span.diff()?, Sight { commits, ..Sight::default() })
    }

    /// It sees the lines of one file only, so that no finding there is crowded out.
    pub fn change_at(&self, span: &Span, path: &str) -> Result<Objections> {
        let mut diff = span.diff()?;
        diff.files.iter_mut().filter(|file| file.path != path).for_each(|file| file.hunks.clear());
        self.ask(span, &diff, Sight::default())
    }

    fn ask(&self, span: &Span, diff: &Diff, sight: Sight) -> Result<Objections> {
        let Self(active) = self;
        let scene =
            Scene { run: "replay".to_owned(), protocol: "check".to_owned(), sight, ..Scene::default() };
        let found = active.ask(&scene, Some(span), |plugin, call| plugin.check_diff(call, diff))?;
        let findings: Vec<PluginFinding> = found.into_iter().map(|finding| active.finding(finding)).collect();

        let mut decisions =
            active.ask(&scene, Some(span), |plugin, call| plugin.judge_changes(call, diff, diff))?;
        for gate in ["done", "merge"] {
            decisions
                .extend(active.ask(&scene, Some(span), |plugin, call| plugin.judge_gate(call, gate, diff))?);
        }
        let mut rulings: Vec<Ruling> = Vec::new();
        for ruling in decisions.into_iter().filter_map(|decision| active.ruling(decision, Some(diff))) {
            let is_found = |path: &String| findings.iter().any(|finding| finding.file.as_ref() == Some(path));
            let is_covered = !ruling.paths.is_empty() && ruling.paths.iter().all(is_found);
            if !is_covered && !rulings.contains(&ruling) {
                rulings.push(ruling);
            }
        }
        Ok(Objections { findings, rulings })
    }
}
