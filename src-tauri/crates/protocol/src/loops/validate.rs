//! What sends a loop's turn back: the form of its outputs, the commit gate, and a repair's scope.

use super::slices::{self, Planned};
use super::verdict::{Verdict, Word};
use crate::text::listed_briefly;
use crate::{Facts, Submission, Turn};

pub(super) fn findings(facts: &Facts, turn: &Turn, work: &Submission) -> Vec<String> {
    let mut findings = work.missing(turn);
    match turn.task.as_str() {
        "evaluate" => findings.extend(verdict_fault(work.text("verdict"))),
        "repair" => findings.extend(Some(strays(turn, work)).filter(|paths| !paths.is_empty()).map(|paths| {
            format!(
                "This repair may change only {}, and changed {}. If the fix needs more, change nothing and begin \
                 your report with `scope mismatch — ` and the reason.",
                turn.fact("scope").unwrap_or_default().replace(',', ", "),
                listed_briefly(&paths)
            )
        })),
        _ if work.text("plan").is_empty() => {}
        _ => findings.extend(commit_gate(facts, turn, work)),
    }
    findings
}

pub(crate) fn verdict_fault(text: &str) -> Option<String> {
    match Verdict::parse(text) {
        Err(fault) => Some(fault.to_string()),
        Ok(None) if !text.is_empty() => {
            Some("The first line must give a verdict: SHIP, ITERATE, NEEDS_HUMAN or BLOCKED.".to_owned())
        }
        Ok(Some(verdict)) if verdict.word == Word::NeedsHuman && verdict.human_check().is_none() => {
            Some("NEEDS_HUMAN needs a section `## Human check` with the exact steps for the user.".to_owned())
        }
        Ok(_) => None,
    }
}

pub(super) fn strays(turn: &Turn, work: &Submission) -> Vec<String> {
    let outside =
        |allowed: &dyn Fn(&str) -> bool| work.changed.iter().filter(|path| !allowed(path)).cloned().collect();
    match (turn.fact("scope"), slices::parse(work.text("plan"))) {
        (Some(scope), _) => outside(&|path| scope.split(',').any(|entry| slices::covers(entry, path))),
        // A merge brings in paths that no plan could foresee.
        (None, Ok(Some(slices))) if turn.merges.is_none() => {
            outside(&|path| slices.iter().any(|slice| slice.claim(path).is_some()))
        }
        _ => Vec::new(),
    }
}

fn commit_gate(facts: &Facts, turn: &Turn, work: &Submission) -> Vec<String> {
    let plan = work.text("plan");
    let builds_nothing = work.changed.is_empty() && slices::recommends_stopping(plan);
    let slices = match slices::parse(plan) {
        Err(fault) => return vec![fault.to_string()],
        Ok(_) if builds_nothing || turn.merges.is_some() => return Vec::new(),
        Ok(None) => {
            return vec![
                "The plan has no `yaml` block with a key `slices`, so nothing can be committed.".to_owned(),
            ];
        }
        Ok(Some(slices)) => slices,
    };
    let mut findings = Vec::new();
    let strays = strays(turn, work);
    if !strays.is_empty() {
        findings.push(format!(
            "The commit gate: no slice writes {}. List each changed path under a slice's `writes`, or take the change back.",
            listed_briefly(&strays)
        ));
    }
    let is_owed = |slice: &&Planned| {
        slice.is_current(turn.iteration)
            && slice.writes_code(&facts.folder)
            && !facts.mailbox.sliced.contains(&slice.id)
            && work.changed.iter().all(|path| slice.claim(path).is_none())
    };
    findings.extend(slices.iter().filter(is_owed).map(|slice| match slice.is_here() {
        true => format!(
            "The commit gate: the slice `{}` has neither a change nor a commit. Build it, or give it `status: planned`.",
            slice.id
        ),
        false => format!("The slice `{}` is in another repository, and a loop commits only in its own. Give it `status: planned`.", slice.id),
    }));
    findings
}
