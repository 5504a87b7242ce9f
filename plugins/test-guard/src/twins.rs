//! Looks for a deleted test's duplicate in other files, the nearest first.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use tripdeck_plugin::{Diff, Globs, Result, tracked};

use crate::compare::Version;
use crate::find::{Language, Test};
use crate::kept;

/// No more are read in one call, so that a large project cannot use up its time.
const MOST_FILES: usize = 100;

struct File {
    tests: Vec<Test>,
    preamble: Vec<String>,
}

impl File {
    fn of(language: Language, text: &str) -> Self {
        Self { tests: language.tests(text), preamble: language.preamble(text) }
    }
}

/// It reads nothing until it is asked.
pub struct Search<'a> {
    diff: &'a Diff,
    ignored: &'a Globs,
    paths: Option<Vec<String>>,
    read: HashMap<String, File>,
}

impl<'a> Search<'a> {
    pub fn new(diff: &'a Diff, ignored: &'a Globs) -> Self {
        Self { diff, ignored, paths: None, read: HashMap::new() }
    }

    pub fn file_with(&mut self, gone: &Version) -> Result<Option<String>> {
        let Some(language) = Language::of(gone.path) else { return Ok(None) };
        let paths = match &mut self.paths {
            Some(paths) => paths,
            unread => unread.insert(tracked::paths()?),
        };
        // Elsewhere than in these two languages, a name means what its own folder makes of it.
        let names_origins = matches!(language, Language::Python | Language::Script);
        let is_beside = |path: &str| folder(path) == folder(gone.path);
        let mut others: Vec<&String> =
            paths.iter().filter(|path| Language::of(path) == Some(language)).collect();
        others.retain(|path| {
            *path != gone.path && (names_origins || is_beside(path)) && !self.ignored.matches(path)
        });
        let nearness =
            |path: &str| path.split('/').zip(gone.path.split('/')).take_while(|(a, b)| a == b).count();
        others.sort_by_cached_key(|path| Reverse(nearness(path)));
        for path in others {
            let has_room = self.read.len() < MOST_FILES;
            let file = match self.read.entry(path.clone()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) if has_room => {
                    entry.insert(File::of(language, &tracked::text(path)?.unwrap_or_default()))
                }
                Entry::Vacant(_) => continue,
            };
            if !file.tests.iter().any(|test| kept::is_duplicate(&gone.test, test)) {
                continue;
            }
            let Some(own) = self.diff.files.iter().find(|file| file.path == gone.path) else { break };
            if kept::have_same_names(
                &gone.test,
                &language.preamble(&own.texts()?.0),
                &file.preamble,
                is_beside(path),
            ) {
                return Ok(Some(path.clone()));
            }
        }
        Ok(None)
    }
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
