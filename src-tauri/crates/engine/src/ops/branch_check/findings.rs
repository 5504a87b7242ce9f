//! What plugins say of a branch, as far as they can where no agent runs and nobody can be asked.

use tripdeck_protocol::text::listed;

use crate::config::{AskInCi, CiTable};
use crate::plugins::{PluginSet, Ruling, Scene, Span, fingerprint};
use crate::run::records::{PluginFinding, Severity};
use crate::sys::Result;
use crate::wire::FindingSource;

pub(super) struct Found {
    pub id: String,
    pub finding: PluginFinding,
    pub source: FindingSource,
}

/// Role policies see the branch as one turn with no role, and then at the gate `merge`.
pub(super) fn all(plugins: &PluginSet, scene: &Scene, span: &Span, ci: &CiTable) -> Result<Vec<Found>> {
    let mut findings = plugins.diff(scene, span)?;
    let mut sources = vec![FindingSource::Validator; findings.len()];

    let mut rulings = plugins.changes(scene, span, span)?;
    let at_gate = plugins.gate(scene, "merge", span)?;
    let new: Vec<Ruling> = at_gate.into_iter().filter(|ruling| !rulings.contains(ruling)).collect();
    rulings.extend(new);
    for Ruling { plugin, ask, reason, paths } in rulings {
        let severity = if ask && ci.ask == AskInCi::Warning { Severity::Warning } else { Severity::Error };
        findings.extend(PluginFinding::on_each(&plugin, severity, &reason, &paths));
        sources.resize(findings.len(), if ask { FindingSource::Ask } else { FindingSource::Deny });
    }

    let ids = fingerprint::of_code(span, &findings)?;
    let all = ids.into_iter().zip(findings).zip(sources);
    Ok(all.map(|((id, finding), source)| Found { id, finding, source }).collect())
}

/// What a run would have asked these plugins too, a clause each.
pub(super) fn skipped(plugins: &PluginSet) -> Vec<String> {
    let mut skipped = Vec::new();
    let policies = plugins.policy_names();
    if !policies.is_empty() {
        skipped.push(format!(
            "any rules of {} on commands and other tool calls, on particular roles or models, and at gates other than `merge`",
            listed(&policies)
        ));
    }
    if plugins.validates() {
        skipped.push(format!("any rules of {} on agents' documents", listed(&plugins.validator_names())));
    }
    skipped
}
