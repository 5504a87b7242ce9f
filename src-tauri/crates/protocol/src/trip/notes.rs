//! Whose turn a person's comments and notes reach.

use super::names::{EVENT_LOG, Series};
use crate::document::Document;
use crate::events;
use crate::{Documents, Turn};

/// Gives a turn the notes for its role that were made since the role last wrote to the log.
pub(super) fn deliver_notes(documents: &Documents, turn: Turn) -> Turn {
    let numbers = Series::NOTE.numbers(documents);
    if numbers.is_empty() {
        return turn;
    }
    let log = events::parse(documents.get(EVENT_LOG).map_or("", String::as_str));
    // The leader logs all the time, but the Lead reads only in a follow-up.
    let is_turn_of_role = |event: &crate::Event| {
        event.agent.eq_ignore_ascii_case(&turn.role)
            && (turn.role != super::names::LEAD || Series::FOLLOWUP.number(&event.target).is_some())
    };
    let since = &log[log.iter().rposition(is_turn_of_role).map_or(0, |index| index + 1)..];
    let is_unread = |path: &String| {
        since.iter().any(|event| event.target == *path)
            && Document::parse(&documents[path])
                .field("for")
                .is_none_or(|roles| roles.to_lowercase().contains(&turn.role))
    };
    let unread: Vec<String> =
        numbers.into_iter().map(|number| Series::NOTE.path(number)).filter(is_unread).collect();
    if unread.is_empty() {
        return turn;
    }
    let texts: Vec<String> = unread.iter().map(|path| Document::parse(&documents[path]).body).collect();
    turn.told("notes", texts.join("\n\n")).reading("note", unread)
}
