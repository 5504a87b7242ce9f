//! The Lead's and the Evaluator's turns, and what each is given to read.

use super::history;
use super::mailbox::{CONFIRMATION, GOAL, LOG, Mailbox, NOTE, PLAN, REDIRECTION, REPORT, STATE, VERDICT};
use super::verdict::Verdict;
use crate::document::Document;
use crate::{Access, Facts, Turn, results};

/// An id for something that an iteration may need more than once.
pub(super) fn numbered(mailbox: &Mailbox, task: &str, kind: &str) -> String {
    match history::series(mailbox.documents, mailbox.iteration, kind).len() {
        0 => format!("{task}-{}", mailbox.iteration),
        earlier => format!("{task}-{}-{}", mailbox.iteration, earlier + 1),
    }
}

fn turn(mailbox: &Mailbox, id: String, role: &str, task: &str, title: String) -> Turn {
    let files = [
        ("goal", GOAL),
        ("state", STATE),
        ("plan", PLAN),
        ("report", REPORT),
        ("verdict", VERDICT),
        ("log", LOG),
    ];
    let written = files.into_iter().filter(|(_, name)| !mailbox.text(name).trim().is_empty());
    let turn = written
        .fold(Turn::plain(id, role, task, title), |turn, (kind, name)| turn.reading(kind, [name.to_owned()]));
    let now = mailbox.iteration;
    let before = mailbox.iteration.saturating_sub(1);
    let redirections = mailbox.remarks(before, REDIRECTION);
    let notes = [before, now].into_iter().flat_map(|iteration| mailbox.remarks(iteration, NOTE));
    let said: Vec<String> = redirections
        .iter()
        .cloned()
        .chain(notes.clone())
        .map(|path| Document::parse(mailbox.text(&path)).body)
        .collect();
    let turn = turn.reading("answer", redirections).reading("note", notes).during(1, now);
    if said.is_empty() { turn } else { turn.told("notes", said.join("\n\n")) }
}

fn building(mailbox: &Mailbox, task: &str, title: String) -> Turn {
    let checks = history::series(mailbox.documents, mailbox.iteration.saturating_sub(1), "checks").pop();
    let turn = turn(mailbox, format!("{task}-{}", mailbox.iteration), "lead", task, title);
    Turn { access: Access::Write, ..turn.reading("check-log", checks) }
}

pub(super) fn lead(mailbox: &Mailbox, facts: &Facts) -> Turn {
    let turn = match facts.mailbox.quick {
        true => building(mailbox, "lead", "Make the fix".to_owned()).told("quick", "yes"),
        false => building(mailbox, "lead", format!("Plan and build iteration {}", mailbox.iteration))
            .writing("plan", PLAN.to_owned(), Vec::new()),
    };
    let mut turn = turn.writing("report", REPORT.to_owned(), Vec::new());
    let last = Verdict::parse(mailbox.text(VERDICT)).ok().flatten();
    if last.is_some_and(|verdict| verdict.scope.as_deref() == Some("design")) {
        turn = turn.told("redesign", "yes");
    }
    if mailbox.is_disputed(mailbox.iteration.saturating_sub(1)) {
        turn = turn.told("disputed", "yes");
    }
    let asked = mailbox.remarks(mailbox.iteration.saturating_sub(1), REDIRECTION);
    match asked.iter().find_map(|path| Document::parse(mailbox.text(path)).field("merges").map(str::to_owned))
    {
        Some(commit) => Turn { merges: Some(commit), ..turn.told("merging", "yes") },
        None => turn,
    }
}

pub(super) fn repair(mailbox: &Mailbox) -> Turn {
    let verdict = Verdict::parse(mailbox.text(VERDICT)).ok().flatten();
    let paths = verdict.as_ref().and_then(Verdict::local_paths).unwrap_or_default();
    building(mailbox, "repair", format!("Repair {}", crate::text::excerpt(&paths.replace(',', ", "), 80)))
        .writing("report", history::path(mailbox.iteration, "repair"), Vec::new())
        .told("scope", paths)
}

pub(super) fn evaluate(mailbox: &Mailbox, facts: &Facts) -> Turn {
    let id = numbered(mailbox, "evaluate", "verdict");
    let iteration = mailbox.iteration;
    let repair = Some(history::path(iteration, "repair")).filter(|path| mailbox.documents.contains_key(path));
    let checks = if facts.checks.is_some() {
        history::series(mailbox.documents, iteration, "checks").pop()
    } else {
        None
    };
    let confirmations = mailbox.remarks(iteration, CONFIRMATION);
    let mut turn = turn(mailbox, id, "evaluator", "evaluate", format!("Evaluate iteration {iteration}"))
        .writing("verdict", VERDICT.to_owned(), Vec::new())
        .reading("repair-report", repair)
        .reading("check-log", checks)
        .told("tree", &facts.tree);
    if !confirmations.is_empty() {
        turn = turn.reading("answer", confirmations).told("confirmed", "yes");
    }
    if mailbox.checks(facts).is_some_and(|report| !results::passed(&report)) {
        turn = turn.told("checks_fail", "yes");
    }
    Turn { access: Access::Run, ..turn.with_changes() }
}
