//! Finds the tests in a file by their first lines and their indentation, as formatters leave them.

use std::collections::HashMap;

use crate::words;

#[derive(Debug, Clone)]
pub struct Test {
    pub name: String,
    pub line: u32,
    /// Its lines of code, as only their letters and digits. Those that do nothing are left out.
    pub body: Vec<String>,
    /// A `describe` or a class, which can be skipped but is no test itself.
    pub is_group: bool,
    pub is_skipped: bool,
    /// Whether it is skipped only on some machines.
    pub has_condition: bool,
    pub is_focused: bool,
    pub asserts: bool,
    pub source: Source,
}

/// A test as it is written, without its name.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Source {
    /// The first lines of the classes, modules and groups that it is in, which may set it up.
    pub scope: Vec<String>,
    /// Its marks, and what follows its name on that line.
    pub head: String,
    /// Where its cases are listed, if it is run once for each.
    pub table: String,
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    /// JavaScript and TypeScript.
    Script,
    Ruby,
    Python,
    Go,
    /// Rust, Java, Kotlin and C#, where a mark above a function makes it a test.
    Marked,
}

const TEST_MARKS: [&str; 9] =
    ["#[test]", "::test]", "::test(", "#[rstest", "@Test", "@ParameterizedTest", "[Fact", "[Theory", "[Test"];
const SKIP_MARKS: [&str; 8] =
    ["#[ignore", "@Disabled", "@Ignore", "[Ignore", "(Skip", "skip", "xfail", "expectedFailure"];
/// Marks that list cases, in lower case.
const TABLE_MARKS: [&str; 7] =
    ["parametriz", "parameteriz", "source(", "inlinedata(", "testcase(", "test_case(", "#[case"];
const SKIP_CALLS: [&str; 8] =
    ["t.Skip", "pytest.skip(", "self.skipTest(", "this.skip(", "test.skip(", "t.skip(", "skip '", "skip \""];
const ASSERTIONS: [&str; 13] = [
    "assert", "Assert", "expect", "should", "verify", "require.", "raises", "refute", "panic", ".unwrap",
    "t.Error", "t.Fatal", "t.Fail",
];
/// Lines that cannot fail, without white space.
const HOLLOW: [&str; 8] = [
    "pass",
    "assert!(true)",
    "assertTrue",
    "assert(true)",
    "assert.ok(true)",
    "assertTrue(true)",
    "self.assertTrue(True)",
    "expect(true).toBe(true)",
];

pub fn is_assertion(line: &str) -> bool {
    ASSERTIONS.iter().any(|word| line.contains(word))
}

fn is_test_path(path: &str) -> bool {
    let is_word = |word: &str| ["test", "tests", "spec", "specs", "e2e", "cy"].contains(&word);
    path.split(['/', '.', '_', '-']).any(is_word)
}

