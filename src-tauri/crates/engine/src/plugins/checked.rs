//! What the checks have shown of some code, as the capabilities `checks` and `check-files` show it.

use std::sync::Arc;

use tripdeck_evidence::Outcome;
use tripdeck_plugin_host::seen::{Check, CheckFile, CheckResult, Checks, Dispute, Ending, Judgment, Seen};

use super::Span;
use crate::run::Lane;
use crate::run::evidence::RunEvidence;
use crate::run::records::{CheckResults, Checked, Judged, ProducedFile};
use crate::sys::{Problem, Result};

/// For a lane that is about to go, so it is all read at once.
pub fn of_passing_lane(lane: &Lane, results: &CheckResults, evidence: &RunEvidence) -> Result<Seen> {
    let checks = Checks {
        configured: configured(lane),
        results: Some(shown_results(lane, results)?),
        evidence: judgment(evidence),
    };
    Ok(Seen { checks, check_files: read_files(lane, results)?, ..Seen::default() })
}

pub(super) fn checks(lane: &Lane, span: Option<&Span>) -> Result<Checks> {
    let mut checks = Checks { configured: configured(lane), ..Checks::default() };
    let Some(span) = span else { return Ok(checks) };
    if let Some(results) = results_on(lane, span)? {
        checks.results = Some(shown_results(lane, &results)?);
    }
    let judged: Judged = lane.store.get_or_default()?;
    if judged.subject.as_ref().is_some_and(|it| is_current(lane, span, [&it.base, &it.tree], it.revision)) {
        checks.evidence = judgment(&RunEvidence::of_lanes([(lane.clone(), judged)])?);
    }
    Ok(checks)
}

pub(super) fn files(lane: &Lane, span: &Span) -> Result<Vec<(CheckFile, Arc<[u8]>)>> {
    results_on(lane, span)?.map_or(Ok(Vec::new()), |results| read_files(lane, &results))
}

fn results_on(lane: &Lane, span: &Span) -> Result<Option<CheckResults>> {
    let last: Option<CheckResults> = lane.store.get()?;
    Ok(last.filter(|it| is_current(lane, span, [&it.base, &it.tree], it.revision)))
}

/// Whether a result is about this very change, under the settings that the run has now.
fn is_current(lane: &Lane, span: &Span, trees: [&tripdeck_git::TreeId; 2], revision: u32) -> bool {
    trees == [&span.from, &span.to] && revision == lane.run.record.settings.revision
}

fn configured(lane: &Lane) -> Vec<Check> {
    let checks = lane.config.checks.iter();
    checks
        .map(|(name, check)| Check {
            name: name.clone(),
            command: check.line(),
            produces: check.produces.clone(),
        })
        .collect()
}

fn shown_results(lane: &Lane, results: &CheckResults) -> Result<Vec<CheckResult>> {
    let flaky = lane.store.get_or_default::<Checked>()?.flaky;
    let shown = |Outcome { check, failure, log, tests }| CheckResult {
        flaky: flaky.contains(&check),
        name: check,
        ending: failure.map_or(Ending::Passed, Ending::Failed),
        output: log,
        tests_passed: tests.passed_count,
        tests_skipped: tests.skipped_count,
        tests_failed: tests.failed.into_keys().collect(),
    };
    let skipped = |name: &String| CheckResult {
        ending: Ending::Skipped,
        ..shown(Outcome { check: name.clone(), ..Outcome::default() })
    };
    Ok(results.outcomes.iter().cloned().map(shown).chain(results.skipped.iter().map(skipped)).collect())
}

fn read_files(lane: &Lane, results: &CheckResults) -> Result<Vec<(CheckFile, Arc<[u8]>)>> {
    let mut files = Vec::new();
    for ProducedFile { check, path, folder, root, copy } in results.produced.iter().cloned() {
        let copy = lane.store.dir.join(copy);
        let bytes = std::fs::read(&copy).map_err(Problem::at(&copy))?;
        files.push((CheckFile { check, path, folder, root }, bytes.into()));
    }
    Ok(files)
}

fn judgment(evidence: &RunEvidence) -> Option<Judgment> {
    let disputes = evidence.disputes.iter().map(|(dispute, accepted)| Dispute {
        text: dispute.text.clone(),
        files: dispute.files.clone(),
        accepted: *accepted,
    });
    Some(Judgment {
        verdict: evidence.verdict?.name().to_owned(),
        grounds: evidence.grounds.clone(),
        disputes: disputes.collect(),
        suppressions: evidence.suppressions.clone(),
    })
}
