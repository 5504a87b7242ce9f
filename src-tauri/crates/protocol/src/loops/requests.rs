//! What a person says to a loop is kept with the iteration, and logged.

use super::leader;
use super::mailbox::{ANSWERS, CONFIRMATION, Mailbox, NOTE, REDIRECTION, Task};
use super::step::StepBuilder;
use crate::document::Head;
use crate::request::{concerns, dialogue, words};
use crate::text::{capitalize, excerpt, listed_briefly, quoted};
use crate::{Documents, Facts, Next, Note, Question, Request, Slice, Step};

pub(super) fn answer(documents: &Documents, facts: &Facts, request: &Request) -> Result<Step, String> {
    let next = leader::next(documents, facts);
    if let Next::Refused(reason, _) = &next {
        return Err(reason.trim_end_matches('.').to_owned());
    }
    let mut step = StepBuilder::new(documents, facts);
    let mut merges = None;
    let (kind, body, gist) = match request {
        Request::Approve if matches!(next, Next::Wait(Question::HumanCheck, _)) => {
            let verdict = Mailbox::read(documents).and_then(|mailbox| mailbox.verdict()).ok().flatten();
            let steps = verdict.and_then(|verdict| verdict.human_check()).unwrap_or_default();
            step.owe(Task::Evaluate);
            (
                CONFIRMATION,
                format!("The user took these steps, and confirms the result:\n\n{}", quoted(&steps)),
                "the human check passed".to_owned(),
            )
        }
        Request::Approve => return Err("it does not wait for a human check".to_owned()),
        Request::Revise { .. } if next == Next::Done => {
            return Err("it has shipped; ask for more with a follow-up".to_owned());
        }
        Request::Followup { .. } if next != Next::Done => {
            return Err("a follow-up needs a loop that has shipped; redirect this one instead".to_owned());
        }
        Request::Revise { text } | Request::Followup { text } => {
            (REDIRECTION, quoted(words(text, "how it should go on")?), text.clone())
        }
        Request::Note { text } => (NOTE, quoted(words(text, "what they should know")?), text.clone()),
        Request::Changes { text, comments } => {
            let (concerns, gist) = concerns(text, comments)?;
            (REDIRECTION, concerns.join("\n\n"), gist.to_owned())
        }
        Request::Answers { questions, text } => {
            (ANSWERS, dialogue(questions, words(text, "what you have decided")?), text.clone())
        }
        Request::Resolve { branch, commit, conflicts, .. } => {
            merges = Some(commit);
            let gist = format!("Resolve the conflicts with {branch} in {}", listed_briefly(conflicts));
            (REDIRECTION, quoted(&format!("{gist}, so that the intent of both sides is kept.")), gist)
        }
        Request::Rollback { .. } | Request::Vote { .. } | Request::Comments { .. } => {
            return Err("a loop has no artifacts, rollbacks or votes; redirect it instead".to_owned());
        }
    };
    let head = Head::new(&format!("{} from the user", capitalize(kind)))
        .field("Kind", kind)
        .optional("Merges", merges);
    step.keep("person", head.above(&body));
    step.log("person", &format!("{kind}: {}", excerpt(&gist, 200)));
    Ok(step.finish("person"))
}

pub(super) fn edits(documents: &Documents, facts: &Facts, what: &Note, paths: &[String]) -> Step {
    let mut step = StepBuilder::new(documents, facts);
    step.log("person", &format!("{}: {}. {}", what.event.replace('-', " "), what.target, what.impact));
    let message = format!("{}\n\nLoop: {}\nTurn: person\n", what.sentence, facts.name);
    Step { slices: vec![Slice { message, paths: paths.to_vec() }], ..step.finish("person") }
}
