//! What plugins say of a branch, as far as they can where no agent runs and nobody can be asked.

use tripdeck_protocol::text::listed;

use crate::config::{AskInCi, CiTable};
use crate::plugins::{PluginSet, Ruling, Scene, Span, fingerprint};
use crate::run::records::{PluginFinding, Severity};
use crate::sys::Result;
use crate::wire::FindingSource;

/// Only its run knows whether a document is a review, a report or a plan.
const UNKNOWN_KIND: &str = "history";

pub(super) struct Found {
    pub id: String,
    pub finding: PluginFinding,
    pub source: FindingSource,
}

/// Role policies see the branch as one turn with no role, and then at the gate `merge`.
pub(super) fn in_code(plugins: &PluginSet, scene: &Scene, span: &Span, ci: &CiTable) -> Result<Vec<Found>> {
    let mut findings = plugins.diff(scene, span)?;
    let mut sources = vec![FindingSource::Validator; findings.len()];

    let mut rulings = plugins.changes(scene, span, span)?;
    let at_gate = plugins.gate(scene, "merge", span)?;
    let new: Vec<Ruling> = at_gate.into_iter().filter(|ruling| !rulings.contains(ruling)).collect();
    rulings.extend(new);
    for Ruling { plugin, ask, reason, mut paths } in rulings {
        let severity = if ask && ci.ask == AskInCi::Warning { Severity::Warning } else { Severity::Error };
        let source = if ask { FindingSource::Ask } else { FindingSource::Deny };
        let is_about_all = paths.is_empty();

        // A warning that says the same stands for the ruling, since it may have the line.
        let mut covered = Vec::new();
        for (finding, its_source) in findings.iter_mut().zip(&mut sources) {
            let says_same = finding.plugin == plugin && finding.message.starts_with(&reason);
            if says_same
                && finding.severity == Severity::Warning
                && finding.file.as_ref().is_some_and(|file| paths.contains(file))
            {
                (finding.severity, *its_source) = (severity, source);
                covered.extend(finding.file.clone());
            }
        }
        paths.retain(|path| !covered.contains(path));
        if is_about_all || !paths.is_empty() {
            findings.extend(PluginFinding::on_each(&plugin, severity, &reason, &paths));
            sources.resize(findings.len(), source);
        }
    }

    let ids = fingerprint::of_code(span, &findings)?;
    let all = ids.into_iter().zip(findings).zip(sources);
    Ok(all.map(|((id, finding), source)| Found { id, finding, source }).collect())
}

/// Nothing that lands goes unread, so a secret in a run's document is found too.
pub(super) fn in_document(
    plugins: &PluginSet,
    scene: &Scene,
    span: &Span,
    path: &str,
    text: &str,
) -> Result<Vec<Found>> {
    let findings = plugins.document(scene, UNKNOWN_KIND, path, text, span)?;
    let all = fingerprint::of_document(text, &findings).into_iter().zip(findings);
    Ok(all.map(|(id, finding)| Found { id, finding, source: FindingSource::Validator }).collect())
}

/// What a run would have asked these plugins too, a clause each.
pub(super) fn skipped(plugins: &PluginSet) -> Vec<String> {
    let mut skipped = Vec::new();
    let policies = plugins.policy_names();
    if !policies.is_empty() {
        skipped.push(format!(
            "whatever {} may say on commands and other tool calls, on particular roles or models, and at gates other than `merge`",
            named(&policies)
        ));
    }
    if plugins.validates() {
        skipped.push(format!(
            "whatever {} may say on particular kinds of agents' documents",
            named(&plugins.validator_names())
        ));
    }
    skipped
}

fn named(plugins: &[String]) -> String {
    listed(&plugins.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>())
}
