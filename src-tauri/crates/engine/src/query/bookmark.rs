//! How far a client on another machine has got in a transcript, so that what is added can be sent unasked.

use super::files;
use crate::run::Run;
use crate::wire::TranscriptAddition;

/// The most bytes that are sent beyond the client's last read, so that a flood cannot fill a slow connection.
const MOST_UNASKED: u32 = 64 * 1024;

pub struct Bookmark {
    turn: String,
    number: u32,
    read_to: u32,
    sent_to: u32,
}

impl Bookmark {
    /// For a client whose read has ended at `cursor`.
    pub fn new(turn: &str, number: u32, cursor: u32) -> Self {
        Self { turn: turn.to_owned(), number, read_to: cursor, sent_to: cursor }
    }

    /// What the client has neither read nor been sent. The client reads after each change too, and so hears of a failure.
    pub fn advance(&mut self, run: &Run) -> Option<TranscriptAddition> {
        let size = run.store.attempts().transcript_size(&self.turn, self.number);
        if size.saturating_sub(self.read_to) > MOST_UNASKED {
            return None;
        }
        let from = self.sent_to;
        let page = files::transcript(run, &self.turn, self.number, from).ok()?;
        self.sent_to = page.cursor;
        (page.cursor > from).then(|| TranscriptAddition {
            turn: self.turn.clone(),
            number: self.number,
            from,
            page,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, OpenOptions};
    use std::io::Write;

    use super::*;
    use crate::testing::Shop;

    /// Returns the transcript's new size.
    fn append(run: &Run, text: &str) -> u32 {
        let attempts = run.store.attempts();
        let path = attempts.path("build", 1, "jsonl");
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        OpenOptions::new().create(true).append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
        attempts.transcript_size("build", 1)
    }

    fn line(text: &str) -> String {
        format!("{}\n", serde_json::json!({ "kind": "output", "text": text }))
    }

    fn next(bookmark: &mut Bookmark, run: &Run) -> Option<(u32, String, u32)> {
        let TranscriptAddition { from, page, .. } = bookmark.advance(run)?;
        Some((from, page.entries.into_iter().map(|entry| entry.text).collect(), page.cursor))
    }

    #[test]
    fn each_whole_line_is_sent_once_and_begins_where_the_last_ended() {
        let shop = Shop::new("");
        let run = shop.run("demo");
        let read = append(&run, &line("read"));
        let mut bookmark = Bookmark::new("build", 1, read);
        assert_eq!(next(&mut bookmark, &run), None);

        let first = append(&run, &line("first"));
        let second = line("second");
        let (start, end) = second.split_at(10);
        append(&run, start);
        assert_eq!(next(&mut bookmark, &run), Some((read, "first".to_owned(), first)));
        assert_eq!(next(&mut bookmark, &run), None);

        let second = append(&run, end);
        assert_eq!(next(&mut bookmark, &run), Some((first, "second".to_owned(), second)));
    }

    #[test]
    fn a_client_that_does_not_read_is_sent_only_so_much() {
        let shop = Shop::new("");
        let run = shop.run("demo");
        let mut bookmark = Bookmark::new("build", 1, 0);
        let third = line(&"x".repeat(MOST_UNASKED as usize / 3));

        let were_sent = [(); 4].map(|()| {
            append(&run, &third);
            bookmark.advance(&run).is_some()
        });

        assert_eq!(were_sent, [true, true, false, false]);
    }
}
