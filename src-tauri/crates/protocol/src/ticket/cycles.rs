//! A cycle: the lanes that owe work develop, then checks, review beside tests, and QA.

use super::files::{CHANGES, Files, Record, section_heading};
use super::leader::Due;
use super::names::Kind;
use super::turns;
use crate::text::{excerpt, section};
use crate::{Chore, Next, Question, Turn, results};

/// What sent the code back in a cycle.
pub(super) fn failures<'a>(files: &'a Files, cycle: u32) -> impl Iterator<Item = &'a Record> {
    let is_about_code = |record: &&Record| record.kind >= Kind::Checks;
    files
        .all()
        .iter()
        .filter(is_about_code)
        .filter(move |record| record.cycle() == Some(cycle) && record.fails() && !has_lapsed(files, record))
}

/// Checks that failed are run again after a waiver or a reload, unless the lanes have taken that failure up.
fn has_lapsed(files: &Files, record: &Record) -> bool {
    if record.kind != Kind::Checks || results::is_dispute(&record.document.body) {
        return false;
    }
    let configuration = |record: &Record| record.document.number("configuration");
    let now = if record.cycle() == Some(files.cycle()) {
        files.facts.checks
    } else {
        files.of(Kind::Checks).rfind(|later| later.cycle() == record.cycle()).and_then(configuration)
    };
    now.is_some() && now != configuration(record)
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
    let is_cut_short = pair[0] != pair[1] && files.current(Kind::Checks).is_none_or(|checks| !checks.fails());
    if !is_cut_short && !owing(files, cycle + 1).is_empty() {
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
    let counts = |record: &&Record| {
        let is_dispute = record.kind == Kind::Checks && results::is_dispute(&record.document.body);
        record.fails() && !is_dispute && !has_lapsed(files, record)
    };
    failures(files, files.cycle()).filter(counts).find_map(|failure| {
        let count = files.of(failure.kind).filter(counts).filter(|record| record.cycle() > floor).count();
        (count >= files.facts.ticket.cap as usize).then(|| {
            let reason = format!(
                "{} has failed {count} times, which is the cap. Still open, from {}:\n{}\n{}\
                 Say how the lanes should continue, or raise the run's cap and resume.",
                failure.kind.title(),
                failure.path,
                still_open(failure),
                diagnoses(files, failure)
            );
            Due::at_cap("develop", reason)
        })
    })
}

fn still_open(failure: &Record) -> String {
    let body = &failure.document.body;
    if failure.kind == Kind::Checks {
        return results::complaints(body);
    }
    let open = section(body, &["findings", "failures", "defects"]);
    let lines = open.as_ref().unwrap_or(body).lines().filter(|line| !line.trim().is_empty());
    lines.take(12).map(|line| excerpt(&line.replace("**", ""), 300)).collect::<Vec<_>>().join("\n")
}

/// The last words of each role that the failure goes back to, a line each.
fn diagnoses(files: &Files, failure: &Record) -> String {
    let diagnosis = |(repo, role): (&str, &str)| {
        let log = files.documents.get(&files.names.work_log(role))?;
        let heading = section_heading().captures_iter(log).filter(|parts| &parts[1] == repo).last()?;
        let own = section_heading().split(&log[heading.get(0)?.end()..]).next()?;
        // The runner's own fields come first.
        let (_, report) = own.trim_start().split_once("\n\n")?;
        Some(format!("The {role} in {repo} says: {}\n", excerpt(&report.replace(['#', '*'], ""), 600)))
    };
    files
        .crew()
        .into_iter()
        .filter(|(repo, role)| failure.concerns(repo, role))
        .filter_map(diagnosis)
        .collect()
}

/// Somebody else's pull request gets one review of its code as it is.
pub(super) fn pull_request_review(files: &Files) -> Due {
    match files.current(Kind::Review) {
        Some(_) => Due { stage: "done", next: Next::Done },
        None => Due::turn("review-code", turns::review_code(files)),
    }
}
