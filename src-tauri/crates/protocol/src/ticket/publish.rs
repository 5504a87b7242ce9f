//! Turns validated outputs, and the runner's results, into handoff files. None overwrites another.

use super::files::{ANSWERS, Files, section_heading};
use super::names::Kind;
use super::release::Released;
use super::report;
use super::step::{LEAD, StepBuilder};
use crate::request::with_answers;
use crate::text::{demoted, excerpt, listed, listed_briefly, pattern, title};
use crate::turn::SUMMARY;
use crate::{CheckResult, Documents, Facts, Step, Submission, Turn, results};

pub(super) fn turn(files: &Files, turn: &Turn, work: &Submission) -> Step {
    let mut step = StepBuilder::new(files.documents, files.facts, &turn.role);
    let copies = proofs(files, work);
    let sentence = match Kind::of_task(&turn.task) {
        Some(kind) => numbered(&mut step, files, kind, turn, work, &copies),
        None if turn.task == "plan" => plan(&mut step, files, work.text("ticket-plan")),
        None => work_log(&mut step, files, turn, work),
    };
    Step { copies, ..step.finish(&turn.id, &sentence) }
}

fn plan(step: &mut StepBuilder, files: &Files, text: &str) -> String {
    let key = files.names.key;
    let version = files.next_number(Kind::PlanVersion);
    let own = pattern!(r"^\s*# (.*)\n")
        .captures(text)
        .filter(|parts| !pattern!(r"(?i)^(?:requirements|steps)").is_match(&parts[1]));
    let name = own.as_ref().map(|parts| {
        parts[1].trim().trim_start_matches(key).trim_start_matches([' ', '—', '–', '-', ':']).to_owned()
    });
    let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| title(key, &files.facts.instruction));
    let text = format!("# {key} — {name}\n\n{}\n", text[own.map_or(0, |parts| parts[0].len())..].trim());
    let text = with_answers(&text, files.said(ANSWERS).map(|record| record.document.body.clone()));
    step.write(&files.names.numbered(Kind::PlanVersion, version), text.clone());
    step.write(&files.names.plan(), text);
    let sentence =
        format!("Write version {version} of the {}", if files.is_bug() { "bug brief" } else { "plan" });
    step.event("plan-written", &files.names.plan(), &sentence);
    sentence
}

fn work_log(step: &mut StepBuilder, files: &Files, turn: &Turn, work: &Submission) -> String {
    let path = files.names.work_log(&turn.role);
    let repo = turn.repo.as_deref().unwrap_or_default();
    let lane = files.facts.ticket.lanes.iter().find(|lane| lane.repo == repo).cloned().unwrap_or_default();
    let before = files
        .documents
        .get(&path)
        .cloned()
        .unwrap_or_else(|| format!("# {} — work log of the {}", files.names.key, turn.role));
    let changed: Vec<String> = work.changed.iter().map(|path| format!("`{}`", excerpt(path, 300))).collect();
    let facts = [
        ("Branch", lane.branch.unwrap_or_default()),
        ("Worktree", lane.worktree.unwrap_or_default()),
        ("Answers", turn.fact("answers").unwrap_or_default().to_owned()),
        ("Files changed", if changed.is_empty() { "none".to_owned() } else { changed.join(", ") }),
    ];
    let facts: String = facts
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("- **{name}**: {value}\n"))
        .collect();
    // Even inside a code block, a line like a section's heading would count as one.
    let report = section_heading().replace_all(&demoted(work.text("report").trim()), "#$0").into_owned();
    step.write(
        &path,
        format!("{}\n\n## {repo} — cycle {}\n\n{facts}\n{report}\n", before.trim_end(), turn.round),
    );
    let sentence = work.sentence().unwrap_or_else(|| turn.title.clone());
    step.event("work-logged", &path, &format!("{repo}: {sentence}"));
    sentence
}

