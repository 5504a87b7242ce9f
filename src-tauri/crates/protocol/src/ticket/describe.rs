//! A ticket as its commit's subject and its pull requests' description.

use super::files::Files;
use super::names::Kind;
use crate::message::{Message, wrapped};
use crate::text::{LONGEST_SECTION, demoted, excerpt, listed, pattern, quoted, section, sections, title};
use crate::{Documents, Facts, results};

/// The releaser's subject if it is one, and otherwise one of the form `type: summary` made here.
pub(super) fn subject(files: &Files, summary: &str) -> String {
    let first = summary
        .lines()
        .map(|line| line.trim_matches([' ', '`', '"']))
        .find(|line| !line.is_empty())
        .unwrap_or_default();
    if pattern!(r"^[a-z]+(?:\([^)]+\))?!?: \S").is_match(first) {
        return excerpt(first, 100);
    }
    let words = crate::text::commit_sentence(summary)
        .unwrap_or_else(|| title(files.names.key, &files.facts.instruction));
    let is_fix = files.facts.ticket.kind == super::TicketKind::Bug || files.last(Kind::Release).is_some();
    excerpt(&format!("{}: {words}", if is_fix { "fix" } else { "feat" }), 100)
}

/// The releaser's subject and description. The last line is the key, by which the commit is known as the ticket's.
pub fn message(documents: &Documents, facts: &Facts) -> Message {
    message_of(&Files::read(documents, facts))
}

pub(super) fn message_of(files: &Files) -> Message {
    let notes = files.last(Kind::ReleaseNotes).map(|notes| &notes.document);
    let subject =
        notes.and_then(|notes| notes.field("subject")).map_or_else(|| subject(files, ""), str::to_owned);
    let description = wrapped(notes.map_or(&files.facts.instruction, |notes| &notes.body));
    Message { subject, body: format!("{description}\n\n{}", files.names.key) }
}

/// For a commit on top of a release, in the words of whoever worked last.
pub(super) fn repair_message(files: &Files) -> Message {
    let work = files.events().into_iter().rfind(|row| row.event == "work-logged").map(|row| row.impact);
    let sentence =
        work.as_deref().and_then(|impact| impact.split_once(": ")).map_or("", |(_, sentence)| sentence);
    Message { subject: subject(files, sentence), body: files.names.key.to_owned() }
}

pub(super) fn describe(files: &Files) -> (String, String) {
    let notes = files.last(Kind::ReleaseNotes).map(|notes| &notes.document);
    let requirement = |(text, number): (&String, u32)| {
        let proofs: Vec<String> = files.proofs(number).iter().map(|path| format!("`{path}`")).collect();
        format!("{number}. {text}\n   Proof: {}", listed(&proofs))
    };
    let requirements: Vec<String> = files.requirements().iter().zip(1..).map(requirement).collect();
    let checks = files
        .current(Kind::Checks)
        .map(|checks| results::outcomes(&checks.document.body))
        .unwrap_or_default();
    let verdict = |kind: Kind| {
        Some(format!(
            "- {} {}: {}",
            kind.title(),
            files.last(kind)?.number,
            files.last(kind)?.verdict()?.ok()?.label
        ))
    };
    let evidence = checks
        .iter()
        .map(|line| format!("- Check {line}"))
        .chain([Kind::Review, Kind::Tests, Kind::Qa].into_iter().filter_map(verdict));
    let repos: Vec<&str> = files.facts.ticket.lanes.iter().map(|lane| lane.repo.as_str()).collect();
    let cut = |text: String| demoted(&text.chars().take(LONGEST_SECTION).collect::<String>());
    let body = sections([
        (files.names.key, Some(cut(quoted(&files.facts.instruction)))),
        ("What changed", notes.map(|notes| cut(notes.body.clone()))),
        ("Requirements and proofs", Some(requirements.join("\n"))),
        ("Verification", Some(evidence.collect::<Vec<_>>().join("\n"))),
        (
            "Not verified",
            files.last(Kind::Qa).and_then(|qa| section(&qa.document.body, &["not verified"])).map(cut),
        ),
        ("Order of merging", (repos.len() > 1).then(|| repos.join(", then "))),
    ]);
    (message_of(files).subject, body)
}
