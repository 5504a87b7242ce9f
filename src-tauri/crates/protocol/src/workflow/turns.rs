//! A workflow's turns, and what each is given to read. A turn's task is its step's name.

use super::course::Course;
use super::journal::{Kind, Record};
use super::{Action, Patterns};
use crate::text::capitalize;
use crate::{Access, Output, Turn};

/// The keys of a brief that say what a turn is for, and which paths it may change.
pub(super) const DUTY: &str = "duty";
const WRITES: &str = "writes";

pub(super) fn writable(turn: &Turn) -> Patterns {
    Patterns::new(turn.fact(WRITES).unwrap_or_default().lines()).unwrap_or_default()
}

/// What every turn has: its role's prompt, the user's words, and the last report of each step.
pub(super) fn begin(course: &Course, index: usize, role: &str, id: String, title: String) -> Turn {
    let definition = course.definition;
    let paths_of = |kinds: &[Kind]| -> Vec<String> {
        let records = course.records.iter().filter(|record| kinds.contains(&record.kind));
        records.map(|record| record.path.clone()).collect()
    };
    let last_report = |step| course.of_step(step).rfind(|record| record.kind.is_work());
    let reports = (0..definition.steps.len()).filter_map(last_report).map(|record| record.path.clone());
    let steps: Vec<&str> = definition.steps.iter().map(|stage| stage.name.as_str()).collect();

    Turn::plain(id, role, &course.stage(index).name, title)
        .reading("person", paths_of(&[Kind::Request, Kind::Note]))
        .reading("report", reports)
        .told("workflow", &course.facts.workflow.name)
        .told("steps", steps.join(", "))
        .told("prompt", &definition.roles[role].prompt)
}

pub(super) fn with_output(turn: Turn, kind: &str, about: Vec<String>) -> Turn {
    turn.with_output(Output {
        kind: kind.to_owned(),
        file: format!("{kind}.md"),
        required: true,
        about,
        target: None,
    })
}

/// As in `Sign off` for the step `sign-off`.
pub(super) fn title_of(course: &Course, index: usize) -> String {
    capitalize(&course.stage(index).name.replace(['-', '_'], " "))
}

/// A turn in which a role works, with nothing to answer.
pub(super) fn first_work(course: &Course, index: usize, role: &str, id: String, title: String) -> Turn {
    let definition = course.definition;
    let writes = &definition.roles[role].writes;
    let turn = with_output(begin(course, index, role, id, title), "report", Vec::new());
    if writes.is_empty() {
        return turn.told(DUTY, "read");
    }
    let mut turn =
        Turn { access: Access::Write, ..turn }.told(DUTY, "build").told(WRITES, writes.written().join("\n"));
    let mut before_next_writer =
        (index + 1..definition.steps.len()).take_while(|later| !definition.writes_code(*later));
    if before_next_writer.any(|later| course.stage(later).action == Action::Checks { must_fail: true }) {
        turn = turn.told("tests_must_fail", "yes");
    }
    if index < definition.last_writer() {
        turn = turn.told("has_later_writer", "yes");
    }
    turn
}

pub(super) fn work(course: &Course, index: usize, role: &str) -> Turn {
    let earlier = course.of_step(index).filter(|record| record.kind.is_work()).count() as u32;
    let id = format!("{}-{}", course.stage(index).name, earlier + 1);
    let again = if earlier == 0 { String::new() } else { format!(", round {}", earlier + 1) };
    let mut turn = first_work(course, index, role, id, format!("{}{again}", title_of(course, index)));
    if !course.facts.unchanged {
        turn = turn.with_changes();
    }

    let unanswered = course.unanswered(index);
    for (record, target) in &unanswered {
        turn = answering(turn, record, *target == index);
    }
    if unanswered.iter().any(|(record, _)| record.kind == Kind::Request) {
        turn.brief.remove("must_fix");
    }
    turn.during(earlier + 1, earlier)
}

/// A step between the one that a failure went back to and the one that failed may rightly have nothing to do.
fn answering(turn: Turn, record: &Record, is_meant: bool) -> Turn {
    let path = [record.path.clone()];
    match (record.kind, &record.merges) {
        (Kind::Request, Some(commit)) if is_meant => {
            Turn { merges: Some(commit.clone()), ..turn.told("merging", "yes") }
        }
        (Kind::Request, Some(_)) => turn,
        (Kind::Request, None) => turn.told("by_user", "yes"),
        (kind, _) => {
            let turn = turn.reading(if kind == Kind::Checks { "check-log" } else { "verdict" }, path);
            let turn = turn.told("failed_step", &record.step);
            if is_meant { turn.told("must_fix", "yes") } else { turn }
        }
    }
}

pub(super) fn judge(course: &Course, index: usize, judge: &str, round: u32) -> Turn {
    let stage = course.stage(index);
    let own =
        || course.of_step(index).filter(|record| record.kind == Kind::Verdict && record.author == judge);
    let id = match own().filter(|verdict| verdict.round == round).count() {
        0 => format!("{}-{round}-{judge}", stage.name),
        earlier => format!("{}-{round}-{judge}-{}", stage.name, earlier + 1),
    };

    let confirmations =
        course.of_step(index).filter(|it| it.kind == Kind::Confirmation && it.is_current(course.facts));
    let confirmations: Vec<String> = confirmations.map(|record| record.path.clone()).collect();

    let title = format!("{} as {judge}", title_of(course, index));
    let mut turn = with_output(begin(course, index, judge, id, title), "verdict", Vec::new())
        .reading("check-log", course.current_checks().map(|record| record.path.clone()))
        .reading("verdict", own().next_back().map(|record| record.path.clone()))
        .told(DUTY, "judge")
        .told("tree", &course.facts.tree);
    if !confirmations.is_empty() {
        turn = turn.reading("answer", confirmations).told("confirmed", "yes");
    }
    if !course.facts.unchanged {
        turn = turn.with_changes();
    }
    // Judges side by side share the worktree, so none may leave a file there that another would see.
    let access = if stage.judges().len() == 1 { Access::Run } else { Access::Read };
    Turn { access, ..turn }.during(round, round - 1)
}
