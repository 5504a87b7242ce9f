//! Holds a mailbox, as it lies, against the format. A legacy one is excused what it never had to have.

use super::mailbox::{FILES, LOG, Mailbox, PLAN, REPAIRS, STATE, VERDICT, text};
use super::state::State;
use super::verdict::{Verdict, Word};
use super::{Fault, slices};
use crate::{Documents, Facts, Finding};

pub(super) fn audit(documents: &Documents, facts: Option<&Facts>) -> Vec<Finding> {
    let finding = |error, file: &str, message: String| Finding { error, file: file.to_owned(), message };
    let state = State::parse(text(documents, STATE));
    let strict = state.get("schema") == Some("1");
    let mut findings = Vec::new();
    for name in FILES.iter().filter(|name| **name != REPAIRS && !documents.contains_key(**name)) {
        findings.push(finding(strict || *name == STATE, name, "The file is missing.".to_owned()));
    }
    for key in ["max_iterations", "status", "mission"].into_iter().filter(|key| state.get(key).is_none()) {
        findings.push(finding(strict, STATE, format!("There is no line for {key}.")));
    }
    if documents.get(LOG).is_some_and(|log| log.trim().is_empty()) {
        findings.push(finding(strict, LOG, "The log is blank.".to_owned()));
    }
    let mailbox = Mailbox::read(documents);
    let verdict = Verdict::parse(text(documents, VERDICT));
    let faults =
        [mailbox.as_ref().err().cloned(), verdict.clone().err(), slices::parse(text(documents, PLAN)).err()];
    for Fault { file, line, message } in faults.into_iter().flatten() {
        findings.push(finding(true, file, format!("Line {line}: {message}")));
    }
    let Ok(mailbox) = mailbox else { return findings };
    if let Some(sign) = mailbox.collision(facts.unwrap_or(&Facts::default())) {
        findings.push(finding(true, STATE, format!("Two sessions seem to share the mailbox: {sign}.")));
    }
    if let Ok(Some(verdict)) = verdict
        && verdict.word == Word::Ship
        && mailbox.due.is_none()
    {
        if facts.is_some_and(|facts| facts.mailbox.owned && !mailbox.upholds(&verdict, facts)) {
            findings.push(finding(
                true,
                VERDICT,
                "It says SHIP, but not for the current code and checks.".to_owned(),
            ));
        }
        if verdict.commits().is_empty() {
            findings.push(finding(false, VERDICT, "It says SHIP, and names no commit.".to_owned()));
        }
    }
    findings
}
