//! Compares two trees through git, for people to read or for `git apply`.

use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader, Read, Seek};

use crate::command::Git;
use crate::{Error, ObjectId, Repository, Result};

/// One file in a diff.
#[derive(Debug, Clone, PartialEq)]
pub struct FileChange {
    /// Git's letter: `A`, `D`, `R`, or another for a change in place.
    pub status: char,
    pub path: String,
    pub old_path: Option<String>,
    /// The id of its new content.
    pub content: ObjectId,
    /// Lines added and deleted; `None` for a binary file.
    pub lines: Option<(u32, u32)>,
}

pub struct Diff<'a> {
    pub(crate) git: &'a Repository,
    pub(crate) from: &'a ObjectId,
    pub(crate) to: &'a ObjectId,
}

impl Diff<'_> {
    fn git(&self) -> Git {
        self.git.git().with(["-c", "core.quotePath=false", "--literal-pathspecs"])
    }

    fn arguments<'a>(&'a self, options: &[&'a str]) -> Vec<&'a str> {
        [&["diff-tree"], options, &[self.from.as_str(), self.to.as_str(), "--"]].concat()
    }

    pub fn files(&self) -> Result<Vec<FileChange>> {
        let output = self.git().run(self.arguments(&["-r", "-z", "--raw", "--numstat", "--find-renames"]))?;
        // All the raw records come first, then the counts in the same order.
        let mut fields = output.split('\0');
        let mut changes: Vec<FileChange> = Vec::new();
        let mut counted = 0;
        while let Some(field) = fields.next() {
            if let Some([_, _, _, content, status]) =
                field.strip_prefix(':').map(|raw| raw.split(' ').collect::<Vec<_>>()).as_deref()
            {
                let status = status.chars().next().unwrap_or('M');
                let old_path = if status == 'R' { fields.next().map(str::to_owned) } else { None };
                changes.push(FileChange {
                    status,
                    path: fields.next().unwrap_or_default().to_owned(),
                    old_path,
                    content: ObjectId::new(content),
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

    /// The part that is about these paths, to be read.
    pub fn of_paths(&self, paths: &[&str]) -> Result<String> {
        let bytes = self.git().bytes([&self.arguments(&["-p", "--find-renames"]), paths].concat())?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Adds all of it to a file, to be read. `prefix` goes before each path.
    pub fn write_text(&self, file: &File, prefix: &str) -> Result<()> {
        let old = format!("--src-prefix=a/{prefix}");
        let new = format!("--dst-prefix=b/{prefix}");
        self.git().append_to(file, self.arguments(&["-p", "--find-renames", &old, &new]))
    }

    /// Adds it to a file as a patch for `git apply`, binary files included.
    pub fn write_patch(&self, file: &File) -> Result<()> {
        self.git().append_to(file, self.arguments(&["-p", "--binary", "--no-renames"]))
    }

    /// Whether both change the same lines in the same surroundings, wherever in the files those are.
    pub fn is_same_change(&self, other: &Self) -> Result<bool> {
        Ok(self.fingerprint()? == other.fingerprint()?)
    }

    fn fingerprint(&self) -> Result<u64> {
        /// A line may be as long as its file.
        const PIECE: u64 = 64 * 1024;
        let folder = &self.git.common_dir;
        let mut patch = tempfile::tempfile_in(folder).map_err(Error::at(folder))?;
        self.write_patch(&patch)?;
        patch.rewind().map_err(Error::at(folder))?;

        let mut reader = BufReader::new(patch);
        let mut hasher = DefaultHasher::new();
        let mut piece = Vec::new();
        let mut begins_line = true;
        while reader.by_ref().take(PIECE).read_until(b'\n', &mut piece).map_err(Error::at(folder))? > 0 {
            let names_place = begins_line && (piece.starts_with(b"index ") || piece.starts_with(b"@@ "));
            if !names_place {
                hasher.write(&piece);
            }
            begins_line = piece.ends_with(b"\n");
            piece.clear();
        }
        Ok(hasher.finish())
    }
}
