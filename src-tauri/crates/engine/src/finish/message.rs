//! What the commit that lands says.

use tripdeck_protocol::message::Message;
use tripdeck_protocol::ticket;
use tripdeck_protocol::trip::by_hand;

use crate::run::{Depth, Run};
use crate::store::Summaries;
use crate::{Code, Kind, MergeMessages, Problem, Result};

impl Run {
    /// From the summaries of the turns that changed the code or, in a ticket, from the releaser's notes.
    pub(super) fn message(&self) -> Result<Message> {
        if self.record.ticket.is_some() {
            return Ok(ticket::message(&self.documents(Depth::Whole)?, &self.committed_facts()?));
        }
        let Summaries(mut all) = self.local.get_or_default()?;
        // The Planner's scenarios are no headline.
        all.sort_by_key(|summary| summary.task == "prepare");
        let texts: Vec<&str> = all.iter().map(|summary| summary.text.as_str()).collect();
        let objects = self.git.objects()?;
        let has_landed_before =
            self.finish()?.merged.is_some() && self.diff_base(&objects)? != self.record.base;
        let request = if has_landed_before && !texts.is_empty() { "" } else { &self.record.instruction };
        let in_parts = self.record.kind == Kind::Loop && !self.record.quick && !request.is_empty();
        Ok(Message::of(&self.record.name, request, &texts, in_parts))
    }

    pub(super) fn merge_messages(&self, message: &Message, is_waived: bool) -> MergeMessages {
        let branch = &self.record.branch;
        let whole = |subject: &str, whereabouts: &str| {
            let waiver = if is_waived {
                "The last changes were made by hand, and merged without a new review."
            } else {
                ""
            };
            let whereabouts = if self.record.documents.is_some() { whereabouts } else { "" };
            let parts = [&self.subject(subject), &message.body, waiver, whereabouts];
            self.with_issue(
                &parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"),
            )
        };
        let folder = self.record.documents.as_deref().unwrap_or_default();
        let in_folder = format!("The plan and its reviews are in {folder}.");
        MergeMessages {
            merge: whole(&format!("Merge {branch}: {}", message.subject), &in_folder),
            squash: whole(&message.subject, &in_folder),
            code_only: whole(&message.subject, &format!("Branch: {branch}")),
        }
    }

    /// A subject in the project's form.
    pub(super) fn subject(&self, sentence: &str) -> String {
        let template = self.config.commits.subject.as_ref();
        template.map_or_else(|| sentence.to_owned(), |template| by_hand::subject(template, "lead", sentence))
    }
}

/// A message of the user's, unless it says nothing.
pub(super) fn own_message(message: Option<&String>) -> Result<Option<String>> {
    let Some(text) = message.map(|text| text.replace("\r\n", "\n").trim().to_owned()) else {
        return Ok(None);
    };
    if text.is_empty() {
        return Err(Problem::new(Code::Refused, "The message is blank.")
            .hint("Write a subject, or leave the message out."));
    }
    Ok(Some(text))
}
