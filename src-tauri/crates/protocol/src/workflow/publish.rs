//! Turns what agents and the checks hand in into records.

use super::course::Course;
use super::journal::{Kind, Outcome, Record, Writer};
use super::turns::DUTY;
use super::{Action, race};
use crate::loops::{Verdict, Word};
use crate::text::{excerpt, listed};
use crate::{CheckResult, Documents, Facts, Note, Place, Step, Submission, TRIPDECK, Turn, results};

pub(super) const NOTHING_FAILS: &str = "The new tests must fail until the code is written, but every check passes. \
    Write tests that the checks run, and that fail because the requested behaviour is missing.";

pub(super) fn turn(documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Step {
    let new =
        |kind, body: &str| Record { round: turn.round, ..Record::new(kind, &turn.task, &turn.role, body) };
    let (record, usual_sentence) = match turn.fact(DUTY) {
        Some("judge") => {
            let record = verdict(facts, turn, new(Kind::Verdict, work.text("verdict")));
            let sentence =
                if record.has_passed() { "Approve the work" } else { "Withhold approval of the work" };
            (record, sentence.to_owned())
        }
        Some("choose") => {
            let winner = race::winner_in(turn, work).unwrap_or_default();
            let sentence = format!("Choose the entry of {winner}");
            (Record { route: Some(winner), ..new(Kind::Choice, work.text("choice")) }, sentence)
        }
        _ => {
            let kind = match (turn.place, &turn.adopts) {
                (Place::Apart, _) => Kind::Entry,
                (_, Some(_)) => Kind::Adoption,
                _ => Kind::Report,
            };
            (new(kind, work.text("report")), format!("Do the work of the step {}", turn.task))
        }
    };
    let sentence = work.sentence().unwrap_or(usual_sentence);
    let impact = match record.kind {
        Kind::Verdict => format!("{} — {sentence}", record.body.lines().next().unwrap_or_default()),
        Kind::Choice => format!("{} wins — {sentence}", record.route.as_deref().unwrap_or_default()),
        _ => sentence.clone(),
    };
    let mut writer = Writer::new(documents, facts, &turn.role);
    writer.add(&record, &impact);
    writer.finish_turn(&turn.id, &sentence)
}

/// Adds what the verdict in a record's body means. Only a verdict that reads as SHIP approves.
fn verdict(facts: &Facts, turn: &Turn, record: Record) -> Record {
    let verdict = Verdict::parse(&record.body).ok().flatten();
    let outcome = match verdict.as_ref().map(|verdict| verdict.word) {
        Some(Word::Ship) => Outcome::Passed,
        Some(Word::NeedsHuman) => Outcome::NeedsHuman,
        Some(Word::Blocked) => Outcome::Blocked,
        Some(Word::Iterate) | None => Outcome::Failed,
    };
    let body =
        verdict.map_or(record.body.clone(), |it| format!("VERDICT: {}\n\n{}", it.word.label(), it.prose()));
    let definition = &facts.workflow.definition;
    let target = definition.position(&turn.task).and_then(|index| definition.steps[index].on_fail);
    Record {
        outcome: Some(outcome),
        route: target
            .filter(|_| outcome == Outcome::Failed)
            .map(|target| definition.steps[target].name.clone()),
        tree: turn.fact("tree").map(str::to_owned),
        body,
        ..record
    }
}

pub(super) fn checks(documents: &Documents, facts: &Facts, results: &[CheckResult]) -> Step {
    let mut writer = Writer::new(documents, facts, TRIPDECK);
    let Ok(course) = Course::read(documents, facts) else { return writer.finish("Run the checks") };
    let steps = &course.definition.steps;
    // A dispute comes when no step is due.
    let is_checks = |index: &usize| matches!(steps[*index].action, Action::Checks { .. });
    let index =
        course.due().filter(is_checks).or_else(|| (0..steps.len()).rfind(is_checks)).unwrap_or_default();

    let mut body = results::report(results);
    let failed = results::failed(results);
    let is_projects = |name: &String| facts.workflow.checks.contains(name);
    let (outcome, impact) = if steps[index].action == (Action::Checks { must_fail: true }) {
        if !failed.iter().all(is_projects) {
            (Outcome::Failed, format!("Failed: {}", listed(&failed)))
        } else if !failed.is_empty() {
            (Outcome::Passed, format!("Failed as expected: {}", listed(&failed)))
        } else if facts.workflow.checks.is_empty() {
            (Outcome::Passed, "The project has no checks that could fail".to_owned())
        } else {
            body = format!("{NOTHING_FAILS}{}", results::sections(results));
            (Outcome::Failed, "No check fails, although one should".to_owned())
        }
    } else if results::is_dispute(&body) {
        (Outcome::Disputed, "The evidence is disputed".to_owned())
    } else if failed.is_empty() {
        (Outcome::Passed, results::what_passed(results))
    } else {
        (Outcome::Failed, format!("Failed: {}", listed(&failed)))
    };

    // Only the role that writes the tests can bring one that is missing.
    let lacks_test = failed == [CheckResult::MISSING_TEST];
    let asked_for_tests = course.definition.failing_checks().filter(|_| lacks_test);
    let target = steps[asked_for_tests.unwrap_or(index)].on_fail.filter(|_| outcome != Outcome::Passed);
    let record = Record {
        round: course.next_round(index, Kind::Checks),
        outcome: Some(outcome),
        route: target.map(|target| steps[target].name.clone()),
        configuration: facts.checks,
        tree: Some(facts.tree.clone()),
        ..Record::new(Kind::Checks, &steps[index].name, TRIPDECK, body)
    };
    writer.add(&record, &excerpt(&impact, 200));
    writer.finish("Record the results of the checks")
}

pub(super) fn notes(documents: &Documents, facts: &Facts, notes: &[Note]) -> Step {
    let mut writer = Writer::new(documents, facts, TRIPDECK);
    let course = Course::read(documents, facts).ok();
    for note in notes {
        let failed = course.as_ref().filter(|_| note.event == Note::TURN_FAILED);
        match failed.and_then(|course| race::withdrawal(course, note)) {
            Some(record) => writer.add(&record, &format!("{}, and is out of the race", note.impact)),
            None => writer.log(&note.event, &note.target, &note.impact),
        }
    }
    writer.finish(notes.first().map_or("Log what has happened", |note| &note.sentence))
}