fn numbered(
    step: &mut StepBuilder,
    files: &Files,
    kind: Kind,
    turn: &Turn,
    work: &Submission,
    copies: &[(String, String)],
) -> String {
    let number = files.next_number(kind);
    let text = work.text(if kind == Kind::ReleaseNotes { "report" } else { "ticket-report" });
    let verdict = kind.labels().and_then(|labels| labels.read(text).ok());
    let lanes = Some(report::lanes(text))
        .filter(|lanes| !lanes.is_empty() && verdict.is_some_and(|verdict| !verdict.passes));
    let proofs: Vec<&str> = copies.iter().filter_map(|(_, path)| path.rsplit('/').next()).collect();
    let subject = (kind == Kind::ReleaseNotes)
        .then(|| super::describe::subject(files, work.files.get(SUMMARY).map_or("", String::as_str)));
    let head = files
        .head(kind, &turn.role)
        .optional("Lanes", lanes.map(|lanes| lanes.join(", ")))
        .optional("Proofs", Some(proofs.join(", ")).filter(|names| !names.is_empty()))
        .optional("Requirements seen", turn.fact("mark"))
        .optional("Subject", subject.as_ref());
    let path = files.names.numbered(kind, number);
    step.write(&path, head.tree(turn.fact("tree")).above(text));
    let sentence = format!(
        "{} {number}: {}",
        kind.title(),
        verdict.map(|verdict| verdict.label).or(subject.as_deref()).unwrap_or_default()
    );
    step.event(&format!("{}-written", kind.name()), &path, &sentence);
    sentence
}

/// Where each attachment goes. One whose name is taken gets a number before its ending.
fn proofs(files: &Files, work: &Submission) -> Vec<(String, String)> {
    let mut copies: Vec<(String, String)> = Vec::new();
    for name in &work.attachments {
        let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let names = [name.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}{ending}")));
        let mut paths = names.map(|name| format!("{}/{name}", files.names.proofs()));
        let free = paths.find(|path| {
            !files.documents.contains_key(path) && copies.iter().all(|(_, taken)| taken != path)
        });
        copies.extend(free.map(|path| (name.clone(), path)));
    }
    copies
}

pub(super) fn results(files: &Files, kind: Kind, results: &[CheckResult]) -> Step {
    let mut lanes: Vec<&str> = results
        .iter()
        .filter(|result| result.failure.is_some())
        .filter_map(|result| result.repo.as_deref())
        .collect();
    lanes.dedup();
    let mut head = files.head(kind, LEAD);
    if kind == Kind::Checks {
        head = head.optional("Configuration", files.facts.checks);
    }
    let head = head.optional("Lanes", Some(lanes.join(", ")).filter(|lanes| !lanes.is_empty()));
    let head = head.tree(Some(&files.facts.tree));
    if kind == Kind::Ci {
        let (report, sentence) = super::ci::report(files, results);
        return own_file(files, kind, head.above(&report), &sentence);
    }
    let sentence = match results::failed(results).as_slice() {
        [] => results::what_passed(results),
        names => format!("{} failed: {}", kind.title(), listed_briefly(names)),
    };
    own_file(files, kind, head.above(&results::report(results)), &sentence)
}

/// The step that publishes what the pull requests' CI has found.
pub fn ci(documents: &Documents, facts: &Facts, found: &[CheckResult]) -> Step {
    results(&Files::read(documents, facts), Kind::Ci, found)
}

/// The step that publishes what a release did.
pub fn released(documents: &Documents, facts: &Facts, lanes: &[Released]) -> Step {
    let files = Files::read(documents, facts);
    let lines = lanes.iter().map(Released::line).collect::<Vec<_>>();
    let text = files.head(Kind::Release, LEAD).tree(Some(&facts.tree)).above(&lines.join("\n"));
    let repos: Vec<&str> =
        lanes.iter().filter(|lane| lane.commit.is_some()).map(|lane| lane.repo.as_str()).collect();
    own_file(&files, Kind::Release, text, &format!("Committed {}", listed(&repos)))
}

fn own_file(files: &Files, kind: Kind, text: String, sentence: &str) -> Step {
    let mut step = StepBuilder::new(files.documents, files.facts, LEAD);
    let number = files.next_number(kind);
    let path = files.names.numbered(kind, number);
    step.write(&path, text);
    step.event(&format!("{}-written", kind.name()), &path, sentence);
    step.finish(&format!("{}-{number}", kind.name()), sentence)
}
