//! What the commit that lands says.

use tripdeck_protocol::message::{self, Message};

use crate::run::evidence::RunEvidence;
use crate::run::records::Summaries;
use crate::run::{Lane, Run};
use crate::sys::{Problem, Result};

/// The commit's message for each way of merging.
pub struct MergeMessages {
    pub merge: String,
    pub squash: String,
    pub code_only: String,
}

impl MergeMessages {
    pub fn of(lane: &Lane, message: &Message, is_waived: bool) -> Self {
        // The evidence may be about the code before edits that are not committed yet.
        let assurance = if is_waived {
            "The last changes were made by hand, and merged without a new review.".to_owned()
        } else {
            evidence(&lane.run)
        };
        let folder = lane.run.record.documents.as_deref();
        let whole = |sentence: &str, whereabouts: &str| {
            let whereabouts = if folder.is_some() { whereabouts } else { "" };
            let parts = [&subject(lane, sentence), &message.body, &assurance, whereabouts];
            lane.run.with_issue(
                &parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"),
            )
        };
        let in_folder = format!("The plan and its reviews are in {}.", folder.unwrap_or_default());
        Self {
            merge: whole(&format!("Merge {}: {}", lane.branch, message.subject), &in_folder),
            squash: whole(&message.subject, &in_folder),
            code_only: whole(&message.subject, &format!("Branch: {}", lane.branch)),
        }
    }

    pub fn pick(self, squash: bool, code_only: bool) -> String {
        match (code_only, squash) {
            (true, _) => self.code_only,
            (false, true) => self.squash,
            (false, false) => self.merge,
        }
    }
}

/// The paragraph on the run's evidence. It is empty if the code as it is has no verdict.
pub fn evidence(run: &Run) -> String {
    let summary = RunEvidence::of(run).ok().and_then(|evidence| evidence.summary()).unwrap_or_default();
    message::wrapped(&summary)
}

/// From the summaries of the turns that changed the code, unless the kind has its own.
pub fn of(run: &Run) -> Result<Message> {
    let lane = run.first_lane();
    let Summaries(mut all) = lane.store.get_or_default()?;
    all.sort_by_cached_key(|summary| run.kind.layout.only_prepares(run, &summary.task));
    let texts: Vec<&str> = all.iter().map(|summary| summary.text.as_str()).collect();
    let has_landed_before = lane.finish()?.merged.is_some() && lane.diff_base()? != lane.base;
    let request = if has_landed_before && !texts.is_empty() { "" } else { &run.record.instruction };
    run.kind.layout.landing_message(run, request, &texts)
}

/// A subject in the project's form.
pub fn subject(lane: &Lane, sentence: &str) -> String {
    match &lane.config.commits.subject {
        Some(template) => message::subject(template, "lead", sentence),
        None => sentence.to_owned(),
    }
}

/// A message of the user's, unless it says nothing.
pub fn users(message: Option<&str>) -> Result<Option<String>> {
    let Some(text) = message.map(|text| text.replace("\r\n", "\n").trim().to_owned()) else {
        return Ok(None);
    };
    if text.is_empty() {
        return Err(
            Problem::refused("The message is blank.").hint("Write a subject, or leave the message out.")
        );
    }
    Ok(Some(text))
}
