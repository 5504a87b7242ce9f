//! Asks plugins about work that is already done, or about an author's cases. No agent runs.

use std::path::Path;

use super::plugin_tables;
use crate::plugins::{
    Candidate, InFolder, PluginSet, Scene, Span, author, fingerprint, pin, table, unwaived, unwaived_in_code,
};
use crate::query::Subject;
use crate::repository::{Engine, OwnRun};
use crate::run::{Depth, Run, facts};
use crate::sys::{Host, Result};
use crate::wire::{CaseResult, Convert, PluginFinding, PluginTrial, PluginVersion};

pub fn validate(subject: &Subject) -> Result<Vec<PluginFinding>> {
    let Some(run) = subject.own() else { return Ok(Vec::new()) };
    findings(&switched_on(&run.repository.engine, &run.home())?, run)
}

/// The plugin sees the run's code as if one turn had written it.
pub fn on_run(run: &OwnRun, name: &str, settings: Option<&str>) -> Result<PluginTrial> {
    let mut table = plugin_tables::table_of(&run.repository, name)?.unwrap_or_default();
    if let Some(json) = settings {
        table.settings = table::settings_of(json)?;
    }
    let plugins = PluginSet::installed(&run.host, &[plugin_tables::pin_of(&run.repository, name, table)?])?;
    let mut rulings = Vec::new();
    for lane in run.lanes() {
        let span = Span::of(&lane)?;
        rulings.extend(plugins.changes(&Scene::of(&lane), &span, &span)?);
    }
    Ok(PluginTrial { findings: findings(&plugins, run)?, rulings: rulings.convert() })
}

pub fn build(host: &Host, project: &Path) -> Result<PluginVersion> {
    Ok(author::build_plugin(host, project)?.offer.plugin.convert())
}

pub fn test(
    host: &Host,
    project: &Path,
    plugin: Option<Candidate>,
    usual: &Scene,
) -> Result<Vec<CaseResult>> {
    let plugin = plugin.map_or_else(|| author::build_plugin(host, project), Ok)?;
    let result = |case: author::CaseResult| CaseResult {
        passed: case.passed(),
        name: case.name,
        expected: case.expected,
        answers: case.answers,
        log: case.log,
    };
    Ok(author::test_plugin(&plugin, host, project, usual)?.into_iter().map(result).collect())
}

fn switched_on(engine: &Engine, root: &Path) -> Result<PluginSet> {
    PluginSet::installed(
        &engine.host,
        &pin::all(&engine.host, &engine.project_config(root)?, &InFolder(root))?,
    )
}

fn findings(plugins: &PluginSet, run: &Run) -> Result<Vec<PluginFinding>> {
    if !plugins.validates() {
        return Ok(Vec::new());
    }
    let mut findings = Vec::new();
    for lane in run.lanes() {
        findings.extend(unwaived_in_code(plugins, &lane, &Span::of(&lane)?)?);
    }
    let first = run.first_lane();
    let span = Span::of(&first)?;
    for document in run.protocol().published(&run.documents().read(Depth::Whole)?, &facts::committed(run)?) {
        let found =
            plugins.document(&Scene::of(&first), &document.kind, &document.path, &document.text, &span)?;
        findings.extend(unwaived(run, &found, &fingerprint::of_document(&document.text, &found))?);
    }
    Ok(findings.convert())
}
