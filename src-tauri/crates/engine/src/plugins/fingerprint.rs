//! Gives each finding an id that binds it to its plugin, its file, its message and the content that it is about.
//!
//! No line number and no commit goes into an id, so it is the same after a rebase, and in another clone.
//!
//! | A finding | Is about |
//! |---|---|
//! | whose message lists lines, beginning with its own | Those lines |
//! | with a line | That line and the block that it opens |
//! | which says that a named thing was deleted | The block that had that name |
//! | with a changed file | All that the change does to that file |
//! | any other | The whole change |

use std::collections::HashMap;

use tripdeck_plugin_host::{FileChange, digest};
use tripdeck_protocol::pattern;

use super::Span;
use crate::run::records::PluginFinding;
use crate::sys::Result;

/// In hexadecimal digits.
const LENGTH: usize = 16;

/// The id of each finding in a change.
pub fn of_code(span: &Span, findings: &[PluginFinding]) -> Result<Vec<String>> {
    let mut change = Change { span, lines: HashMap::new(), blocks: HashMap::new(), files: None };
    let contents = findings.iter().map(|finding| change.content(finding)).collect::<Result<Vec<_>>>()?;
    Ok(ids(findings, &contents))
}

/// The id of each finding in a document.
pub fn of_document(text: &str, findings: &[PluginFinding]) -> Vec<String> {
    let lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let content = |finding: &PluginFinding| {
        let part = match listed_lines(&finding.message, finding.line) {
            Some(list) => listed(&lines, list),
            None => finding.line.and_then(|line| block(&lines, line)),
        };
        part.unwrap_or_else(|| digest(text.as_bytes()))
    };
    ids(findings, &findings.iter().map(content).collect::<Vec<_>>())
}

/// The second of identical findings gets `+2`, and so on.
fn ids(findings: &[PluginFinding], contents: &[String]) -> Vec<String> {
    let mut counts: HashMap<String, u32> = HashMap::new();
    let id = |(PluginFinding { plugin, file, line, message, .. }, content): (&PluginFinding, &String)| {
        let message = listed_lines(message, *line)
            .map_or_else(|| message.clone(), |list| message.replacen(list, "", 1));
        let mut id = digest(serde_json::json!([plugin, file, message, content]).to_string().as_bytes());
        id.truncate(LENGTH);
        let count = counts.entry(id.clone()).or_default();
        *count += 1;
        if *count == 1 { id } else { format!("{id}+{count}") }
    };
    findings.iter().zip(contents).map(id).collect()
}

/// The part of a message such as `lines 3-5, 9`, if that begins with the finding's own line.
fn listed_lines(message: &str, line: Option<u32>) -> Option<&str> {
    let lists = pattern!(r"\blines? ([0-9]+)(?:-[0-9]+)?(?:, [0-9]+(?:-[0-9]+)?)*(?: and more)?");
    let list = lists.captures_iter(message).find(|list| line.is_some() && list[1].parse().ok() == line)?;
    Some(list.get(0)?.as_str())
}

/// The digest of the lines in such a list, unless it leaves some out.
fn listed(lines: &[String], list: &str) -> Option<String> {
    let mut all = Vec::new();
    for range in list.split_once(' ')?.1.split(", ") {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let range = first.parse::<usize>().ok()?.checked_sub(1)?..last.parse().ok()?;
        all.extend(lines.get(range)?.iter().map(|line| line.trim()));
    }
    Some(digest(all.join("\n").as_bytes()))
}

/// Reads each part of a change once, however many findings it has.
struct Change<'a> {
    span: &'a Span,
    lines: HashMap<String, Vec<String>>,
    blocks: HashMap<(String, u32), Option<String>>,
    files: Option<ChangedFiles>,
}

struct ChangedFiles {
    /// The digest of each file's change, under its old and its new path.
    each: HashMap<String, String>,
    whole: String,
}

