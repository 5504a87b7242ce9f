//! Before any code: a feature's plan and its review, or a bug's brief and its reproduction.

use super::files::{ESCALATION, Files, PLAN_APPROVAL, PLAN_REVISION, Record};
use super::leader::Due;
use super::names::Kind;
use super::step::{LEAD, StepBuilder};
use super::turns;
use crate::{Next, Question, Step};

const REPRODUCTION_ATTEMPTS: usize = 2;
const PLAN_FIXED: &str = "plan-fixed";

pub(super) fn is_plan_lost(files: &Files) -> bool {
    files.cycle() > 0 && files.plan().is_none()
}

/// `None` once the plan is fixed.
pub(super) fn due(files: &Files) -> Option<Due> {
    if is_plan_lost(files) {
        let reason = format!("{} is gone. Restore the run to bring it back.", files.names.plan());
        return Some(Due { stage: "plan", next: Next::Blocked(None, reason) });
    }
    if files.cycle() > 0 {
        return None;
    }
    let on_plan = |what| files.said(what).any(|record| files.is_on_plan(record));
    if files.plan().is_none() || on_plan(PLAN_REVISION) || on_plan(ESCALATION) {
        return Some(Due::turn("plan", turns::plan(files)));
    }
    if let Some(due) = if files.is_bug() { reproduction(files) } else { review(files) } {
        return Some(due);
    }
    if files.facts.ask_plan && !on_plan(PLAN_APPROVAL) {
        let what = if files.is_bug() {
            "The bug is reproduced, and its brief"
        } else {
            "The plan has passed review, and"
        };
        return Some(Due {
            stage: "plan",
            next: Next::Wait(Question::Plan, format!("{what} waits for your approval.")),
        });
    }
    let version = format!("version {}", files.plan_version());
    (!files.has_logged(PLAN_FIXED, &version)).then(|| {
        let mut step = StepBuilder::new(files.documents, files.facts, LEAD);
        step.event(PLAN_FIXED, &version, "The plan is final, and the lanes begin");
        Due {
            stage: "develop",
            next: Next::Step(Step {
                gate: Some("plan".to_owned()),
                ..step.finish(PLAN_FIXED, "Fix the plan")
            }),
        }
    })
}

fn review(files: &Files) -> Option<Due> {
    const STAGE: &str = "review-plan";
    let Some(review) = files.last(Kind::PlanReview).filter(|review| files.is_on_plan(review)) else {
        return Some(Due::turn(STAGE, turns::review_plan(files)));
    };
    if !review.fails() {
        return Due::unclear(STAGE, review);
    }
    let version = |record: &Record| record.document.number("plan");
    let floor = files.said(PLAN_REVISION).next_back().and_then(version);
    let rejections =
        files.of(Kind::PlanReview).filter(|review| version(review) > floor && review.fails()).count();
    if rejections < files.facts.ticket.cap as usize {
        return Some(Due::turn("plan", turns::plan(files)));
    }
    let reason = format!(
        "The plan was rejected {rejections} times, which is the cap. The last review is {}.\n\
         Say what the plan should be, or raise the run's cap and resume.",
        review.path
    );
    Some(Due::at_cap(STAGE, reason))
}

fn reproduction(files: &Files) -> Option<Due> {
    const STAGE: &str = "reproduce";
    let attempts: Vec<&Record> = files.of(Kind::Repro).filter(|repro| files.is_on_plan(repro)).collect();
    match attempts.last() {
        Some(last) if !last.fails() => Due::unclear(STAGE, last),
        Some(last) if attempts.len() >= REPRODUCTION_ATTEMPTS => {
            let reason = format!(
                "The bug was not reproduced in {REPRODUCTION_ATTEMPTS} attempts, so nothing was changed. See {}.\n\
                 Say what the brief lacks, or approve to plan it as a feature instead.",
                last.path
            );
            Some(Due { stage: STAGE, next: Next::Blocked(Some(Question::Direction), reason) })
        }
        _ => Some(Due::turn(STAGE, turns::reproduce(files))),
    }
}
