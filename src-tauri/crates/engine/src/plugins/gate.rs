//! A run's plugins, and the record of what they have found.
//!
//! Validators see each document before it is published, and the diff after each change and among the checks.

use std::collections::HashSet;
use std::sync::OnceLock;

use tripdeck_git::ObjectId;
use tripdeck_protocol::CheckResult;
use tripdeck_protocol::text::excerpt;

use super::actors::Acting;
use super::{Objection, PluginSet, PolicyResult, Scene, Span, ask_user, fingerprint};
use crate::run::records::{Answers, Decisions, PluginFinding, RunFinding, Severity, Waivers, unnumbered};
use crate::run::store::Accepted;
use crate::run::waivers::{Findings, id_in};
use crate::run::{Lane, Needs, Run, Status};
use crate::sys::{Action, Code, Problem, Result, Suggestion, clock};

/// An agent is told of this many errors at once.
const MOST_TOLD: usize = 30;

/// What stands for the turn in a finding that came up at a gate.
const AT_GATE: &str = "gate";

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
            let mut own = PolicyResult::default();
            own.add(&self.answers()?, subject, rulings, |_| format!("{gate} {}", span.to));
            // The user may propose a rollback while a runner is writing the record.
            if gate != "rollback" {
                // What the user has refused goes back to the agents, and is no finding.
                result.denials.extend(own.denials.extract_if(.., |denial| denial.refusal.is_some()));
                let origin = Origin { turn: AT_GATE, role: "lead" };
                self.sift(&lane, origin, &span, Vec::new(), &mut own.denials, |known| known.turn == AT_GATE)?;
            }
            result.denials.append(&mut own.denials);
            result.questions.append(&mut own.questions);
        }
        if !["plan", "rollback"].contains(&gate) {
            result.denials.extend(self.no_longer_waived()?);
        }
        Ok(result)
    }

    /// The checks may have passed while these were waived.
    fn no_longer_waived(&self) -> Result<Vec<Objection>> {
        let findings = Findings::of(&self.run)?;
        let withdrawn =
            findings.blocking().filter(|found| !found.document && findings.waivers.was_withdrawn(&found.id));
        let objection = |RunFinding { finding, .. }: &RunFinding| Objection {
            plugin: finding.plugin.clone(),
            reason: format!("{finding} Its waiver was withdrawn."),
            paths: Vec::new(),
            refusal: None,
        };
        Ok(withdrawn.map(objection).collect())
    }

    /// For a gate that the user opens themselves. A question joins their queue, and fails the request.
    pub fn pass(&self, gate: &str) -> Result<()> {
        let name = self.run.name();
        let result = self.judge_gate(gate)?;
        if let Some(denial) = result.denials.first() {
            return Err(Problem::refused(format!("The gate `{gate}` of `{name}` is blocked. {denial}"))
                .hint("Change the code, waive the finding, or change the plugin's settings and reload them.")
                .suggest(Suggestion::waive(name))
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
            let ids = fingerprint::of_document(text, &found);
            feedback.extend(Self::errors(&unwaived(&self.run, &found, &ids)?));
            let entries = found.into_iter().zip(ids).map(|(finding, id)| {
                let finding = PluginFinding { file: Some(path.clone()), ..finding };
                RunFinding { id, document: true, ..entry(origin, finding, Some(text.as_bytes())) }
            });
            let is_here = |known: &RunFinding| known.document && known.finding.file.as_ref() == Some(path);
            self.record(entries.collect(), is_here, &HashSet::new())?;
        }
        Ok(feedback)
    }

    /// Records what validators find in the code, beside `denials`. What is waived is left out of both.
    pub fn validate_code(
        &self,
        lane: &Lane,
        origin: Origin,
        scene: &Scene,
        span: &Span,
        denials: &mut Vec<Objection>,
    ) -> Result<Vec<PluginFinding>> {
        self.sift(lane, origin, span, self.plugins()?.diff(scene, span)?, denials, |_| true)
    }

    /// `found` and `denials` are all that there is now of the lane's findings that `covers` picks out.
    fn sift(
        &self,
        lane: &Lane,
        origin: Origin,
        span: &Span,
        mut found: Vec<PluginFinding>,
        denials: &mut Vec<Objection>,
        covers: impl Fn(&RunFinding) -> bool,
    ) -> Result<Vec<PluginFinding>> {
        let denied = denials.iter().flat_map(|Objection { plugin, reason, paths, .. }| {
            PluginFinding::on_each(plugin, Severity::Error, reason, paths)
        });
        let denied: Vec<PluginFinding> = denied.collect();
        // A warning in a denial's very words would take its id.
        found.retain(|finding| {
            !denied.contains(&PluginFinding { severity: Severity::Error, fix: None, ..finding.clone() })
        });
        let all: Vec<PluginFinding> = found.iter().cloned().chain(denied).collect();
        let ids = ids_in(lane, span, &all)?;
        let waivers: Waivers = self.run.store.get_or_default()?;

        let prefix = lane.prefix();
        let entries = all.into_iter().zip(&ids).enumerate().map(|(index, (finding, id))| {
            let content = finding
                .line
                .and(finding.file.as_ref())
                .and_then(|file| lane.git.objects.file(&span.to, file));
            let file = finding.file.as_ref().map(|file| format!("{prefix}{file}"));
            let entry = entry(origin, PluginFinding { file, ..finding }, content.as_deref());
            RunFinding { id: id.clone(), is_denial: index >= found.len(), ..entry }
        });
        let is_here = |known: &RunFinding| {
            let place = known.finding.file.as_ref().unwrap_or(&known.id);
            !known.document && (place.is_empty() || place.starts_with(&prefix)) && covers(known)
        };
        let lasting = self.lasting_denials(lane, span, &waivers)?;
        let entries = entries.filter(|entry| entry.is_denial || !lasting.contains(&entry.id));
        self.record(entries.collect(), is_here, &lasting)?;

        // In the order of `all`.
        let mut waived = waivers.of_each(&ids).into_iter();
        let mut next_stands = || waived.next().flatten().is_none();
        let standing = found.into_iter().filter(|_| next_stands()).collect();
        denials.retain_mut(|denial| {
            if denial.paths.is_empty() {
                return next_stands();
            }
            denial.paths.retain(|_| next_stands());
            !denial.paths.is_empty()
        });
        Ok(standing)
    }

    /// A policy judges each turn once. So a denial that was waived stays open for as long as its change is there.
    fn lasting_denials(&self, lane: &Lane, span: &Span, waivers: &Waivers) -> Result<HashSet<String>> {
        let policies = self.plugins()?.policy_names();
        let mut known = self.run.store.get_or_default::<Decisions>()?.findings;
        known.retain(|it| {
            it.open && it.is_denial && waivers.knows(&it.id) && policies.contains(&it.finding.plugin)
        });
        let in_lane = |RunFinding { finding, .. }: &RunFinding| PluginFinding {
            file: finding.file.as_ref().and_then(|file| id_in(lane, file)).map(str::to_owned),
            ..finding.clone()
        };
        let ids = ids_in(lane, span, &known.iter().map(in_lane).collect::<Vec<_>>())?;
        let unchanged = known.into_iter().zip(ids).filter(|(it, now)| unnumbered(&it.id) == unnumbered(now));
        Ok(unchanged.map(|(it, _)| it.id).collect())
    }

    /// The validators as one of the checks, if there are any plugins.
    pub fn check(&self, lane: &Lane, code: &ObjectId, id: &str) -> Result<Option<CheckResult>> {
        if self.plugins()?.is_empty() {
            return Ok(None);
        }
        let origin = Origin { turn: id, role: "lead" };
        let span = Span::to(lane, code)?;
        let found = self.validate_code(lane, origin, &Scene::of(lane), &span, &mut Vec::new())?;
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

    /// `fresh` is all that is found now of what `covers` picks out. The ids in `kept` stay open all the same.
    fn record(
        &self,
        mut fresh: Vec<RunFinding>,
        covers: impl Fn(&RunFinding) -> bool,
        kept: &HashSet<String>,
    ) -> Result<()> {
        self.run.store.update(|decisions: &mut Decisions| {
            for known in decisions.findings.iter_mut().filter(|known| known.open && covers(known)) {
                // Lines move as the code around them changes.
                let is_same = |new: &RunFinding| {
                    new.quote == known.quote
                        && known.finding == PluginFinding { line: known.finding.line, ..new.finding.clone() }
                };
                match fresh.iter().position(is_same) {
                    Some(index) => {
                        let RunFinding { id, finding, is_denial, .. } = fresh.remove(index);
                        *known = RunFinding { id, finding, is_denial, ..known.clone() };
                    }
                    None => known.open = kept.contains(&known.id),
                }
            }
            decisions.findings.append(&mut fresh);
        })
    }
}

/// Those of a run's findings that the user has not let through. `ids` has the id of each.
pub fn unwaived(run: &Run, findings: &[PluginFinding], ids: &[String]) -> Result<Vec<PluginFinding>> {
    let waivers: Waivers = run.store.get_or_default()?;
    let all = findings.iter().zip(waivers.of_each(ids));
    Ok(all.filter(|(_, waiver)| waiver.is_none()).map(|(finding, _)| finding.clone()).collect())
}

/// What validators find in some code of a lane, less what is waived. None of it is recorded.
pub fn unwaived_in_code(plugins: &PluginSet, lane: &Lane, span: &Span) -> Result<Vec<PluginFinding>> {
    let found = plugins.diff(&Scene::of(lane), span)?;
    unwaived(&lane.run, &found, &ids_in(lane, span, &found)?)
}

/// The ids of findings in a lane's code, as its run knows them.
fn ids_in(lane: &Lane, span: &Span, findings: &[PluginFinding]) -> Result<Vec<String>> {
    Ok(lane.prefixed(&fingerprint::of_code(span, findings)?))
}

fn entry(origin: Origin, finding: PluginFinding, content: Option<&[u8]>) -> RunFinding {
    let line = || content?.split(|byte| *byte == b'\n').nth(finding.line?.checked_sub(1)? as usize);
    RunFinding {
        id: String::new(),
        is_denial: false,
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
            gate.record(vec![fresh], |_| true, &HashSet::new()).unwrap();
            let all = run.store.get_or_default::<Decisions>().unwrap().findings;
            all.iter().map(|known| (known.finding.line.unwrap(), known.open)).collect::<Vec<_>>()
        };
        assert_eq!(found(1, "key=1\n"), [(1, true)]);
        assert_eq!(found(2, "\nkey=1\n"), [(2, true)]);
        assert_eq!(found(2, "\nkey=2\n"), [(2, false), (2, true)]);
    }
}
