//! What a run's last verdicts say: its criteria, its concerns, and its pull request's description.

use super::course::Course;
use super::journal::{Kind, Record};
use super::leader::verdict_of;
use super::{Action, race::Race};
use crate::text::{LONGEST_SECTION, listed, quoted, sections, title};
use crate::{AcceptanceCriterion, CriterionState, OpenConcern, results};

/// Each judge's last one in each step that is not skipped.
fn last_verdicts<'a>(course: &'a Course) -> Vec<&'a Record> {
    let mut all = Vec::new();
    for index in (0..course.definition.steps.len()).filter(|index| course.applies(*index)) {
        let last = |judge: &String| {
            course.of_step(index).rfind(|it| it.kind == Kind::Verdict && it.author == *judge)
        };
        all.extend(course.stage(index).judges().iter().filter_map(last));
    }
    all
}

pub(super) fn concerns(course: &Course) -> Vec<OpenConcern> {
    let of =
        |record: &Record| OpenConcern::all_in(&record.author, &record.path, &verdict_of(record)?.prose());
    last_verdicts(course).into_iter().filter(|record| record.has_passed()).filter_map(of).flatten().collect()
}

pub(super) fn criteria(course: &Course) -> Vec<AcceptanceCriterion> {
    let mut all = Vec::new();
    for record in last_verdicts(course) {
        all.extend(verdict_of(record).iter().flat_map(|verdict| verdict.criteria()).map(|found| {
            AcceptanceCriterion {
                text: found.name,
                state: if found.passed { CriterionState::Passed } else { CriterionState::Failed },
                judge: record.author.clone(),
                seen: found.seen,
                proofs: Vec::new(),
            }
        }));
    }
    all
}

pub(super) fn pull_request(course: &Course) -> (String, String) {
    let facts = course.facts;
    let outcomes = course.current_checks().map(|record| results::outcomes(&record.body)).unwrap_or_default();
    let mut verification: Vec<String> = outcomes.iter().map(|line| format!("- Check {line}")).collect();
    verification.extend((0..course.definition.steps.len()).filter_map(|index| step_line(course, index)));
    let concern = |it: OpenConcern| format!("- {} ({})", it.text, it.role);
    let concerns: Vec<String> = concerns(course).into_iter().map(concern).collect();

    let brief = |text: &str| text.chars().take(LONGEST_SECTION).collect::<String>();
    let body = sections([
        ("Request", Some(quoted(&brief(&facts.instruction)))),
        ("Verification", Some(verification.join("\n"))),
        ("Concerns that did not block", Some(brief(&concerns.join("\n")))),
    ]);
    let footer = format!(
        "Written by coding agents in the Tripdeck workflow `{}`. Every report and verdict is in `{}/`.",
        facts.workflow.name, facts.folder
    );
    (title(&facts.name, &facts.instruction), format!("{body}\n\n---\n\n{footer}"))
}

fn step_line(course: &Course, index: usize) -> Option<String> {
    let stage = course.stage(index);
    let result = match &stage.action {
        Action::Work(_) | Action::Checks { .. } => return None,
        _ if !course.applies(index) => "skipped, since none of its paths has changed".to_owned(),
        Action::Race { entrants, .. } => {
            format!("{} won among {}", Race::of(course, index).winner()?, listed(entrants))
        }
        Action::Judge(judges) if course.is_finished(index, true) => format!("approved by {}", listed(judges)),
        Action::Ask(_) if course.is_finished(index, index > course.definition.last_writer()) => {
            "approved by the user".to_owned()
        }
        Action::Judge(_) | Action::Ask(_) => "not approved as the code is now".to_owned(),
    };
    Some(format!("- Step {}: {result}", stage.name))
}
