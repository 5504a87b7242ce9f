//! Turns validated outputs into the mailbox's files, its log lines and the commits of its slices.

use super::history;
use super::mailbox::{ANSWERS, Mailbox, PLAN, REPORT, Task, VERDICT, text};
use super::slices::{self, Planned};
use super::step::StepBuilder;
use super::verdict::{UNCOMMITTED, Verdict, Word};
use crate::document::{Document, Head};
use crate::request::with_answers;
use crate::text::{excerpt, lines, listed, listed_briefly, pattern};
use crate::{CheckResult, Documents, Facts, Slice, Step, Submission, Turn, results};

pub(super) fn turn(documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Step {
    let mut step = StepBuilder::new(documents, facts);
    if turn.task == "evaluate" {
        evaluation(&mut step, documents, facts, turn, work);
        return step.finish(&turn.id);
    }
    let iteration = turn.iteration;
    let report = work.text("report");
    let (plan, sentence) = if turn.task == "repair" {
        step.write(&history::path(iteration, "repair"), titled("Repair", iteration, report));
        let mismatch = pattern!(r"(?im)^\W*(?:repair:\s*)?scope mismatch\W*(.*)$").captures(report);
        let said = mismatch.map_or_else(|| prose(report), |parts| format!("scope mismatch — {}", &parts[1]));
        step.log("lead", &format!("repair: {}", excerpt(&said, 600)));
        (
            text(documents, PLAN),
            work.sentence()
                .unwrap_or_else(|| format!("Repair what iteration {} was faulted for", iteration - 1)),
        )
    } else {
        let answers =
            Mailbox::read(documents).map(|mailbox| mailbox.remarks(iteration, ANSWERS)).unwrap_or_default();
        let plan = if turn.fact("quick").is_some() {
            "A quick fix has no plan beyond its goal."
        } else {
            work.text("plan")
        };
        let plan = with_answers(plan, answers.iter().map(|path| Document::parse(&documents[path]).body));
        let report = titled("Report", iteration, report);
        for (file, name, text) in [(PLAN, "plan", plan), (REPORT, "report", report)] {
            step.write(&history::path(iteration, name), text.clone());
            step.write(file, text);
        }
        let sentence =
            work.sentence().unwrap_or_else(|| format!("Build the increment of iteration {iteration}"));
        step.log("lead", &sentence);
        (work.text("plan"), sentence)
    };
    step.owe(Task::Evaluate);
    let planned = slices::parse(plan).ok().flatten().unwrap_or_default();
    Step { slices: commits(&planned, facts, turn, &work.changed, &sentence), ..step.finish(&turn.id) }
}

fn titled(what: &str, iteration: u32, text: &str) -> String {
    let body = pattern!(r"(?i)^\s*#\s+(?:report|repair)\W*(?:iteration\b.*)?\n").replace(text, "");
    format!("# {what} — iteration {iteration}\n\n{}\n", body.trim())
}

fn prose(text: &str) -> String {
    lines(text)
        .iter()
        .filter(|line| line.heading.is_none())
        .map(|line| line.raw)
        .collect::<Vec<_>>()
        .join(" ")
}

/// One commit for each slice that has changed paths of its own.
fn commits(
    planned: &[Planned],
    facts: &Facts,
    turn: &Turn,
    changed: &[String],
    sentence: &str,
) -> Vec<Slice> {
    let owner = |path: &str| {
        if turn.merges.is_some() {
            return None;
        }
        let claims = planned
            .iter()
            .enumerate()
            .filter_map(|(index, slice)| Some((slice.is_current(turn.iteration), slice.claim(path)?, index)));
        claims.max().map(|(.., index)| index)
    };
    let commit = |index: Option<usize>| {
        let paths: Vec<String> = changed.iter().filter(|path| owner(path) == index).cloned().collect();
        let subject = index
            .map_or_else(|| sentence.to_owned(), |index| format!("slice({}): {sentence}", planned[index].id));
        // Two slices may share a file, and the original tools' gate wants a line for each.
        let shares = |(other, slice): &(usize, &Planned)| {
            Some(*other) != index
                && slice.is_current(turn.iteration)
                && paths.iter().any(|path| slice.claim(path).is_some())
        };
        let others: String = planned
            .iter()
            .enumerate()
            .filter(shares)
            .map(|(_, slice)| format!("slice({}): shares these files\n\n", slice.id))
            .collect();
        let message = format!("{subject}\n\n{others}Loop: {}\nTurn: {}\n", facts.name, turn.id);
        (!paths.is_empty() || (index.is_none() && turn.merges.is_some())).then_some(Slice { message, paths })
    };
    (0..planned.len()).map(Some).chain([None]).filter_map(commit).collect()
}

fn evaluation(step: &mut StepBuilder, documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) {
    let Ok(Some(mut verdict)) = Verdict::parse(work.text("verdict")) else { return };
    let report = match Mailbox::read(documents) {
        Ok(mailbox) if facts.checks.is_some() => mailbox.checks(facts),
        _ => None,
    };
    let failures = report.map(|report| results::failures(&report)).unwrap_or_default();
    let names: Vec<&str> = failures.iter().map(|line| line.split(": ").next().unwrap_or(line)).collect();
    let mut body = verdict.prose();
    let mut evidence = work.sentence().unwrap_or_else(|| tally(&verdict));
    if verdict.word == Word::Ship && !names.is_empty() {
        evidence =
            format!("The Evaluator said SHIP, which does not count while a check fails: {}", listed(&names));
        (verdict.word, body) = (Word::Iterate, format!("{evidence}.\n\n{body}"));
    }
    if !names.is_empty() {
        // Ahead of the Evaluator's text, which could hide it behind a fence that is never closed.
        let lines: String = names.iter().map(|name| format!("- check {name}: FAIL\n")).collect();
        body = format!("## Failing checks\n\n{lines}\n## Evaluation\n\n{body}");
    }
    if !facts.mailbox.uncommitted.is_empty() {
        let paths = excerpt(&listed_briefly(&facts.mailbox.uncommitted), 400);
        body = format!("The {UNCOMMITTED} {paths}, which no commit has.\n\n{body}");
    }
    let ruling = verdict.ruling();
    let tree = turn.fact("tree").unwrap_or_default();
    let text =
        format!("VERDICT: {ruling}\n\n# Verdict — iteration {}\n\nTree: {tree}\n\n{body}", turn.iteration);
    let text = format!("{}\n", text.trim_end());
    step.keep("verdict", text.clone());
    step.write(VERDICT, text);
    step.log("evaluator", &format!("VERDICT: {ruling} — {evidence}"));
    step.set("eval", &evidence);
    match verdict.word {
        Word::Ship => step.owe(Task::Retire),
        word => step.settle(word.label(), &ruling),
    }
}

fn tally(verdict: &Verdict) -> String {
    let failing = verdict.failed_names();
    match (verdict.criteria().len(), failing.len()) {
        (0, _) => "No criteria were listed".to_owned(),
        (all, 0) => format!("{all} of {all} criteria pass"),
        (all, failed) => {
            excerpt(&format!("{} of {all} criteria pass; failing: {}", all - failed, listed(&failing)), 300)
        }
    }
}

pub(super) fn checks(documents: &Documents, facts: &Facts, results: &[CheckResult]) -> Step {
    let mut step = StepBuilder::new(documents, facts);
    let head =
        Head::new(&format!("Checks — iteration {}", step.iteration)).optional("Configuration", facts.checks);
    step.keep("checks", head.tree(Some(&facts.tree)).above(&results::report(results)));
    step.finish("checks")
}