impl Change<'_> {
    fn content(&mut self, finding: &PluginFinding) -> Result<String> {
        let part = match (&finding.file, finding.line) {
            (Some(path), Some(line)) => match listed_lines(&finding.message, finding.line) {
                Some(list) => listed(self.new_lines(path), list),
                None => self.block_at(path, line),
            },
            (Some(path), None) => self.deleted_block(path, &finding.message),
            (None, _) => None,
        };
        if let Some(part) = part {
            return Ok(part);
        }
        let files = match &mut self.files {
            Some(files) => files,
            unread => unread.insert(changed_files(self.span)?),
        };
        Ok(finding.file.as_ref().and_then(|path| files.each.get(path)).unwrap_or(&files.whole).clone())
    }

    fn new_lines(&mut self, path: &str) -> &[String] {
        let Span { git, to, .. } = self.span;
        self.lines.entry(path.to_owned()).or_insert_with(|| lines_of(git.objects.file(to, path)))
    }

    fn block_at(&mut self, path: &str, line: u32) -> Option<String> {
        let place = (path.to_owned(), line);
        if !self.blocks.contains_key(&place) {
            let found = block(self.new_lines(path), line);
            self.blocks.insert(place.clone(), found);
        }
        self.blocks[&place].clone()
    }

    /// So that the waiver of one deleted test outlasts other work on its file.
    fn deleted_block(&mut self, path: &str, message: &str) -> Option<String> {
        let name = pattern!(r"`(.+)` was (?:deleted|removed)").captures(message)?.get(1)?.as_str();
        let old = lines_of(self.span.git.objects.file(&self.span.from, path));
        let names_it = |line: &&String| {
            let is_word = |c: char| c.is_alphanumeric() || c == '_';
            line.match_indices(name).any(|(start, _)| {
                !line[..start].ends_with(is_word) && !line[start + name.len()..].starts_with(is_word)
            })
        };
        let mut kept: Vec<&str> = self.new_lines(path).iter().filter(names_it).map(|it| it.trim()).collect();
        let mut gone = String::new();
        for (number, line) in (1..).zip(&old).filter(|(_, line)| names_it(line)) {
            match kept.iter().position(|other| *other == line.trim()) {
                Some(index) => drop(kept.swap_remove(index)),
                None => gone.extend(block(&old, number)),
            }
        }
        (!gone.is_empty()).then_some(gone)
    }
}

fn lines_of(bytes: Option<Vec<u8>>) -> Vec<String> {
    encoding_rs::UTF_8.decode(&bytes.unwrap_or_default()).0.lines().map(str::to_owned).collect()
}

