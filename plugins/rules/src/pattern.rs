//! A regular expression for one line.
//!
//! Every call starts afresh, and most changes come near few rules. So a pattern is compiled only once a line has one of its clues.

use std::cell::OnceCell;

use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, HirKind};
use tripdeck_plugin::Result;

/// What one pattern may take when it is compiled, in bytes.
const LARGEST: usize = 2 * 1024 * 1024;
const MOST_CLUES: usize = 64;
/// A clue of this length is rare enough, and a longer one only slows the search for all of them.
const LONGEST_CLUE: usize = 12;
const GOOD_CLUE: usize = 6;

pub struct Pattern {
    pub source: String,
    parsed: Hir,
    compiled: OnceCell<Result<Regex>>,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self> {
        if source.is_empty() {
            return Err("is empty".to_owned());
        }
        if source.contains('\u{8}') {
            return Err(
                r#"has a backspace, which is what "\b" means in double quotes. Put it in single quotes"#
                    .into(),
            );
        }
        let parsed = regex_syntax::parse(source).map_err(|error| {
            let cause = match &error {
                regex_syntax::Error::Parse(error) => error.kind().to_string(),
                regex_syntax::Error::Translate(error) => error.kind().to_string(),
                other => other.to_string(),
            };
            let way_out =
                if cause.contains("look-around") { ". `unless` makes exceptions to `forbid`" } else { "" };
            format!("is not a regular expression: {cause}{way_out}")
        })?;
        if needs_line_break(&parsed) {
            return Err("has a line break, but is matched against one line at a time".to_owned());
        }
        Ok(Self { source: source.to_owned(), parsed, compiled: OnceCell::new() })
    }

    pub fn compile(&self) -> Result<&Regex> {
        let compile = || {
            let config =
                Regex::config().nfa_size_limit(Some(LARGEST)).which_captures(WhichCaptures::Implicit);
            let built = Regex::builder().configure(config).build_from_hir(&self.parsed);
            built.map_err(|_| "is too large. Use smaller counts in its repetitions".to_owned())
        };
        self.compiled.get_or_init(compile).as_ref().map_err(String::clone)
    }

    pub fn matches(&self, line: &str) -> Result<bool> {
        Ok(self.compile()?.is_match(line))
    }

    /// Texts of which each matching line has one, in lower case. `None` if there are no such texts.
    pub fn clues(&self) -> Option<Vec<Vec<u8>>> {
        let mut clues = clues_in(&self.parsed)?;
        clues.iter_mut().for_each(|clue| clue.make_ascii_lowercase());
        clues.sort();
        clues.dedup();
        Some(clues)
    }
}

fn needs_line_break(pattern: &Hir) -> bool {
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.iter().any(|byte| b"\r\n".contains(byte)),
        HirKind::Capture(group) => needs_line_break(&group.sub),
        HirKind::Repetition(repetition) => repetition.min > 0 && needs_line_break(&repetition.sub),
        HirKind::Concat(parts) => parts.iter().any(needs_line_break),
        HirKind::Alternation(choices) => choices.iter().all(needs_line_break),
        _ => false,
    }
}

fn clues_in(pattern: &Hir) -> Option<Vec<Vec<u8>>> {
    match pattern.kind() {
        HirKind::Capture(group) => clues_in(&group.sub),
        HirKind::Alternation(choices) => {
            Some(choices.iter().map(clues_in).collect::<Option<Vec<_>>>()?.concat())
        }
        // Whatever begins any tail of the pattern is in the line.
        HirKind::Concat(parts) => {
            let mut best: Option<Vec<Vec<u8>>> = None;
            for start in 0..parts.len() {
                let tail = parts[start..].iter().take(LONGEST_CLUE).cloned().collect();
                let found = beginnings(&Hir::concat(tail));
                if shortest(found.as_deref()) > shortest(best.as_deref()) {
                    best = found;
                }
                if shortest(best.as_deref()) >= GOOD_CLUE {
                    break;
                }
            }
            best
        }
        _ => beginnings(pattern),
    }
}

fn beginnings(pattern: &Hir) -> Option<Vec<Vec<u8>>> {
    let found = Extractor::new().limit_total(MOST_CLUES).limit_literal_len(LONGEST_CLUE).extract(pattern);
    let texts: Vec<Vec<u8>> = found.literals()?.iter().map(|literal| literal.as_bytes().to_vec()).collect();
    (shortest(Some(&texts)) > 0).then_some(texts)
}

fn shortest(clues: Option<&[Vec<u8>]>) -> usize {
    clues.into_iter().flatten().map(Vec::len).min().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clues(source: &str) -> Option<String> {
        Some(String::from_utf8(Pattern::new(source).unwrap().clues()?.join(&b' ')).unwrap())
    }

    #[test]
    fn clues_come_from_any_part_that_a_match_must_have() {
        assert_eq!(clues(r"\bconsole\.(log|dir)\(").unwrap(), "console.dir( console.log(");
        assert_eq!(clues(r"\w+\.unwrap\(\)").unwrap(), ".unwrap()");
        assert_eq!(clues(r"(?i)todo").unwrap(), "todo");
        assert_eq!(clues(r"\s+alpha|\d+beta").unwrap(), "alpha beta");
        assert_eq!(clues(r"alpha|\s+$"), None);
        assert_eq!(clues(r"(alpha)?.{120}"), None);
    }
}
