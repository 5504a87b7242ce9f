//! Validators: they see each document before it is published, and the diff after each change and among the checks.

use tripdeck_protocol::CheckResult;

use super::{Flow, Lane, Runner};
use crate::plugins::{Scene, Span};
use crate::store::{Accepted, Rulings};
use crate::{PluginFinding, Result, RunFinding, Severity, host};

/// An agent is told of this many errors at once.
const MOST_TOLD: usize = 30;

fn errors<'a>(findings: impl IntoIterator<Item = &'a PluginFinding>) -> Vec<String> {
    let errors = findings.into_iter().filter(|finding| finding.severity == Severity::Error);
    errors
        .take(MOST_TOLD)
        .map(|finding| format!("The plugin {} objects: {finding}", finding.plugin))
        .collect()
}

/// What was looked at, and by whose doing.
pub(super) struct Look<'a> {
    pub turn: &'a str,
    pub role: &'a str,
    pub lane: &'a Lane,
}

impl Runner {
    /// Feedback on a turn's documents, and on its summary, which becomes a commit's message.
    pub(super) fn validate_documents(
        &self,
        accepted: &Accepted,
        scene: &Scene,
        span: &Span,
    ) -> Flow<Vec<String>> {
        let (turn, mut feedback) = (&accepted.turn, Vec::new());
        for output in &turn.outputs {
            let Some(text) = accepted.work.files.get(&output.file) else { continue };
            let path = output.target.as_ref().unwrap_or(&output.file);
            let found = self.guard()?.document(scene, &output.kind, path, text, span)?;
            feedback.extend(errors(&found));
            let entries = found.into_iter().map(|finding| {
                let finding = PluginFinding { file: Some(path.clone()), ..finding };
                entry(&turn.id, &turn.role, true, quote(Some(text.as_bytes()), &finding), finding)
            });
            self.record_findings(entries.collect(), |known| {
                known.document && known.finding.file.as_ref() == Some(path)
            })?;
        }
        Ok(feedback)
    }

    /// Records what validators find in the code, beside `denials`, and returns the former.
    pub(super) fn validate_code(
        &self,
        look: Look,
        scene: &Scene,
        span: &Span,
        denials: Vec<PluginFinding>,
    ) -> Flow<Vec<PluginFinding>> {
        let (found, prefix) = (self.guard()?.diff(scene, span)?, look.lane.run.prefix());
        let entries = found.iter().cloned().chain(denials).map(|finding| {
            let bytes = finding.file.as_ref().and_then(|file| look.lane.objects.file(&span.to, file));
            let (quote, file) = (
                quote(bytes.as_deref(), &finding),
                finding.file.as_ref().map(|file| format!("{prefix}{file}")),
            );
            entry(look.turn, look.role, false, quote, PluginFinding { file, ..finding })
        });
        let is_here = |known: &RunFinding| {
            !known.document && known.finding.file.as_ref().is_none_or(|file| file.starts_with(&prefix))
        };
        self.record_findings(entries.collect(), is_here)?;
        Ok(found)
    }

    /// An error in a file that the turn did not touch is not its to mend. The checks bring it up.
    pub(super) fn own_errors(found: &[PluginFinding], changed: &[String]) -> Vec<String> {
        errors(found.iter().filter(|finding| finding.file.as_ref().is_none_or(|file| changed.contains(file))))
    }

    pub(super) fn check_with_plugins(&self, lane: &Lane, id: &str) -> Flow<Vec<CheckResult>> {
        if self.guard()?.is_empty() {
            return Ok(Vec::new());
        }
        let (scene, span) = (lane.run.scene(), lane.run.span_to(&lane.accepted())?);
        let errors =
            errors(&self.validate_code(Look { turn: id, role: "lead", lane }, &scene, &span, Vec::new())?);
        self.run.store.update(|rulings: &mut Rulings| rulings.held.remove(lane.run.repo()))?;
        Ok(vec![CheckResult {
            skipped: false,
            repo: None,
            name: "plugins".to_owned(),
            command: format!("tripdeck check {}", self.run.record.name),
            failure: (!errors.is_empty()).then(|| "found errors".to_owned()),
            log: errors.join("\n"),
        }])
    }

    /// `fresh` is all that holds now of what `covers` picks out.
    fn record_findings(
        &self,
        mut fresh: Vec<RunFinding>,
        covers: impl Fn(&RunFinding) -> bool,
    ) -> Result<()> {
        self.run.store.update(|rulings: &mut Rulings| {
            for known in rulings.findings.iter_mut().filter(|known| known.open && covers(known)) {
                // Lines move as the code around them changes.
                let is_same = |new: &RunFinding| {
                    new.quote == known.quote
                        && known.finding == PluginFinding { line: known.finding.line, ..new.finding.clone() }
                };
                match fresh.iter().position(is_same) {
                    Some(index) => known.finding = fresh.remove(index).finding,
                    None => known.open = false,
                }
            }
            rulings.findings.append(&mut fresh);
        })
    }
}

fn entry(
    turn: &str,
    role: &str,
    document: bool,
    quote: Option<String>,
    finding: PluginFinding,
) -> RunFinding {
    RunFinding {
        finding,
        turn: turn.to_owned(),
        role: role.to_owned(),
        document,
        quote,
        open: true,
        found_at: host::instant(),
    }
}

fn quote(file: Option<&[u8]>, finding: &PluginFinding) -> Option<String> {
    let line = file?.split(|byte| *byte == b'\n').nth(finding.line?.checked_sub(1)? as usize)?;
    Some(tripdeck_protocol::text::excerpt(&String::from_utf8_lossy(line), 200))
}
