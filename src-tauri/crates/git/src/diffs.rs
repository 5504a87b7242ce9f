//! Compares two trees for people to read.

use crate::{Repository, Result};

/// One file in a diff.
#[derive(Debug, Clone, PartialEq)]
pub struct FileChange {
    /// Git's letter: `A`, `D`, `R`, or another for a change in place.
    pub status: char,
    pub path: String,
    pub old_path: Option<String>,
    /// The id of its new content.
    pub content: String,
    /// Lines added and deleted; `None` for a binary file.
    pub lines: Option<(u32, u32)>,
}

impl Repository {
    pub fn file_changes(&self, from: &str, to: &str) -> Result<Vec<FileChange>> {
        let output =
            self.git().run(["diff-tree", "-r", "-z", "--raw", "--numstat", "--find-renames", from, to])?;
        // All the raw records come first, then the counts in the same order.
        let (mut fields, mut changes, mut counted) = (output.split('\0'), Vec::<FileChange>::new(), 0);
        while let Some(field) = fields.next() {
            if let Some([_, _, _, content, status]) =
                field.strip_prefix(':').map(|raw| raw.split(' ').collect::<Vec<_>>()).as_deref()
            {
                let (status, content) = (status.chars().next().unwrap_or('M'), (*content).to_owned());
                let old_path = if status == 'R' { fields.next().map(str::to_owned) } else { None };
                changes.push(FileChange {
                    status,
                    path: fields.next().unwrap_or_default().to_owned(),
                    old_path,
                    content,
                    lines: None,
                });
            } else if let Some(change) = changes.get_mut(counted) {
                let mut counts = field.split('\t').map(str::parse);
                change.lines = counts
                    .next()
                    .and_then(std::result::Result::ok)
                    .zip(counts.next().and_then(std::result::Result::ok));
                if change.old_path.is_some() {
                    fields.nth(1);
                }
                counted += 1;
            }
        }
        Ok(changes)
    }

    pub fn file_diff(&self, from: &str, to: &str, paths: &[&str]) -> Result<String> {
        let git = self.git().with(["-c", "core.quotePath=false", "--literal-pathspecs"]);
        let bytes = git.bytes([&["diff-tree", "-p", "--find-renames", from, to, "--"], paths].concat())?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Whether two diffs change the same lines in the same surroundings, wherever in the files those are.
    pub fn is_same_change(&self, one: (&str, &str), other: (&str, &str)) -> Result<bool> {
        let lines = |(from, to)| -> Result<Vec<Vec<u8>>> {
            let is_content = |line: &&[u8]| !line.starts_with(b"index ") && !line.starts_with(b"@@ ");
            Ok(self
                .patch(from, to)?
                .split(|byte| *byte == b'\n')
                .filter(is_content)
                .map(<[u8]>::to_vec)
                .collect())
        };
        Ok(lines(one)? == lines(other)?)
    }
}
