//! A run's plugins, and the record of what they have found.
//!
//! Validators see each document before it is published, and the diff after each change and among the checks.

use std::sync::OnceLock;

use tripdeck_git::ObjectId;
use tripdeck_protocol::CheckResult;
use tripdeck_protocol::text::excerpt;

use super::actors::Acting;
use super::{PluginSet, PolicyResult, Scene, Span, ask_user};
use crate::run::records::{Answers, Decisions, PluginFinding, RunFinding, Severity};
use crate::run::store::Accepted;
use crate::run::{Lane, Needs, Run, Status};
use crate::sys::{Action, Code, Problem, Result, Suggestion, clock};

/// An agent is told of this many errors at once.
const MOST_TOLD: usize = 30;

/// Whose work is looked at.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub turn: &'a str,
    pub role: &'a str,
}

pub struct PluginGate {
    run: Run,
    plugins: OnceLock<PluginSet>,
}

impl PluginGate {
    pub fn new(run: &Run) -> Self {
        Self { run: run.clone(), plugins: OnceLock::new() }
    }

    /// They are loaded when they are first needed.
    pub fn plugins(&self) -> Result<&PluginSet> {
        if let Some(plugins) = self.plugins.get() {
            return Ok(plugins);
        }
        let run = &self.run;
        let plugins = PluginSet::load(&run.host, &run.record.settings.plugins, &run.store.plugins())?;
        Ok(self.plugins.get_or_init(|| plugins))
    }

    pub fn answers(&self) -> Result<Answers> {
        Ok(self.run.store.get_or_default::<Decisions>()?.answers)
    }

    /// What the policies say to opening a gate on the code as it is.
    pub fn judge_gate(&self, gate: &str) -> Result<PolicyResult> {
        let mut result = PolicyResult::default();
        if self.plugins()?.is_empty() {
            return Ok(result);
        }
        let subject = match gate {
            "plan" => "Going from the plan to the code",
            "rollback" => "Your proposal to roll back",
            "merge" => "Merging it",
            "release" => "Releasing it",
            _ => "Finishing the run",
        };
        for lane in self.run.lanes() {
            let span = Span::of(&lane)?;
            let mut scene = Scene::of(&lane);
            if ["merge", "rollback"].contains(&gate) {
                scene = scene.by(Acting::User);
            }
            let rulings = self.plugins()?.gate(&scene, gate, &span)?;
            result.add(&self.answers()?, subject, rulings, |_| format!("{gate} {}", span.to));
        }
        Ok(result)
    }

    /// For a gate that the user opens themselves. A question joins their queue, and fails the request.
    pub fn pass(&self, gate: &str) -> Result<()> {
        let name = self.run.name();
        let result = self.judge_gate(gate)?;
        if let Some(denial) = result.denials.first() {
            return Err(Problem::refused(format!("The gate `{gate}` of `{name}` is blocked. {denial}"))
                .hint("Change the code, or change the plugin's settings and reload them.")
                .suggest(Suggestion::reload(name)));
        }
        // Whoever proposes a rollback has answered any question about it.
        if result.questions.is_empty() || gate == "rollback" {
            return Ok(());
        }
        let store = &self.run.store;
        let reason = ask_user(store, result)?;
        if let Some(state) = store.state()? {
            store.put(&state.changed_to(Status::Waiting, Some(Needs::Policy), Some(reason.clone())))?;
        }
        Err(Problem::new(Code::Question, reason)
            .hint("Approve that, then try again.")
            .suggest(Suggestion::act(Action::Approve, name)))
    }

    /// Feedback on a turn's documents, and on its summary, which becomes a commit's message.
    pub fn validate_documents(&self, accepted: &Accepted, scene: &Scene, span: &Span) -> Result<Vec<String>> {
        let turn = &accepted.turn;
        let origin = Origin { turn: &turn.id, role: &turn.role };
        let mut feedback = Vec::new();
        for output in &turn.outputs {
            let Some(text) = accepted.work.files.get(&output.file) else { continue };
            let path = output.target.as_ref().unwrap_or(&output.file);
            let found = self.plugins()?.document(scene, &output.kind, path, text, span)?;
            feedback.extend(Self::errors(&found));
            let entries = found.into_iter().map(|finding| {
                let finding = PluginFinding { file: Some(path.clone()), ..finding };
                RunFinding { document: true, ..entry(origin, finding, Some(text.as_bytes())) }
            });
            self.record(entries.collect(), |known| {
                known.document && known.finding.file.as_ref() == Some(path)
            })?;
        }
        Ok(feedback)
    }

