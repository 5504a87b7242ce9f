//! What comes next in a workflow.

use super::course::Course;
use super::journal::{Kind, Outcome, Record, Writer};
use super::{Action, race, turns};
use crate::loops::Verdict;
use crate::text::{capitalize, counted, excerpt};
use crate::{Chore, Documents, Facts, Next, Question, Step, TRIPDECK, results};

const LONGEST_REASON: usize = 600;

pub(super) fn next(documents: &Documents, facts: &Facts) -> Next {
    match Course::read(documents, facts) {
        Ok(course) => locate(documents, &course).1,
        Err(path) => Next::Refused(
            format!(
                "The fields at the top of {}/{path} are damaged.\nRestore that file from git, then resume.",
                facts.folder
            ),
            Vec::new(),
        ),
    }
}

/// What comes next, and the step that it belongs to. After the last step there is none.
pub(super) fn locate(documents: &Documents, course: &Course) -> (Option<usize>, Next) {
    let last_step = course.last().and_then(|last| course.definition.position(&last.step));
    if let Some(next) =
        last_step.and_then(|index| unfinished_round(course, index).or_else(|| at_cap(course, index)))
    {
        return (last_step, next);
    }
    let Some(index) = course.due() else { return (None, ending(documents, course)) };
    let stage = course.stage(index);
    let next = match &stage.action {
        Action::Work(role) => Next::Turns(vec![turns::work(course, index, role)]),
        Action::Race { .. } => race::next(documents, course, index),
        Action::Checks { .. } => {
            Next::Chore(format!("{}-{}", stage.name, course.next_round(index, Kind::Checks)), Chore::Checks)
        }
        Action::Judge(judges) => {
            let round = course.next_round(index, Kind::Verdict);
            Next::Turns(judges.iter().map(|judge| turns::judge(course, index, judge, round)).collect())
        }
        Action::Ask(question) => {
            let is_last = index + 1 == course.definition.steps.len();
            let reason = format!("The step `{}` asks you: {question}", stage.name);
            Next::Wait(if is_last { Question::LastApproval } else { Question::Approval }, reason)
        }
    };
    (Some(index), next)
}

/// Judges who are heard side by side are all heard before anything follows from one's verdict.
fn unfinished_round(course: &Course, index: usize) -> Option<Next> {
    let Action::Judge(judges) = &course.stage(index).action else { return None };
    course.last().filter(|last| matches!(last.kind, Kind::Verdict | Kind::Confirmation))?;
    let verdicts: Vec<&Record> =
        judges.iter().filter_map(|judge| course.current_verdict(index, judge)).collect();
    let round = verdicts.first()?.round;

    let is_owed = |judge: &&String| match verdicts.iter().find(|verdict| verdict.author == **judge) {
        Some(verdict) => verdict.outcome == Some(Outcome::NeedsHuman) && is_confirmed(course, index, verdict),
        None => true,
    };
    let owed: Vec<_> =
        judges.iter().filter(is_owed).map(|judge| turns::judge(course, index, judge, round)).collect();
    if !owed.is_empty() {
        return Some(Next::Turns(owed));
    }

    let with = |outcome| verdicts.iter().copied().filter(move |verdict| verdict.outcome == Some(outcome));
    if with(Outcome::Blocked).next().is_some() {
        let reasons =
            said(with(Outcome::Blocked), "needs your decision", &["what the human must decide", "guidance"]);
        return Some(Next::Blocked(Some(Question::Direction), reasons));
    }
    // The user is not troubled with work that goes back anyway.
    let needs_user = with(Outcome::NeedsHuman).next().is_some() && with(Outcome::Failed).next().is_none();
    needs_user.then(|| Next::Wait(Question::HumanCheck, human_checks(course, index)))
}

fn is_confirmed(course: &Course, index: usize, verdict: &Record) -> bool {
    course.last_of(index, Kind::Confirmation).is_some_and(|confirmation| confirmation.number > verdict.number)
}

/// What a step's judges ask the user to try.
pub(super) fn human_checks(course: &Course, index: usize) -> String {
    let verdicts =
        course.stage(index).judges().iter().filter_map(|judge| course.current_verdict(index, judge));
    let asking = verdicts.filter(|verdict| verdict.outcome == Some(Outcome::NeedsHuman));
    let request = |record: &Record| {
        let steps = verdict_of(record).and_then(|verdict| verdict.human_check()).unwrap_or_default();
        format!("{} asks you for a human check:\n{steps}", the_judge(record))
    };
    asking.map(request).collect::<Vec<_>>().join("\n")
}

pub(super) fn verdict_of(record: &Record) -> Option<Verdict> {
    Verdict::parse(&record.body).ok().flatten()
}

fn the_judge(record: &Record) -> String {
    format!("The judge `{}`", record.author)
}

/// A line for each verdict, from the first of these sections that it has.
fn said<'a>(verdicts: impl Iterator<Item = &'a Record>, what: &str, sections: &[&str]) -> String {
    let line = |record: &Record| {
        let text =
            verdict_of(record).map(|verdict| verdict.section(sections).unwrap_or_else(|| verdict.prose()));
        format!("{} {what}: {}", the_judge(record), excerpt(&text.unwrap_or_default(), LONGEST_REASON))
    };
    verdicts.map(line).collect::<Vec<_>>().join("\n")
}

fn at_cap(course: &Course, index: usize) -> Option<Next> {
    let stage = course.stage(index);
    let open = course.open_failures();
    let first = open.first().filter(|_| course.failures(index) >= stage.max)?;
    let findings = match first.kind {
        Kind::Checks if results::failures(&first.body).is_empty() => super::publish::NOTHING_FAILS.to_owned(),
        Kind::Checks => results::complaints(&first.body),
        _ => said(open.iter().copied(), "rejects it", &["blocking issues"]),
    };
    let reason = format!(
        "The step `{}` has failed {}, which is its cap.\n{findings}\nSay how it should go on, or fix the code yourself.",
        stage.name,
        counted(course.failures(index) as usize, "time")
    );
    Some(Next::Blocked(Some(Question::Direction), reason))
}

fn ending(documents: &Documents, course: &Course) -> Next {
    let facts = course.facts;
    if course.last().is_some_and(|last| last.kind == Kind::Done && last.is_current(facts)) {
        return Next::Done;
    }
    if facts.unchanged && !course.was_done() {
        let reason =
            "Every step has passed, but the code is as it was at the start.\nSay what should change.";
        return Next::Blocked(Some(Question::Direction), reason.to_owned());
    }
    let sentence = format!("every step of {} has passed", facts.workflow.name);
    let mut writer = Writer::new(documents, facts, TRIPDECK);
    let record = Record::new(Kind::Done, "", TRIPDECK, format!("{}.", capitalize(&sentence)));
    writer.add(&Record { tree: Some(facts.tree.clone()), ..record }, &capitalize(&sentence));
    Next::Step(Step { gate: Some("done".to_owned()), ..writer.finish(&format!("Record that {sentence}")) })
}
