//! What sends a workflow's turn back.

use super::race;
use super::turns::{DUTY, writable};
use crate::loops::{Verdict, Word, verdict_fault};
use crate::text::{listed, listed_briefly};
use crate::{Facts, Submission, Turn};

pub(super) fn findings(facts: &Facts, turn: &Turn, work: &Submission) -> Vec<String> {
    let mut findings = work.missing(turn);
    match turn.fact(DUTY) {
        Some("judge") => findings.extend(verdict(work.text("verdict"))),
        Some("choose") if findings.is_empty() => findings.extend(race::winner_in(turn, work).err()),
        Some("build") if work.changed.is_empty() && must_change(facts, turn) => findings.push(
            "Nothing was changed. Do the work in the working folder or, if there is none to do, say why in `questions`."
                .to_owned(),
        ),
        _ => {}
    }
    let strays = strays(turn, work);
    if !strays.is_empty() {
        findings.push(format!(
            "Your role may not change {}. If the task needs that, say so in `questions` or in your report.",
            listed_briefly(&strays)
        ));
    }
    findings
}

fn must_change(facts: &Facts, turn: &Turn) -> bool {
    turn.merges.is_none() && turn.iteration == 0 && (facts.unchanged || turn.place == crate::Place::Apart)
}

fn verdict(text: &str) -> Option<String> {
    verdict_fault(text).or_else(|| {
        let verdict = Verdict::parse(text).ok()??;
        let failing = verdict.failed_names();
        (verdict.word == Word::Ship && !failing.is_empty()).then(|| {
            format!(
                "The verdict is SHIP, but it marks {} as FAIL. Say ITERATE, or move what does not block out of the criteria.",
                listed(&failing)
            )
        })
    })
}

pub(super) fn strays(turn: &Turn, work: &Submission) -> Vec<String> {
    let writable = writable(turn);
    work.changed.iter().filter(|path| !writable.matches(path)).cloned().collect()
}
