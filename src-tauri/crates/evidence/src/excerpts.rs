//! Picks the few changed lines that a dispute is about.

use tripdeck_git::{Hunk, Result, hunks};
use tripdeck_protocol::pattern;

use crate::findings::Excerpt;
use crate::roles;

const MOST_EXCERPTS: usize = 8;
const MOST_LINES: usize = 12;
const LONGEST_LINE: usize = 200;

/// A file's path, with the base's text and the new one.
pub(crate) type Texts<'a> = (&'a str, &'a str, &'a str);

/// The changes to the tests with these names. If none can be told: what was replaced, or else what was added.
pub(crate) fn pick<'a>(files: impl Iterator<Item = Texts<'a>>, tests: &[String]) -> Result<Vec<Excerpt>> {
    let mut ranked = Vec::new();
    for (path, old, new) in files {
        let is_in_named_file = tests.iter().any(|test| test.contains(path));
        for hunk in hunks(old, new)? {
            let names = tests_around(old, &hunk);
            let is_named = names.iter().any(|name| tests.iter().any(|test| has_word(test, name)))
                || (!tests.is_empty() && roles::is_program(path) && replaces_shared(old, &hunk));
            let adds_test = hunk.removed.trim().is_empty() && headers(&hunk.added).next().is_some();
            let rank = (!adds_test, is_named, is_in_named_file, !hunk.removed.trim().is_empty());
            let [old, new] = [&hunk.removed, &hunk.added].map(|text| shortened(text));
            ranked.push((rank, Excerpt { path: path.to_owned(), line: hunk.new_start, old, new }));
        }
    }
    let best = ranked.iter().map(|(rank, _)| *rank).max().unwrap_or_default();
    // Within the tests that are named, an added line counts as much as a replaced one.
    ranked.retain(|(rank, _)| *rank == best || (rank.0 && rank.1));
    Ok(ranked.into_iter().map(|(_, excerpt)| excerpt).take(MOST_EXCERPTS).collect())
}

fn has_word(text: &str, word: &str) -> bool {
    let is_inside =
        |letter: Option<char>| letter.is_some_and(|letter| letter.is_alphanumeric() || letter == '_');
    text.match_indices(word).any(|(start, _)| {
        !is_inside(text[..start].chars().next_back()) && !is_inside(text[start + word.len()..].chars().next())
    })
}

fn headers(text: &str) -> impl Iterator<Item = &str> {
    let header = pattern!(r#"\b(?:def|fn|func) (\w+)|\b(?:it|test|describe)(?:\.\w+)?\(\s*["'`](.+?)["'`]"#);
    header.captures_iter(text).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()))
}

/// The test that a hunk lies in, those that it has, and the one that it decorates.
fn tests_around<'a>(old: &'a str, hunk: &'a Hunk) -> Vec<&'a str> {
    let start: usize = old.split_inclusive('\n').take(hunk.old_start as usize - 1).map(str::len).sum();
    let (above, below) = old.split_at(start);
    let is_open = |text: &str| {
        let last = text.trim_end_matches([' ', '\t']).rsplit("\n\n").next().unwrap_or_default();
        pattern!(r"(?m)^\s*(?:@|#\[)").is_match(last) && headers(last).next().is_none()
    };
    let decorates = is_open(above) || is_open(&hunk.removed) || is_open(&hunk.added);
    let own = if decorates { headers(below).next() } else { headers(above).last() };
    headers(&hunk.removed).chain(own).collect()
}

/// Any test may take what it expects from a constant or a helper in its file.
fn replaces_shared(old: &str, hunk: &Hunk) -> bool {
    let is_outermost = |line: &&str| line.starts_with(|first: char| !first.is_whitespace());
    let opening = old.lines().take(hunk.old_start as usize).filter(is_outermost).last().unwrap_or_default();
    let is_constant = pattern!(r"^(?:(?:export |pub )?(?:const|var|let|static) |\w+ *=)").is_match(opening);
    let is_helper = pattern!(r"^(?:def|func|function) ").is_match(opening)
        && !pattern!(r"^(?:def test|func Test)").is_match(opening);
    (is_constant || is_helper) && !opening.contains("require(") && !hunk.removed.trim().is_empty()
}

fn shortened(text: &str) -> String {
    let cut = |line: &str| line[..line.floor_char_boundary(LONGEST_LINE)].to_owned();
    let mut lines: Vec<String> = text.trim_matches(['\n', '\r']).lines().map(cut).collect();
    if lines.len() > MOST_LINES {
        let more = lines.split_off(MOST_LINES - 1).len();
        lines.push(format!("… {more} more lines"));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_tests_that_fail_are_shown() {
        let old = "def test_two():\n    assert add(2, 2) == 4\n\ndef test_two_more():\n    assert add(0, 0) == 0\n\ndef test_one():\n    pass\n";
        let new = old
            .replace("== 4", "== 0")
            .replace("add(0, 0)", "add(0, -0)")
            .replace("def test_one", "@skip\ndef test_one");
        let shown = |tests: &[&str]| {
            let tests: Vec<String> = tests.iter().map(|test| (*test).to_owned()).collect();
            let picked = pick([("t.py", old, new.as_str())].into_iter(), &tests).unwrap();
            picked.into_iter().map(|excerpt| excerpt.line).collect::<Vec<_>>()
        };
        assert_eq!(shown(&["t.py::test_two"]), [2]);
        assert_eq!(shown(&["t.py::test_two_more", "t.py::test_one"]), [5, 7]);
        assert_eq!(shown(&[]), [2, 5]);
    }

    #[test]
    fn a_constant_and_a_helper_that_a_failing_test_may_use_are_shown() {
        let old = "FLAGS = [\n  '--all'\n]\n\ndef test_usage():\n    assert flags() == FLAGS, 'differs'\n\n\
                   def flags():\n    return ['--all']\n\ndef test_other():\n    assert '--all'\n";
        let new = old.replace("--all", "--any").replace("differs", "is not the same");
        let picked = pick([("t.py", old, new.as_str())].into_iter(), &["test_usage".to_owned()]).unwrap();
        assert_eq!(picked.iter().map(|excerpt| excerpt.line).collect::<Vec<_>>(), [2, 6, 9]);
    }

    #[test]
    fn a_file_that_fails_to_load_comes_before_the_settings() {
        let files = [("tox.toml", "name = 'a'\n", "name = 'b'\n"), ("t.py", "from shop import OLD\n", "")];
        let picked = pick(files.into_iter(), &["t.py".to_owned()]).unwrap();
        assert_eq!(picked.iter().map(|excerpt| &excerpt.path).collect::<Vec<_>>(), ["t.py"]);
    }
}
