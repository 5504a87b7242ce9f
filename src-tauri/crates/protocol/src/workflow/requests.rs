//! What the user says to a workflow's run, and which step it goes to.

use super::course::Course;
use super::journal::{Kind, Outcome, Record, USER, Writer};
use super::leader;
use crate::request::{concerns, dialogue, words};
use crate::text::{excerpt, listed_briefly, quoted};
use crate::{Comment, Documents, Facts, Next, Note, Question, Request, Step};

pub(super) fn answer(documents: &Documents, facts: &Facts, request: &Request) -> Result<Step, String> {
    let course = Course::read(documents, facts).map_err(|path| format!("its document {path} is damaged"))?;
    let (index, next) = leader::locate(documents, &course);
    let back_to = |target: usize, body: String| {
        let step = &course.stage(target).name;
        Record { route: Some(step.clone()), ..Record::new(Kind::Request, step, USER, body) }
    };
    let note = |body: String| Record::new(Kind::Note, "", USER, body);

    let (record, gist) = match request {
        Request::Approve => (approval(&course, index, &next)?, "Approved".to_owned()),
        Request::Revise { .. } if next == Next::Done => {
            return Err("it is done; ask for more with a follow-up".to_owned());
        }
        Request::Followup { .. } if next != Next::Done => {
            return Err(
                "a follow-up needs a run that is done; say how this one should go on instead".to_owned()
            );
        }
        Request::Revise { text } => {
            (back_to(way_back(&course, index), quoted(words(text, "how it should go on")?)), text.clone())
        }
        Request::Followup { text } => (back_to(0, quoted(words(text, "what you want")?)), text.clone()),
        Request::Changes { text, comments } => {
            let (concerns, gist) = concerns(text, comments)?;
            (back_to(owner_of(&course, comments), concerns.join("\n\n")), gist.to_owned())
        }
        Request::Resolve { branch, commit, conflicts, .. } => {
            let gist = format!("Resolve the conflicts with {branch} in {}", listed_briefly(conflicts));
            let body = quoted(&format!("{gist}, so that the intent of both sides is kept."));
            (Record { merges: Some(commit.clone()), ..back_to(resolver(&course), body) }, gist)
        }
        Request::Note { text } => (note(quoted(words(text, "what they should know")?)), text.clone()),
        Request::Answers { questions, text } => {
            (note(dialogue(questions, words(text, "what you have decided")?)), text.clone())
        }
        Request::Rollback { .. } | Request::Vote { .. } | Request::Comments { .. } => {
            return Err(
                "a workflow has no artifacts, rollbacks or votes; say how it should go on instead".to_owned()
            );
        }
    };
    let mut writer = Writer::new(documents, facts, USER);
    writer.add(&record, &excerpt(&gist, 200));
    Ok(writer.finish(&format!("Record the user's {}", record.kind.name())))
}

fn approval(course: &Course, index: Option<usize>, next: &Next) -> Result<Record, String> {
    let (kind, index, body) = match (next, index) {
        (Next::Wait(Question::HumanCheck, _), Some(index)) => {
            let steps = quoted(&leader::human_checks(course, index));
            (
                Kind::Confirmation,
                index,
                format!("The user took these steps, and confirms the result:\n\n{steps}"),
            )
        }
        (Next::Wait(_, question), Some(index)) => {
            (Kind::Approval, index, format!("The user approves.\n\n{}", quoted(question)))
        }
        _ => return Err("it does not wait for an approval".to_owned()),
    };
    Ok(Record {
        round: course.next_round(index, kind),
        outcome: Some(Outcome::Passed),
        tree: Some(course.facts.tree.clone()),
        ..Record::new(kind, &course.stage(index).name, USER, body)
    })
}

/// Where the step that the run is at would go back to.
fn way_back(course: &Course, index: Option<usize>) -> usize {
    index.map_or(course.definition.builder_step(), |index| course.stage(index).on_fail.unwrap_or(index))
}

/// The builder's step, or an earlier one if only that may change a file with a comment.
fn owner_of(course: &Course, comments: &[Comment]) -> usize {
    let definition = course.definition;
    let last_owner = |comment: &Comment| {
        definition
            .writers()
            .rfind(|writer| definition.writable_in(*writer).any(|writes| writes.matches(&comment.on)))
    };
    comments.iter().filter_map(last_owner).fold(definition.builder_step(), usize::min)
}

/// The builder's step or, before that has built anything, the last one that has.
fn resolver(course: &Course) -> usize {
    let builder = course.definition.builder_step();
    let has_built =
        |writer: &usize| *writer <= builder && course.of_step(*writer).any(|it| it.kind.is_work());
    course.definition.writers().rfind(has_built).unwrap_or(builder)
}

pub(super) fn edits(documents: &Documents, facts: &Facts, what: &Note) -> Step {
    let mut writer = Writer::new(documents, facts, USER);
    writer.log(&what.event, &what.target, &what.impact);
    writer.finish(&what.sentence)
}
