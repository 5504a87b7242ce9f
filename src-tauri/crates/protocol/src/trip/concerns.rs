//! What the Architect raised while approving the code, and what the Planner noted while passing it.

use super::answers::{self, TestResult};
use super::coding::{Coding, Record};
use super::criteria;
use super::names::{Role, Series};
use super::rollback::Rollback;
use super::view::{Concern, Decision};
use crate::text::lines;
use crate::{Documents, Facts, OpenConcern};

pub(super) fn open(documents: &Documents, facts: &Facts) -> Vec<OpenConcern> {
    let plan = Rollback::plan_after(&Rollback::all(documents));
    let coding = Coding::read(documents, facts, plan);
    let reviewed = coding.last(Series::CODE_REVIEW).map(of_review);
    reviewed.into_iter().chain(coding.last(Series::TEST).map(of_test)).flatten().collect()
}

fn of_review(record: &Record) -> Vec<OpenConcern> {
    let review = record.review();
    let approves = review.sections.iter().all(|section| section.decision().is_some_and(Decision::approves));
    let open = |concern: &Concern| OpenConcern {
        proposal: concern.proposal.clone(),
        ..OpenConcern::new(Role::Architect.name(), &record.path(), &concern.concern)
    };
    review.all_concerns().filter(|_| approves).map(open).collect()
}

/// A report with no heading for its notes is one note, apart from its lines for the criteria.
fn of_test(record: &Record) -> Vec<OpenConcern> {
    let role = Role::Planner.name();
    let body = &record.document.body;
    let Some(stated) = answers::test_result(body) else { return Vec::new() };
    if ![TestResult::Pass, TestResult::Skipped].contains(&stated.value) {
        return Vec::new();
    }
    OpenConcern::all_in(role, &record.path(), body).unwrap_or_else(|| {
        let said = lines(&stated.reasons)
            .into_iter()
            .filter(|line| !line.is_labelled(&["e2e command"]) && !criteria::is_result(line.raw));
        let text = said.map(|line| line.raw).collect::<Vec<_>>().join("\n");
        Vec::from_iter((!text.trim().is_empty()).then(|| OpenConcern::new(role, &record.path(), &text)))
    })
}