/// The digest of a line with those that are indented under it, or of a PEM block, however far all are indented.
fn block(lines: &[String], number: u32) -> Option<String> {
    let (first, rest) = lines.get(number.checked_sub(1)? as usize..)?.split_first()?;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let length = if first.contains("-----BEGIN") && !first.contains("-----END") {
        rest.iter().position(|line| line.contains("-----END")).unwrap_or(rest.len())
    } else {
        rest.iter().take_while(|line| line.trim().is_empty() || indent(line) > indent(first)).count()
    };
    let all = std::iter::once(first).chain(&rest[..length]).map(|line| line.trim());
    Some(digest(all.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n").as_bytes()))
}

fn changed_files(span: &Span) -> Result<ChangedFiles> {
    let mut each = HashMap::new();
    let mut all = String::new();
    for FileChange { path, status, binary, hunks } in span.diff()?.files {
        let (old_path, kind) = match status {
            tripdeck_plugin_host::Status::Added => (path.clone(), "added"),
            tripdeck_plugin_host::Status::Modified => (path.clone(), "modified"),
            tripdeck_plugin_host::Status::Deleted => (path.clone(), "deleted"),
            tripdeck_plugin_host::Status::Renamed(old) => (old, "renamed"),
        };
        let bytes = span.git.objects.entry(&span.to, &path).filter(|_| binary).map(|id| id.to_string());
        let edits: Vec<[&String; 2]> = hunks.iter().map(|hunk| [&hunk.removed, &hunk.added]).collect();
        let content = digest(serde_json::json!([old_path, path, kind, bytes, edits]).to_string().as_bytes());
        all += &content;
        each.extend([(old_path, content.clone()), (path, content)]);
    }
    Ok(ChangedFiles { each, whole: digest(all.as_bytes()) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::records::Severity;
    use crate::testing::Shop;

    const TESTS: &str = "def test_old():\n    assert old()\n\ndef test_old_too():\n    assert too()\n";

    /// The ids of findings in `a.py`, by their lines, when that changes from `TESTS` to `text`.
    fn ids_in(shop: &Shop, text: &str, message: &str, lines: &[Option<u32>]) -> Vec<String> {
        let git = shop.repository().git;
        let head = git.resolve("HEAD").unwrap();
        let [from, to] = [TESTS, text].map(|text| git.objects.with_texts(&head, [("a.py", text)]).unwrap());
        let finding = |line: &Option<u32>| PluginFinding {
            plugin: "scan".into(),
            severity: Severity::Error,
            file: Some("a.py".into()),
            line: *line,
            message: message.into(),
            fix: None,
        };
        of_code(&Span { git, from, to }, &lines.iter().map(finding).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn an_id_follows_its_lines_and_changes_with_them() {
        let shop = Shop::new("");
        let id = |text: &str, line| ids_in(&shop, text, "A key.", &[Some(line)]).remove(0);
        let first = id("run(\n  1,\n)\n", 1);
        assert_eq!(first, id("\u{feff}if a:\r\n  run(\r\n    1,\r\n  )\r\nmore\r\n", 2));
        assert_ne!(first, id("run(\n  2,\n)\n", 1));
        assert_ne!(first, ids_in(&shop, "run(\n  1,\n)\n", "Another fault.", &[Some(1)])[0]);
        assert_ne!(id("-----BEGIN A\none\n-----END A\n", 1), id("-----BEGIN A\ntwo\n-----END A\n", 1));
        assert_ne!(id("a\n", 9), id("b\n", 9));

        let twice = ids_in(&shop, "run(\n  1,\n)\nrun(\n  1,\n)\n", "A key.", &[Some(1), Some(4)]);
        assert_eq!(twice, [first.clone(), format!("{first}+2")]);
    }

    #[test]
    fn a_list_of_lines_in_a_message_stands_for_what_they_say() {
        let shop = Shop::new("");
        let id = |text: &str, list: &str, line| {
            ids_in(&shop, text, &format!("No test runs the changed {list}."), &[Some(line)]).remove(0)
        };
        let first = id("a\nb\nc\nd\n", "lines 1-2, 4", 1);
        assert_eq!(first, id("new\n  a\n  b\nother\nmore\nd\n", "lines 2-3, 6", 2));
        assert_ne!(first, id("a\nb\nc\nedited\n", "lines 1-2, 4", 1));
        assert_ne!(first, id("a\nb\nc\nd\n", "lines 1-4", 1));
        assert_ne!(id("a\nb\n", "line 1 and more", 1), id("a\nc\n", "line 1 and more", 1));
        assert_ne!(id("a\nb\n", "lines 1-99999999999", 1), id("a\nc\n", "lines 1-99999999999", 1));
        assert_ne!(id("a\nb\n", "line 7", 1), id("a\nb\n", "line 8", 1));
    }

    #[test]
    fn a_finding_on_a_file_is_about_all_of_its_change_unless_it_names_what_was_deleted() {
        let shop = Shop::new("");
        let id = |text: &str, message| ids_in(&shop, text, message, &[None]).remove(0);
        let edited = "def test_old_too():\n    assert more()\n";
        let deleted = "The test `test_old` was deleted.";
        assert_eq!(id("", deleted), id(edited, deleted));
        assert_ne!(id("", "`test_old` is protected."), id(edited, "`test_old` is protected."));
    }
}
