//! Names that a change has replaced. The base's tests are run with the new ones, since a rename promises nothing new.
//!
//! A name counts only if the product defined it and no longer does, so a changed value is never taken for one.

use std::collections::{BTreeMap, BTreeSet};

use tripdeck_git::{Hunk, Result, hunks};
use tripdeck_protocol::pattern;

use crate::change::File;
use crate::parts::lines;
use crate::roles;

/// A longer hunk is a rewrite, whose lines are not paired.
const MOST_LINES: usize = 400;

#[derive(Default)]
pub(crate) struct Renames {
    /// Definitions and modules that are gone or have moved, and those that have come.
    gone: BTreeSet<String>,
    fresh: BTreeSet<String>,
    /// What was seen to replace what, in lines that are otherwise the same.
    pub pairs: BTreeMap<String, String>,
    /// The folders that code has moved from and to.
    folders: BTreeSet<(String, String)>,
    /// Whether a definition is now in another file.
    pub has_moves: bool,
}

fn definitions(text: &str) -> BTreeSet<&str> {
    let defines = pattern!(
        r"(?mx) \b(?:def|class|fn|func|function|struct|enum|trait|interface|type|mod|package|macro_rules!) \s+ (?:\([^)\n]*\)\s*)? (\w+)
              | ^(?:export\s+|pub(?:\(\w+\))?\s+)? (?:const|let|var|static) \s+ (\w+)
              | \b(?:exports|self|this|prototype)\. (\w+) \s* =[^=]
              | ^\s* pub(?:\(\w+\))? \s+ (\w+) :
              | ^\t ([A-Z]\w*) \s+ [\w\[\]*.]+ \s* (?:`.*)? $
              | ^\t ([A-Z]\w*) (?:\ \w+\ =\ .*)? $
              | ^ (\w+) \s* (?::[^=\n]+)? =[^=]
              | ^\s* (?:async\s+|static\s+)* (\w+) \([^)\n]*\) \s* \{
              | ^\w[\w\ *]* [\ *] (\w+) \("
    );
    let names = defines.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    names.map(|name| name.as_str()).collect()
}

fn tokens(line: &str) -> Vec<&str> {
    pattern!(r"\w+|\S").find_iter(line).map(|token| token.as_str()).collect()
}

/// The words by which code names a file: its folders and its stem.
fn module_words(path: &str) -> BTreeSet<&str> {
    tokens(roles::folder(path)).into_iter().chain(tokens(roles::stem(path))).collect()
}

fn is_import(line: &str) -> bool {
    pattern!(r#"^\s*(?:import|from|use|#\s*include)\b|\brequire\(|^\s*(?:\w+ )?"[\w./-]+"\s*$"#)
        .is_match(line)
}

impl Renames {
    pub fn of(files: &[File]) -> Result<Self> {
        let mut renames = Self::default();
        let programs = || files.iter().filter(|file| roles::is_program(file.path()));
        let mut lost = Vec::new();
        let mut gained = Vec::new();
        for file in programs().filter(|file| file.role.is_product()) {
            let Some((old, new)) = file.texts() else { continue };
            let [before, after] = [old, new].map(definitions);
            lost.extend(
                before.difference(&after).map(|name| (*name, file.paths().next().unwrap_or_default())),
            );
            gained.extend(after.difference(&before).map(|name| (*name, file.path())));
            if let (Some(old), Some(new)) = (&file.old, &file.new) {
                renames.note_move(&old.path, &new.path);
            }
        }
        let homes: BTreeMap<&str, &str> = gained.iter().copied().collect();
        for (name, from) in &lost {
            if let Some(to) = homes.get(name) {
                renames.has_moves = true;
                renames.note_move(from, to);
            }
        }
        renames.gone.extend(lost.iter().map(|(name, _)| (*name).to_owned()));
        renames.fresh.extend(gained.iter().map(|(name, _)| (*name).to_owned()));

        for (old, new) in programs().filter_map(File::texts) {
            hunks(old, new)?.iter().for_each(|hunk| renames.learn(hunk));
        }
        Ok(renames)
    }

    fn note_move(&mut self, from: &str, to: &str) {
        let [before, after] = [from, to].map(module_words);
        self.gone.extend(before.difference(&after).map(|word| (*word).to_owned()));
        self.fresh.extend(after.difference(&before).map(|word| (*word).to_owned()));
        self.folders.insert((roles::folder(from).to_owned(), roles::folder(to).to_owned()));
    }

    fn learn(&mut self, hunk: &Hunk) {
        for line in hunk.removed.lines().take(MOST_LINES) {
            let Some(other) = self.counterpart(line, hunk) else { continue };
            for (old, new) in tokens(line).into_iter().zip(tokens(other)).filter(|(old, new)| old != new) {
                self.pairs.entry(old.to_owned()).or_insert_with(|| new.to_owned());
            }
        }
    }

    /// The added line that differs from a removed one in nothing but such names.
    fn counterpart<'a>(&self, line: &str, hunk: &'a Hunk) -> Option<&'a str> {
        let old = tokens(line);
        if !old.iter().any(|token| self.gone.contains(*token)) {
            return None;
        }
        let is_renamed = |(old, new): (&&str, &&str)| {
            old == new
                || (self.gone.contains(*old)
                    && self.fresh.contains(*new)
                    && self.pairs.get(*old).is_none_or(|known| known == new))
        };
        hunk.added.split_inclusive('\n').take(MOST_LINES).find(|other| {
            let new = tokens(other);
            new.len() == old.len() && old.iter().zip(&new).all(is_renamed)
        })
    }

    /// Whether a test has moved along with the code beside it.
    pub fn follows_code(&self, from: &str, to: &str) -> bool {
        self.folders.contains(&(roles::folder(from).to_owned(), roles::folder(to).to_owned()))
            && roles::folder(from) != roles::folder(to)
    }

    /// The old text with the new names, in the lines that the new text does not have as they were.
    pub fn carry(&self, old: &str, new: &str) -> Result<String> {
        if self.gone.is_empty() {
            return Ok(old.to_owned());
        }
        lines::rewrite(old, new, |hunk| {
            let mentions = |line: &str, names: &dyn Fn(&str) -> bool| tokens(line).into_iter().any(names);
            let is_stale = |line: &str| is_import(line) && mentions(line, &|name| self.gone.contains(name));
            let has_stale = hunk.removed.lines().any(is_stale);
            let is_needed = |line: &&str| {
                is_import(line)
                    && (has_stale || mentions(line, &|name| self.pairs.values().any(|new| new == name)))
            };
            let mut text: String = hunk.added.split_inclusive('\n').filter(is_needed).collect();
            let has_imports = !text.is_empty();
            for line in hunk.removed.split_inclusive('\n').filter(|line| !(has_imports && is_stale(line))) {
                text += &self.counterpart(line, hunk).map_or_else(|| self.apply(line), str::to_owned);
            }
            text
        })
    }

    pub fn apply(&self, text: &str) -> String {
        let renamed =
            |word: &regex::Captures| self.pairs.get(&word[0]).map_or(&word[0], String::as_str).to_owned();
        pattern!(r"\w+").replace_all(text, renamed).into_owned()
    }
}
