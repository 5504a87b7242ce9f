//! Tests that are gone although what they checked is not: duplicates, and those that became cases of a table.

use std::collections::HashSet;

use crate::find::{Source, Test, is_assertion};
use crate::words;

/// Whether `other` runs, and does just what `gone` did.
pub fn is_duplicate(gone: &Test, other: &Test) -> bool {
    !other.is_skipped && !other.is_group && !gone.body.is_empty() && gone.source == other.source
}

/// Whether two files mean the same by the names that a test uses, to judge by their preambles.
pub fn have_same_names(test: &Test, ours: &[String], theirs: &[String], share_folder: bool) -> bool {
    let Source { head, table, lines, .. } = &test.source;
    let used: HashSet<String> = lines.iter().chain([head, table]).flat_map(|code| words::of(code)).collect();
    let is_relative = |origin: &str| origin.starts_with('.') || origin.contains("./");
    let ours = origins(ours, &used);
    ours == origins(theirs, &used) && (share_folder || !ours.iter().any(|(_, origin)| is_relative(origin)))
}

/// Where a file has each of these names from, and the names that their definitions use in turn.
fn origins<'a>(preamble: &'a [String], used: &HashSet<String>) -> HashSet<(String, &'a str)> {
    let definitions: Vec<(Vec<String>, &str)> = preamble.iter().map(|it| definition(it)).collect();
    let mut origins = HashSet::new();
    let mut seen = used.clone();
    let mut wanted: Vec<String> = used.iter().cloned().collect();
    while let Some(name) = wanted.pop() {
        for (_, origin) in definitions.iter().filter(|(names, _)| names.contains(&name)) {
            origins.insert((name.clone(), *origin));
            wanted.extend(words::of(origin).into_iter().filter(|word| seen.insert(word.clone())));
        }
    }
    origins
}

/// The names that a statement defines, with the module that it imports them from, or else with all of it.
fn definition(statement: &str) -> (Vec<String>, &str) {
    const KEYWORDS: [&str; 9] = ["def", "class", "fn", "func", "pub", "export", "static", "type", "enum"];
    if let Some((module, names)) = statement.strip_prefix("from ").and_then(|it| it.split_once(" import ")) {
        return (words::of(names), module);
    }
    if let Some(rest) = statement.strip_prefix("import ") {
        // `import a.b` defines `a`.
        let package = rest.split('.').next().filter(|_| !rest.contains([' ', '(', '"'])).unwrap_or(rest);
        let (names, module) = rest.rsplit_once(" from ").unwrap_or((package, package));
        return (words::of(names), module);
    }
    let left = statement.split(['=', '(']).next().unwrap_or_default();
    let mut names = words::of(left);
    names.retain(|name| !KEYWORDS.contains(&name.as_str()));
    (names, statement)
}

/// A test that is run once for each row of a table.
pub struct Table<'a> {
    test: &'a Test,
    code: HashSet<String>,
    /// The words of its assertions alone.
    expected: HashSet<String>,
    /// The rows that are new, and that no test has been found in yet.
    free: Vec<Vec<String>>,
}

impl<'a> Table<'a> {
    /// `earlier` is the same test before the change.
    pub fn of(test: &'a Test, earlier: Option<&Test>) -> Option<Self> {
        if test.is_skipped || test.is_group || !test.asserts || test.source.table.is_empty() {
            return None;
        }
        let Source { head, table, lines, .. } = &test.source;
        let old_rows = earlier.map(|it| words::rows(&it.source.table)).unwrap_or_default();
        let mut free = words::rows(table);
        free.retain(|row| !old_rows.contains(row));
        let code = lines.iter().chain([head]).flat_map(|line| words::of(line)).collect();
        let mut this = Self { test, code, expected: asserted(lines.iter().chain([head])), free };
        // Its own earlier case has the first claim.
        if let Some(earlier) = earlier.filter(|it| it.source.table.is_empty()) {
            this.takes_in(earlier);
        }
        Some(this)
    }

