//! Puts the cases of a `cases.toml` to a plugin, in the real host.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;
use tripdeck_plugin_host::seen::Seen;
use tripdeck_plugin_host::{Decision, Diff, Document, Files, Finding, Table, ToolCall};

use super::given;
use crate::plugins::active::Active;
use crate::plugins::span::{Reviewed, file_change};
use crate::plugins::{Candidate, Scene, Sight};
use crate::run::records::Severity;
use crate::sys::{Code, Host, Problem, Result, files};

pub struct CaseResult {
    pub name: String,
    pub expected: Vec<String>,
    /// One line for each finding, objection or instruction, or the failure that took their place.
    pub answers: Vec<String>,
    pub log: String,
}

impl CaseResult {
    pub fn passed(&self) -> bool {
        self.answers.len() == self.expected.len()
            && self.answers.iter().zip(&self.expected).all(|(answer, expected)| answer.contains(expected))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cases {
    /// For every case, beneath its own.
    #[serde(default)]
    settings: Table,
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    expect: Vec<String>,
    #[serde(default)]
    settings: Table,
    protocol: Option<String>,
    role: Option<String>,
    task: Option<String>,
    #[serde(default)]
    before: Tree,
    #[serde(default)]
    after: Tree,
    gate: Option<String>,
    command: Option<String>,
    write: Option<String>,
    document: Option<CaseDocument>,
    #[serde(default)]
    prompt: bool,
    checks: Option<Vec<given::Check>>,
    evidence: Option<given::Evidence>,
    #[serde(default)]
    commits: Vec<given::Commit>,
    actor: Option<given::Part>,
    #[serde(default)]
    earlier: Vec<given::Part>,
    #[serde(default)]
    roles: Vec<given::Part>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseDocument {
    kind: String,
    text: String,
}

/// Texts by path.
#[derive(Clone, Default, Deserialize)]
struct Tree(BTreeMap<String, String>);

/// Runs the cases in a folder. The plugin need not be installed, and is granted what it asks for.
///
/// A case comes from the `usual` scene, as far as it names no other.
pub fn test_plugin(plugin: &Candidate, host: &Host, folder: &Path, usual: &Scene) -> Result<Vec<CaseResult>> {
    let path = folder.join("cases.toml");
    let text = files::read_text(&path)?.ok_or_else(|| {
        Problem::new(Code::NotFound, format!("{} has no cases.toml.", folder.display()))
            .hint("A new plugin's project has one to start from.")
    })?;
    let cases: Cases = toml::from_str(&text)
        .map_err(|error| Problem::new(Code::Config, format!("{}: {error}", path.display())))?;
    let run = |case: Case| {
        let settings = cases.settings.clone().into_iter().chain(case.settings.clone()).collect();
        let pin = plugin.pin(settings);
        let mut log = String::new();
        let answers =
            Active::of(host, &pin, &plugin.bytes).and_then(|active| case.put(&active, usual, &mut log));
        let answers = answers.unwrap_or_else(|problem| vec![format!("failure: {}", problem.message)]);
        CaseResult { name: case.name, expected: case.expect, answers, log }
    };
    Ok(cases.case.into_iter().map(run).collect())
}

impl Case {
    fn put(&self, active: &Active, usual: &Scene, log: &mut String) -> Result<Vec<String>> {
        let scene = Scene {
            run: usual.run.clone(),
            protocol: self.protocol.as_ref().unwrap_or(&usual.protocol).clone(),
            // An empty one stands for a call outside a turn.
            role: self.role.clone().or(usual.role.clone()).filter(|role| !role.is_empty()),
            task: self.task.clone().or(usual.task.clone()).filter(|_| self.role.as_deref() != Some("")),
            sight: Sight { known: self.seen(), ..Sight::default() },
            ..Scene::default()
        };
        if self.prompt {
            return active
                .ask_logged(&scene, None, Some(log), |it, call| it.instructions(call))
                .map(Vec::from_iter);
        }
        if self.command.is_some() || self.write.is_some() {
            let action = if self.command.is_some() { "run" } else { "write" }.to_owned();
            let tool =
                ToolCall { action, command: self.command.clone(), paths: Vec::from_iter(self.write.clone()) };
            let decision =
                active.ask_logged(&scene, None, Some(log), |it, call| it.judge_tool_call(call, &tool))?;
            return Ok(answers(active, None, vec![decision], Vec::new()));
        }
        let (diff, tree): (_, Option<&dyn Reviewed>) = (self.diff()?, Some(self));
        let (decisions, findings) = match (&self.document, &self.gate) {
            (Some(CaseDocument { kind, text }), _) => {
                let document =
                    Document { kind: kind.clone(), path: format!("{kind}.md"), text: text.clone() };
                (
                    Vec::new(),
                    active
                        .ask_logged(&scene, tree, Some(log), |it, call| it.check_document(call, &document))?,
                )
            }
            (None, Some(gate)) => (
                active.ask_logged(&scene, tree, Some(log), |it, call| it.judge_gate(call, gate, &diff))?,
                Vec::new(),
            ),
            (None, None) => (
                active
                    .ask_logged(&scene, tree, Some(log), |it, call| it.judge_changes(call, &diff, &diff))?,
                active.ask_logged(&scene, tree, Some(log), |it, call| it.check_diff(call, &diff))?,
            ),
        };
        Ok(answers(active, Some(&diff), decisions, findings))
    }

    fn seen(&self) -> Seen {
        Seen {
            commits: Some(self.commits.iter().map(given::Commit::shown).collect()),
            actors: given::actors(self.actor.as_ref(), &self.earlier, &self.roles),
            ..given::checked(self.checks.as_deref(), self.evidence.clone())
        }
    }

    fn diff(&self) -> Result<Diff> {
        let paths: BTreeSet<&String> = self.before.0.keys().chain(self.after.0.keys()).collect();
        let sides =
            paths.into_iter().map(|path| (path, [&self.before, &self.after].map(|tree| tree.0.get(path))));
        let change = |(path, sides): (&String, [Option<&String>; 2])| {
            let [old_path, new_path] = sides.map(|side| side.map(|_| path.clone()));
            file_change(
                old_path,
                new_path,
                Some(sides.map(|side| side.map_or("", String::as_str).as_bytes())),
            )
        };
        let files = sides.filter(|(_, [old, new])| old != new).map(change);
        Ok(Diff { files: files.collect::<tripdeck_git::Result<_>>()? })
    }
}

fn answers(
    active: &Active,
    about: Option<&Diff>,
    decisions: Vec<Decision>,
    findings: Vec<Finding>,
) -> Vec<String> {
    let rulings = decisions.into_iter().filter_map(|decision| active.ruling(decision, about)).map(|ruling| {
        let paths =
            if ruling.paths.is_empty() { String::new() } else { format!(" {}", ruling.paths.join(", ")) };
        format!("{}{paths}: {}", if ruling.ask { "ask" } else { "deny" }, ruling.reason)
    });
    let findings = findings.into_iter().map(|finding| active.finding(finding)).map(|finding| {
        format!("{}: {finding}", if finding.severity == Severity::Error { "error" } else { "warning" })
    });
    rulings.chain(findings).collect()
}

impl Reviewed for Case {
    fn files(&self) -> Result<Box<dyn Files>> {
        Ok(Box::new(self.after.clone()))
    }

    fn base_files(&self) -> Result<Box<dyn Files>> {
        Ok(Box::new(self.before.clone()))
    }
}

impl Files for Tree {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.0.get(path).map(|text| text.clone().into_bytes())
    }

    fn paths(&self) -> std::result::Result<Vec<String>, String> {
        Ok(self.0.keys().cloned().collect())
    }
}
