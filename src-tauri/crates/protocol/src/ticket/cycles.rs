//! A cycle: the lanes that owe work develop, then checks, review beside tests, and QA.

use super::files::{CHANGES, Files, Record};
use super::leader::Due;
use super::names::Kind;
use super::turns;
use crate::text::excerpt;
use crate::{Chore, Next, Question, Turn};

/// What sent the code back in a cycle.
pub(super) fn failures<'a>(files: &'a Files, cycle: u32) -> impl Iterator<Item = &'a Record> {
    let is_about_code = |record: &&Record| record.kind >= Kind::Checks;
    files
        .all()
        .iter()
        .filter(is_about_code)
        .filter(move |record| record.cycle() == Some(cycle) && record.fails())
}

/// Who has yet to work in a cycle: everybody in the first, then whoever a failure names.
fn owing<'a>(files: &Files<'a>, cycle: u32) -> Vec<(&'a str, &'a str)> {
    let mut crew = files.crew();
    crew.retain(|(repo, role)| {
        files.cycle_of(repo, role) < cycle
            && (cycle == 1 || failures(files, cycle - 1).any(|failure| failure.concerns(repo, role)))
    });
    crew
}

/// `None` once every result of the last cycle holds and passes.
pub(super) fn due(files: &Files) -> Option<Due> {
    let cycle = files.cycle().max(1);
    if !owing(files, cycle).is_empty() {
        return Some(develop(files, cycle));
    }
    // One of the two may have failed while the other was cut short. The lanes get both at once.
    let pair = [Kind::Review, Kind::Tests].map(|kind| files.current(kind).is_some());
    if pair[0] == pair[1] && !owing(files, cycle + 1).is_empty() {
        return Some(at_cap(files).unwrap_or_else(|| develop(files, cycle + 1)));
    }
    if files.facts.unchanged {
        let reason =
            "No lane has changed any code. Read the work logs, then say what they should do.".to_owned();
        return Some(Due { stage: "develop", next: Next::Blocked(Some(Question::Direction), reason) });
    }
    if files.facts.checks.is_some() && files.current(Kind::Checks).is_none() {
        let id = format!("checks-{}", files.next_number(Kind::Checks));
        return Some(Due { stage: "checks", next: Next::Chore(id, Chore::Checks) });
    }
    if pair != [true, true] {
        let turns = [turns::review_code(files), turns::test(files)].into_iter().zip(pair);
        let turns = turns.filter(|(_, done)| !done).map(|(turn, _)| turn).collect();
        return Some(Due { stage: if pair[0] { "test" } else { "review-code" }, next: Next::Turns(turns) });
    }
    let stages = [("review-code", Kind::Review), ("test", Kind::Tests), ("qa", Kind::Qa)];
    let unclear = stages.into_iter().find_map(|(stage, kind)| Due::unclear(stage, files.current(kind)?));
    let unproven = || files.current(Kind::Qa).is_none() || !super::release::unproven(files).is_empty();
    unclear.or_else(|| unproven().then(|| Due::turn("qa", turns::qa(files))))
}

/// Lanes work side by side, and the roles within one take turns.
fn develop(files: &Files, cycle: u32) -> Due {
    let mut crew = owing(files, cycle);
    crew.dedup_by_key(|(repo, _)| *repo);
    let turns: Vec<Turn> =
        crew.into_iter().map(|(repo, role)| turns::develop(files, repo, role, cycle)).collect();
    Due { stage: "develop", next: Next::Turns(turns) }
}

/// Each stage has the cap to itself, and the person's word starts the count again.
fn at_cap(files: &Files) -> Option<Due> {
    let floor = files.said(CHANGES).next_back().and_then(Record::cycle);
    failures(files, files.cycle()).find_map(|failure| {
        let count = files.of(failure.kind).filter(|record| record.cycle() > floor && record.fails()).count();
        (count >= files.facts.ticket.cap as usize).then(|| {
            let open = crate::text::section(&failure.document.body, &["findings", "failures", "defects"]);
            let reason = format!(
                "{} has failed {count} times, which is the cap. Still open, from {}: {}\n\
                 Say how the lanes should go on, or raise limits.ticket_cycles and resume.",
                failure.kind.title(),
                failure.path,
                excerpt(open.as_ref().unwrap_or(&failure.document.body), 500)
            );
            Due { stage: "develop", next: Next::Blocked(Some(Question::Direction), reason) }
        })
    })
}

/// Somebody else's pull request gets one review of its code as it is.
pub(super) fn pull_request_review(files: &Files) -> Due {
    match files.current(Kind::Review) {
        Some(_) => Due { stage: "done", next: Next::Done },
        None => Due::turn("review-code", turns::review_code(files)),
    }
}