    /// Whether all that `gone` says is in this test's code, or in rows that stand for no other test.
    pub fn takes_in(&mut self, gone: &Test) -> bool {
        if gone.is_group || gone.body.is_empty() || gone.source.scope != self.test.source.scope {
            return false;
        }
        let mut values = statements(&gone.source);
        let said: HashSet<String> = values.iter().flatten().cloned().collect();
        // It is not enough that a value which it expects occurs somewhere in the code.
        let mut unmet = asserted(gone.source.lines.iter());
        unmet.retain(|word| words::is_value(word) && !self.expected.contains(word));
        values
            .iter_mut()
            .for_each(|words| words.retain(|word| !self.code.contains(word) || unmet.contains(word)));
        values.retain(|words| !words.is_empty());
        if values.is_empty() {
            // No value picks out its row, so it needs one that brings nothing new.
            let is_plain =
                |row: &Vec<String>| row.iter().all(|word| said.contains(word) || words::is_nothing(word));
            return self.free.iter().position(is_plain).map(|index| self.free.remove(index)).is_some();
        }

        // One row has all of its values, or else each of its statements has a row.
        let mut whole = values.concat();
        if values.len() > 1 {
            whole.sort();
            whole.dedup();
        }
        let row_with = |words: &Vec<String>| {
            let fitting = self.free.iter().enumerate().filter(|(_, row)| has_all(row, words));
            fitting.min_by_key(|(_, row)| (!has_in_order(row, words), row.len())).map(|(index, _)| index)
        };
        let rows =
            row_with(&whole).map(|index| vec![index]).or_else(|| values.iter().map(row_with).collect());
        let Some(mut rows) = rows else { return false };
        rows.sort_unstable();
        rows.dedup();
        rows.iter().rev().for_each(|index| drop(self.free.remove(*index)));
        true
    }
}

/// The words of the assertions among these lines, each up to its closing bracket.
fn asserted<'a>(lines: impl Iterator<Item = &'a String>) -> HashSet<String> {
    let mut open = 0;
    let is_in_assertion = |line: &&String| {
        let is_in = open > 0 || is_assertion(line) || line.starts_with("if ");
        if is_in {
            open = (open + line.matches(['(', '[']).count()).saturating_sub(line.matches([')', ']']).count());
        }
        is_in
    };
    lines.filter(is_in_assertion).flat_map(|line| words::of(line)).collect()
}

/// The words of each line and each case of a test, without its prose and the names that it made up itself.
fn statements(Source { head, table, lines, .. }: &Source) -> Vec<Vec<String>> {
    let mut in_docstring = false;
    let is_code = |line: &&String| {
        let quotes = line.matches("\"\"\"").count();
        let is_prose = in_docstring || line.starts_with("\"\"\"");
        in_docstring = is_prose && in_docstring != (quotes == 1);
        !is_prose && !line.starts_with("t.Error") && !line.starts_with("t.Fatal")
    };
    let lines: Vec<&String> = lines.iter().filter(is_code).collect();

    let assigned = lines.iter().filter_map(|line| line.split_once(" = ").or_else(|| line.split_once(" := ")));
    let locals = assigned.filter(|(left, _)| !left.contains(['(', '.', '[']));
    let mut own: Vec<String> = locals.flat_map(|(left, _)| words::of(left)).collect();
    let mut all: Vec<Vec<String>> = lines.into_iter().map(|line| words::of(line)).collect();
    if table.is_empty() {
        // A test of one line is all in its head.
        all.extend(head.lines().next().filter(|_| all.is_empty()).map(words::of));
    } else {
        own.extend(words::of(head));
        all.extend(words::rows(table));
    }
    all.iter_mut().for_each(|words| words.retain(|word| !own.contains(word)));
    all
}

/// Each as often as it is wanted.
fn has_all(row: &[String], wanted: &[String]) -> bool {
    let count = |words: &[String], word| words.iter().filter(|other| *other == word).count();
    wanted.iter().all(|word| count(row, word) >= count(wanted, word))
}

fn has_in_order(row: &[String], wanted: &[String]) -> bool {
    let mut row = row.iter();
    wanted.iter().all(|word| row.any(|other| other == word))
}