/// A test in a language whose files are not read here.
pub fn is_test_script(path: &str) -> bool {
    let extensions = ["sh", "bats", "php", "swift", "c", "cc", "cpp", "exs", "dart", "scala", "feature"];
    is_test_path(path) && path.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

impl Language {
    /// `None` for a file in which no test would be run.
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "rs" | "java" | "kt" | "cs" => Some(Self::Marked),
            "go" if path.ends_with("_test.go") => Some(Self::Go),
            _ if !is_test_path(path) => None,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Some(Self::Script),
            "py" => Some(Self::Python),
            "rb" => Some(Self::Ruby),
            _ => None,
        }
    }

    pub fn tests(self, text: &str) -> Vec<Test> {
        let lines = self.code(text);
        let mut tests = Vec::new();
        let mut marks = String::new();
        let mut whole_marks = Vec::new();
        let mut around: Vec<&Line> = Vec::new();
        let lists = lists(&lines);
        let mut index = 0;
        while let Some(line) = lines.get(index) {
            if !line.text.starts_with([')', '{']) {
                around.retain(|outer| outer.indent < line.indent);
            }
            let is_mark = line.text.starts_with(['@', '[']) || line.text.starts_with("#[");
            let inner = line.inner(&lines[index + 1..]);
            if is_mark && matches!(self, Self::Marked | Self::Python) {
                marks += line.text;
                whole_marks.push(joined(&lines[index..=index + inner.len()]));
                // As in `@Test void adds() {`, the function may be on the mark's line.
                if !line.text.contains(") {") {
                    index += 1 + inner.len();
                    continue;
                }
            }
            let whole_marks = std::mem::take(&mut whole_marks);
            if let Some(mut test) = self.test(line, &std::mem::take(&mut marks), inner) {
                test.source.complete(&whole_marks, &around, &lists);
                tests.push(test);
            }
            around.push(line);
            index += 1;
        }
        tests
    }

    /// The statements at the left margin that are neither tests nor groups: imports, helpers and fixtures.
    pub fn preamble(self, text: &str) -> Vec<String> {
        let lines = self.code(text);
        let tests: Vec<u32> = self.tests(text).iter().map(|test| test.line).collect();
        let mut statements = Vec::new();
        for index in (0..lines.len()).filter(|index| lines[*index].indent == 0) {
            // As in `} from "./cart";`, a statement may end at the margin.
            let rest = lines[index + 1..]
                .iter()
                .take_while(|it| it.indent > 0 || it.text.starts_with([')', ']', '}']));
            let statement = &lines[index..=index + rest.count()];
            if statement.iter().all(|line| tests.binary_search(&line.number).is_err()) {
                statements.push(joined(statement));
            }
        }
        statements
    }

    /// The lines that are neither blank nor comments.
    fn code(self, text: &str) -> Vec<Line<'_>> {
        let comment = if matches!(self, Self::Python | Self::Ruby) { "#" } else { "//" };
        let mut lines = Vec::new();
        let mut in_comment = false;
        for (number, whole) in (1..).zip(text.lines()) {
            let text = whole.trim();
            in_comment |= text.starts_with("/*");
            if !in_comment && !text.is_empty() && !text.starts_with(comment) {
                lines.push(Line { number, indent: whole.len() - whole.trim_start().len(), text });
            }
            in_comment &= !text.contains("*/");
        }
        lines
    }

    /// The test that begins at a line, if one does.
    fn test(self, line: &Line, marks: &str, inner: &[Line]) -> Option<Test> {
        let next = inner.first().map_or("", |next| next.text);
        let (head, table, inner) = match each(line, inner).filter(|_| self == Self::Script) {
            Some(found) => found,
            None => (self.head(line.text, marks, next)?, String::new(), inner),
        };
        let is_hollow = |line: &&str| HOLLOW.contains(&line.replace([' ', ';'], "").as_str());
        let code = || inner.iter().map(|line| line.text).chain([head.rest]).filter(|line| !is_hollow(line));
        let skip =
            inner.iter().find(|line| !head.is_group && SKIP_CALLS.iter().any(|it| line.text.starts_with(it)));
        let letters = |line: &str| line.replace(|c: char| !c.is_alphanumeric(), "");
        Some(Test {
            name: head.name.to_owned(),
            line: line.number,
            body: code().map(letters).filter(|line| !line.is_empty()).collect(),
            is_group: head.is_group,
            is_skipped: head.is_skipped
                || head.rest.contains("skip: true")
                || skip.is_some()
                || SKIP_MARKS.iter().any(|mark| marks.contains(mark)),
            has_condition: skip.is_some_and(|line| line.indent > inner[0].indent)
                || ["skipif", "unless"].iter().any(|word| letters(marks).to_lowercase().contains(word)),
            is_focused: head.is_focused,
            asserts: marks.contains("should_panic") || code().any(is_assertion),
            source: Source::of(head.rest, table, inner),
        })
    }

    fn head<'a>(self, line: &'a str, marks: &str, next: &'a str) -> Option<Head<'a>> {
        let function = |declaration: &'a str| {
            let (before, rest) = declaration.split_once(['(', ':']).unwrap_or((declaration, ""));
            Some(Head { name: before.rsplit(' ').next()?, rest, ..Head::default() })
        };
        match self {
            Self::Marked => TEST_MARKS.iter().any(|mark| marks.contains(mark)).then(|| function(line))?,
            Self::Go => line.starts_with("func Test").then(|| function(line))?,
            Self::Python | Self::Ruby if line.trim_start_matches("async ").starts_with("def test") => {
                function(line)
            }
            Self::Python if line.starts_with("class ") => Some(Head { is_group: true, ..function(line)? }),
            Self::Python => None,
            Self::Script | Self::Ruby => call(line, next),
        }
    }
}

impl Source {
    fn of(rest: &str, mut table: String, mut inner: &[Line]) -> Self {
        // A test may loop over its cases itself, as is usual in Go.
        let is_own_loop = |line: &Line| line.indent == inner[0].indent && is_loop(line.text);
        if let Some(start) = inner.iter().position(is_own_loop).filter(|_| table.is_empty()) {
            let end = inner.len().min(start + 1 + inner[start].inner(&inner[start + 1..]).len());
            let opens_body =
                |line: &Line| line.indent == inner[0].indent && line.text.ends_with([':', '{', '|']);
            let last = inner[start..end].iter().rposition(opens_body).map_or(start, |offset| start + offset);
            table = joined(&inner[..=last]);
            inner = &inner[last + 1..];
        }
        let lines = inner.iter().map(|line| line.text.to_owned()).collect();
        Self { scope: Vec::new(), head: rest.to_owned(), table, lines }
    }

