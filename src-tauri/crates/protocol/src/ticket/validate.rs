//! What sends a ticket's turn back.

use super::files::Files;
use super::names::Kind;
use super::{TicketKind, plan, report};
use crate::text::{listed, pattern};
use crate::{Submission, Turn};

pub(super) fn findings(files: &Files, turn: &Turn, work: &Submission) -> Vec<String> {
    let mut findings = work.missing(turn);
    if !findings.is_empty() {
        return findings;
    }
    if turn.task == "plan" {
        return plan::faults(work.text("ticket-plan"), files.is_bug());
    }
    let Some((kind, labels)) = Kind::of_task(&turn.task).and_then(|kind| Some((kind, kind.labels()?))) else {
        return findings;
    };
    let text = work.text("ticket-report");
    match labels.read(text) {
        Err(fault) => findings.push(format!("The report: {fault}")),
        Ok(verdict) if verdict.passes && kind == Kind::Qa => findings.extend(unproven(files, work)),
        Ok(verdict) if !verdict.passes && kind >= Kind::Review => findings.extend(unknown_lanes(files, text)),
        Ok(_) => {}
    }
    let is_odd = |name: &&String| !pattern!(r"^\w[\w.@+-]*(?: [\w.@+-]+)*$").is_match(name);
    findings.extend(
        work.attachments
            .iter()
            .filter(is_odd)
            .map(|name| format!("The proof {name:?} needs a name of letters, digits, hyphens and dots.")),
    );
    findings
}

fn unproven(files: &Files, work: &Submission) -> Option<String> {
    let count = files.requirements().len() as u32;
    let lacking =
        (1..=count).filter(|number| work.attachments.iter().all(|name| plan::proves(name) != Some(*number)));
    let lacking: Vec<String> =
        lacking.map(|number| format!("requirement {number} (`req-{number}-<what>`)")).collect();
    (!lacking.is_empty()).then(|| {
        format!(
            "A Pass needs a proof that is not empty for each requirement. There is none for {}.",
            listed(&lacking)
        )
    })
}

fn unknown_lanes(files: &Files, text: &str) -> Option<String> {
    if files.facts.ticket.kind == TicketKind::Review {
        return None;
    }
    let crew = files.crew();
    let is_known = |name: &String| crew.iter().any(|(repo, role)| report::means(name, repo, role));
    let unknown = report::lanes(text).into_iter().find(|name| !is_known(name))?;
    let repos: Vec<&str> = files.facts.ticket.lanes.iter().map(|lane| lane.repo.as_str()).collect();
    Some(format!(
        "The line `Lanes:` names `{unknown}`, which is not a lane of this ticket. The lanes are: {}.",
        repos.join(", ")
    ))
}
