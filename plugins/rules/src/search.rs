//! Finds the lines that many patterns may match, in one pass over a file's added text.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use tripdeck_plugin::{FileChange, Result};

use crate::pattern::Pattern;

/// From this many bytes of text on, the fastest automaton is worth building.
const MUCH_TEXT: usize = 256 * 1024;
/// With more clues than this, that automaton takes too much memory.
const MANY_CLUES: usize = 10_000;

/// An added line, with its number in the new file.
pub type Line<'a> = (u32, &'a str);

pub struct Search {
    clues: AhoCorasick,
    /// For each clue, the place of its pattern.
    owners: Vec<usize>,
    /// For each pattern, whether it has clues.
    has_clues: Vec<bool>,
}

/// The added lines of one file, sorted by the patterns that may match them.
pub struct Candidates<'a> {
    search: &'a Search,
    file: &'a FileChange,
    by_pattern: Vec<Vec<Line<'a>>>,
}

impl Search {
    /// Patterns are known by their places, some of which may be empty. `size` is that of all the text to be searched.
    pub fn new<'a>(patterns: impl Iterator<Item = Option<&'a Pattern>>, size: usize) -> Result<Self> {
        let mut clues = Vec::new();
        let mut owners = Vec::new();
        let mut has_clues = Vec::new();
        for (place, pattern) in patterns.enumerate() {
            let own = pattern.and_then(Pattern::clues);
            has_clues.push(own.is_some());
            clues.extend(own.unwrap_or_default());
            owners.resize(clues.len(), place);
        }
        let is_worth_it = size >= MUCH_TEXT && clues.len() <= MANY_CLUES;
        let kind = if is_worth_it { AhoCorasickKind::DFA } else { AhoCorasickKind::ContiguousNFA };
        let built = AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(kind)).build(clues);
        Ok(Self { clues: built.map_err(|error| error.to_string())?, owners, has_clues })
    }

    pub fn in_file<'a>(&'a self, file: &'a FileChange) -> Candidates<'a> {
        let mut by_pattern = vec![Vec::new(); self.has_clues.len()];
        for hunk in file.hunks.iter().filter(|_| !self.owners.is_empty()) {
            let mut lines = (hunk.new_start..).zip(hunk.added.split_inclusive('\n'));
            let mut line: Line = (0, "");
            let mut line_end = 0;
            for found in self.clues.find_overlapping_iter(&hunk.added) {
                while line_end < found.end()
                    && let Some((number, text)) = lines.next()
                {
                    line_end += text.len();
                    line = (number, text.lines().next().unwrap_or_default());
                }
                let known: &mut Vec<Line> = &mut by_pattern[self.owners[found.pattern().as_usize()]];
                if known.last().is_none_or(|(number, _)| *number != line.0) {
                    known.push(line);
                }
            }
        }
        Candidates { search: self, file, by_pattern }
    }
}

impl<'a> Candidates<'a> {
    pub fn has_any(&self, place: usize) -> bool {
        !self.search.has_clues[place] || !self.by_pattern[place].is_empty()
    }

    /// The lines that the pattern at this place matches.
    pub fn matching(&self, place: usize, pattern: &Pattern) -> Result<Vec<Line<'a>>> {
        let regex = pattern.compile()?;
        let matches = |(_, text): &Line| regex.is_match(*text);
        if self.search.has_clues[place] {
            return Ok(self.by_pattern[place].iter().copied().filter(matches).collect());
        }
        Ok(self.file.added_lines().filter(matches).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::new_file;

    /// The clues only save time: with and without them, the same lines match.
    #[test]
    fn the_search_finds_what_trying_every_line_finds() {
        let pieces: Vec<&str> =
            r"a b ab K é . \w \s \b ^ $ [a-c] [^a] (a|bK) (|b) a* b+ K? (ab){2} | (?i)".split(' ').collect();
        let letters = ["a", "b", "ab", "c", "K", "k", "\u{212a}", "é", "É", " ", "\n", "\n"];
        let mut seed = 7_u64;
        let mut join = |parts: &[&str], count: usize| -> String {
            let mut pick = || {
                seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                parts[(seed >> 33) as usize % parts.len()]
            };
            (0..count).map(|_| pick()).collect()
        };
        let patterns: Vec<Pattern> =
            (0..300).map(|n| Pattern::new(&join(&pieces, 1 + n % 5)).unwrap()).collect();
        let file = new_file("a.txt", &join(&letters, 1500));

        for size in [0, MUCH_TEXT] {
            let search = Search::new(patterns.iter().map(Some), size).unwrap();
            let candidates = search.in_file(&file);
            for (place, pattern) in patterns.iter().enumerate() {
                let expected: Vec<Line> =
                    file.added_lines().filter(|(_, text)| pattern.matches(text).unwrap()).collect();
                assert!(expected.is_empty() || candidates.has_any(place), "{}", pattern.source);
                assert_eq!(candidates.matching(place, pattern).unwrap(), expected, "{}", pattern.source);
            }
        }
    }
}