    fn complete(&mut self, marks: &[String], around: &[&Line], lists: &HashMap<&str, &[Line]>) {
        for mark in marks {
            let is_table = TABLE_MARKS.iter().any(|word| mark.to_lowercase().contains(word));
            *(if is_table { &mut self.table } else { &mut self.head }) += &format!("\n{mark}");
        }
        for line in around {
            if is_loop(line.text) {
                self.table += &format!("\n{}", line.text);
            } else {
                self.scope.push(line.text.to_owned());
            }
        }
        let mut named: Vec<&str> = self.table.split(|c| !words::is_in_word(c)).collect();
        named.sort_unstable();
        named.dedup();
        let listed = named.into_iter().filter_map(|name| lists.get(name)).map(|list| joined(list));
        let listed: Vec<String> = listed.filter(|list| !self.table.contains(list)).collect();
        self.table.extend(listed.iter().map(|list| format!("\n{list}")));
    }
}

fn is_loop(line: &str) -> bool {
    line.starts_with("for ") || [".each do", ".each(", ".forEach("].iter().any(|it| line.contains(it))
}

fn joined(lines: &[Line]) -> String {
    lines.iter().map(|line| line.text).collect::<Vec<_>>().join("\n")
}

/// The statements such as `CASES = [`, by the name that they define.
fn lists<'a>(lines: &'a [Line<'a>]) -> HashMap<&'a str, &'a [Line<'a>]> {
    let list = |(index, line): (usize, &Line<'a>)| {
        let (left, right) = line.text.split_once(" = ")?;
        let name = left.split(':').next()?.rsplit(' ').next()?;
        let is_list = right.starts_with(['[', '{']);
        is_list.then(|| (name, &lines[index..=index + line.inner(&lines[index + 1..]).len()]))
    };
    lines.iter().enumerate().filter_map(list).collect()
}

/// A test such as `it.each(table)("name", …)`, with its table, which may take many lines, and the lines after that.
fn each<'a>(line: &'a Line, inner: &'a [Line]) -> Option<(Head<'a>, String, &'a [Line<'a>])> {
    let (callee, _) = line.text.split_once(['(', '`', '<'])?;
    if !callee.ends_with(".each") && !callee.ends_with(".for") {
        return None;
    }
    let all: Vec<&Line> = std::iter::once(line).chain(inner).collect();
    let (index, (last_row, arguments)) = all.iter().enumerate().find_map(|(index, it)| {
        let parts = it.text.split_once(")(").or_else(|| it.text.split_once("`("));
        parts.filter(|_| it.indent == line.indent).map(|parts| (index, parts))
    })?;
    let head = named_call(callee, arguments, all.get(index + 1).map_or("", |next| next.text))?;
    let rows: Vec<&str> = all[..index].iter().map(|it| it.text).chain([last_row]).collect();
    Some((head, rows.join("\n"), &inner[index..]))
}

struct Line<'a> {
    number: u32,
    indent: usize,
    text: &'a str,
}

impl Line<'_> {
    /// The lines that belong to this one: those further in, and brackets that open or close among them.
    fn inner<'a>(&self, following: &'a [Line<'a>]) -> &'a [Line<'a>] {
        let belongs = |line: &&Line| {
            line.indent > self.indent
                || (line.indent == self.indent
                    && (line.text.starts_with([')', ']', '{'])
                        || line.text.starts_with("`(")
                        || line.text.starts_with("}{")))
        };
        &following[..following.iter().take_while(belongs).count()]
    }
}

#[derive(Default)]
struct Head<'a> {
    name: &'a str,
    /// What follows the name on its line.
    rest: &'a str,
    is_group: bool,
    is_skipped: bool,
    is_focused: bool,
}

/// A line such as `it.skip("adds", () => {` or `it 'adds' do`. A long name may be on the `next` line.
fn call<'a>(line: &'a str, next: &'a str) -> Option<Head<'a>> {
    let (callee, arguments) = line.split_once(['(', ' '])?;
    named_call(callee, arguments, next)
}

fn named_call<'a>(callee: &str, arguments: &'a str, next: &'a str) -> Option<Head<'a>> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let words: Vec<&str> = callee.split('.').collect();
    let plain = words[0].strip_prefix(['x', 'f']).unwrap_or(words[0]);
    let is_group = ["describe", "context", "suite"].contains(&plain) || words.contains(&"describe");
    if !is_group && !["it", "test", "specify"].contains(&plain) || words.contains(&"step") {
        return None;
    }
    // `it.skipIf(condition)("name", …)` has its name in the second call.
    let named = [arguments, next, arguments.rsplit_once(")(").unwrap_or_default().1];
    let named =
        named.into_iter().find(|text| text.starts_with(QUOTES) && (*text != next || arguments.is_empty()))?;
    let (name, rest) = named[1..].split_once(&named[..1])?;
    Some(Head {
        name,
        rest,
        is_group,
        is_skipped: callee.starts_with('x')
            || words.iter().any(|word| ["skip", "todo", "fixme"].contains(word)),
        is_focused: callee.starts_with('f') || words.contains(&"only"),
    })
}