    /// Records what validators find in the code, beside `denials`, and returns the former.
    pub fn validate_code(
        &self,
        lane: &Lane,
        origin: Origin,
        scene: &Scene,
        span: &Span,
        denials: Vec<PluginFinding>,
    ) -> Result<Vec<PluginFinding>> {
        let found = self.plugins()?.diff(scene, span)?;
        let prefix = lane.prefix();
        let entries = found.iter().cloned().chain(denials).map(|finding| {
            let content = finding
                .line
                .and(finding.file.as_ref())
                .and_then(|file| lane.git.objects.file(&span.to, file));
            let file = finding.file.as_ref().map(|file| format!("{prefix}{file}"));
            entry(origin, PluginFinding { file, ..finding }, content.as_deref())
        });
        let is_here = |known: &RunFinding| {
            !known.document && known.finding.file.as_ref().is_none_or(|file| file.starts_with(&prefix))
        };
        self.record(entries.collect(), is_here)?;
        Ok(found)
    }

    /// The validators as one of the checks, if there are any plugins.
    pub fn check(&self, lane: &Lane, code: &ObjectId, id: &str) -> Result<Option<CheckResult>> {
        if self.plugins()?.is_empty() {
            return Ok(None);
        }
        let origin = Origin { turn: id, role: "lead" };
        let found = self.validate_code(lane, origin, &Scene::of(lane), &Span::to(lane, code)?, Vec::new())?;
        let errors = Self::errors(&found);
        self.run.store.update(|decisions: &mut Decisions| decisions.held.remove(&lane.id))?;
        Ok(Some(CheckResult {
            name: "plugins".to_owned(),
            command: format!("tripdeck check {}", self.run.name()),
            failure: (!errors.is_empty()).then(|| "found errors".to_owned()),
            log: errors.join("\n"),
            ..CheckResult::default()
        }))
    }

    /// The errors among some findings, as feedback.
    pub fn errors<'a>(findings: impl IntoIterator<Item = &'a PluginFinding>) -> Vec<String> {
        let errors = findings.into_iter().filter(|finding| finding.severity == Severity::Error);
        errors
            .take(MOST_TOLD)
            .map(|finding| format!("The plugin {} objects: {finding}", finding.plugin))
            .collect()
    }

    /// `fresh` is all that is found now of what `covers` picks out.
    fn record(&self, mut fresh: Vec<RunFinding>, covers: impl Fn(&RunFinding) -> bool) -> Result<()> {
        self.run.store.update(|decisions: &mut Decisions| {
            for known in decisions.findings.iter_mut().filter(|known| known.open && covers(known)) {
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
            decisions.findings.append(&mut fresh);
        })
    }
}

fn entry(origin: Origin, finding: PluginFinding, content: Option<&[u8]>) -> RunFinding {
    let line = || content?.split(|byte| *byte == b'\n').nth(finding.line?.checked_sub(1)? as usize);
    RunFinding {
        quote: line().map(|line| excerpt(&String::from_utf8_lossy(line), 200)),
        finding,
        turn: origin.turn.to_owned(),
        role: origin.role.to_owned(),
        document: false,
        open: true,
        found_at: clock::instant(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    #[test]
    fn a_finding_follows_its_line_and_closes_when_that_changes() {
        let shop = Shop::new("");
        let run = shop.run("demo");
        let gate = PluginGate::new(&run);
        let found = |line: u32, content: &str| {
            let finding = PluginFinding {
                plugin: "scan".into(),
                severity: Severity::Error,
                file: Some("a.txt".into()),
                line: Some(line),
                message: "A key.".into(),
                fix: None,
            };
            let fresh = entry(Origin { turn: "build-1", role: "builder" }, finding, Some(content.as_bytes()));
            gate.record(vec![fresh], |_| true).unwrap();
            let all = run.store.get_or_default::<Decisions>().unwrap().findings;
            all.iter().map(|known| (known.finding.line.unwrap(), known.open)).collect::<Vec<_>>()
        };
        assert_eq!(found(1, "key=1\n"), [(1, true)]);
        assert_eq!(found(2, "\nkey=1\n"), [(2, true)]);
        assert_eq!(found(2, "\nkey=2\n"), [(2, false), (2, true)]);
    }
}
