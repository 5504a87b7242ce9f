//! The details and the transcript of each run that a client on another machine has on screen, sent unasked.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::bookmark::Bookmark;
use super::{Subject, files};
use crate::repository::Repository;
use crate::sys::Result;
use crate::sys::threads::lock;
use crate::wire::{EngineEvent, TranscriptAddition, TranscriptPage};

/// A run that changes more often than this is left to the client's requests, which keep pace with the connection.
const STILL_FOR: Duration = Duration::from_millis(250);

/// A repository's root, and a run's name.
type Key = (String, String);

#[derive(Clone, Default)]
pub struct Followed(Arc<Mutex<BTreeMap<Key, OnScreen>>>);

#[derive(Default)]
struct OnScreen {
    changed_at: Option<Instant>,
    /// In the transcript that was read last.
    bookmark: Option<Bookmark>,
}

impl Followed {
    pub fn set(&self, repository: &Repository, run: &str, is_on: bool) {
        let mut runs = lock(&self.0);
        if is_on {
            runs.entry(key(repository, run)).or_default();
        } else {
            runs.remove(&key(repository, run));
        }
    }

    /// If the run is followed, what comes after this page is sent unasked.
    pub fn read_transcript(
        &self,
        repository: &Repository,
        run: &str,
        turn: &str,
        number: u32,
        cursor: u32,
    ) -> Result<TranscriptPage> {
        let page = files::transcript(&*repository.own(run)?, turn, number, cursor)?;
        if let Some(on_screen) = lock(&self.0).get_mut(&key(repository, run)) {
            on_screen.bookmark = Some(Bookmark::new(turn, number, page.cursor));
        }
        Ok(page)
    }

    /// For a run that has just changed.
    pub(super) fn send(&self, repository: &Repository, run: &str) {
        let key = key(repository, run);
        if let Some(addition) = self.addition(repository, run) {
            let (root, run) = key.clone();
            repository.engine.emit(EngineEvent::Transcribed { root, run, addition });
        }

        if !self.note_change(&key, Instant::now()) {
            return;
        }
        // The client reads it too, and so hears of a failure.
        if let Ok(detail) = Subject::named(repository, run).and_then(|subject| subject.detail()) {
            let (root, run) = key;
            repository.engine.emit(EngineEvent::Detailed { root, run, detail: Box::new(detail) });
        }
    }

    fn addition(&self, repository: &Repository, run: &str) -> Option<TranscriptAddition> {
        let mut runs = lock(&self.0);
        let bookmark = runs.get_mut(&key(repository, run))?.bookmark.as_mut()?;
        bookmark.advance(&*repository.own(run).ok()?)
    }

    /// Returns whether the run's details are due.
    fn note_change(&self, key: &Key, now: Instant) -> bool {
        let mut runs = lock(&self.0);
        let Some(on_screen) = runs.get_mut(key) else { return false };
        on_screen.changed_at.replace(now).is_none_or(|before| now - before >= STILL_FOR)
    }
}

fn key(repository: &Repository, run: &str) -> Key {
    (repository.git.root.display().to_string(), run.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    #[test]
    fn details_are_due_only_for_a_followed_run_that_has_been_still() {
        let shop = Shop::new("");
        let repository = shop.repository();
        let followed = Followed::default();
        let start = Instant::now();
        let is_due =
            |run, halves: u32| followed.note_change(&key(&repository, run), start + STILL_FOR / 2 * halves);

        followed.set(&repository, "first", true);
        assert!(!is_due("second", 0));
        assert_eq!([0, 1, 2, 3, 5].map(|halves| is_due("first", halves)), [true, false, false, false, true]);

        followed.set(&repository, "first", false);
        assert!(!is_due("first", 9));
    }

    #[test]
    fn only_the_transcript_that_was_read_last_is_sent_and_only_while_its_run_is_followed() {
        let shop = Shop::new("");
        let (attempts, repository) = (shop.run("demo").store.attempts(), shop.repository());
        let followed = Followed::default();
        let grow_both_to = |lines: usize| {
            for number in [1, 2] {
                let path = attempts.path("build", number, "jsonl");
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::fs::write(path, "{\"kind\":\"output\",\"text\":\"A line\"}\n".repeat(lines)).unwrap();
            }
        };
        let read = |number| followed.read_transcript(&repository, "demo", "build", number, 0).unwrap().cursor;
        let sent = || followed.addition(&repository, "demo").map(|addition| (addition.number, addition.from));

        grow_both_to(1);
        read(1);
        grow_both_to(2);
        assert_eq!(sent(), None);

        followed.set(&repository, "demo", true);
        read(1);
        let cursor = read(2);
        grow_both_to(3);
        assert_eq!(sent(), Some((2, cursor)));

        followed.set(&repository, "demo", false);
        grow_both_to(4);
        assert_eq!(sent(), None);
    }
}
