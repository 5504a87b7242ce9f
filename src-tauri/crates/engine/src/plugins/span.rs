//! The code under review, as plugins are shown it.

use tripdeck_git::{ObjectId, Objects, TreeId};
use tripdeck_plugin_host::{Diff, FileChange, Files, Hunk, Status};

use crate::run::Lane;
use crate::sys::Result;

/// Two trees of code. The capability `tracked-files` reads `to`, and `base-files` reads `from`.
#[derive(Clone)]
pub struct Span {
    pub git: tripdeck_git::Repository,
    pub from: TreeId,
    pub to: TreeId,
}

impl Span {
    /// From the lane's base to this code.
    pub fn to(lane: &Lane, code: &ObjectId) -> Result<Self> {
        let base = lane.diff_base()?;
        Ok(Self { git: lane.git.clone(), from: lane.code_tree(&base)?, to: lane.code_tree(code)? })
    }

    /// To its accepted work.
    pub fn of(lane: &Lane) -> Result<Self> {
        let tip = lane.tip()?;
        Self::to(lane, &tip)
    }

    pub(super) fn diff(&self) -> Result<Diff> {
        let mut files = Vec::new();
        tripdeck_git::edits(&self.git.objects, &self.from, &self.to, |edit| {
            let contents = edit.contents.as_ref().map(|[old, new]| [old.as_slice(), new.as_slice()]);
            files.push(file_change(edit.old_path, edit.new_path, contents)?);
            Ok(())
        })?;
        Ok(Diff { files })
    }
}

/// What a call may read, opened only for a plugin that was granted it.
pub(super) trait Reviewed {
    fn files(&self) -> Result<Box<dyn Files>>;

    fn base_files(&self) -> Result<Box<dyn Files>>;

    /// `None` if it is not in git.
    fn span(&self) -> Option<&Span> {
        None
    }
}

impl Reviewed for Span {
    fn files(&self) -> Result<Box<dyn Files>> {
        Ok(Box::new(Tree { objects: self.git.objects.clone(), id: self.to.clone() }))
    }

    fn base_files(&self) -> Result<Box<dyn Files>> {
        Ok(Box::new(Tree { objects: self.git.objects.clone(), id: self.from.clone() }))
    }

    fn span(&self) -> Option<&Span> {
        Some(self)
    }
}

struct Tree {
    objects: Objects,
    id: TreeId,
}

impl Files for Tree {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.objects.file(&self.id, path)
    }

    fn paths(&self) -> std::result::Result<Vec<String>, String> {
        let files = self.objects.files(&self.id, |_| true).map_err(|error| error.to_string())?;
        Ok(files.into_iter().map(|(path, _)| path).collect())
    }
}

pub(super) fn file_change(
    old_path: Option<String>,
    new_path: Option<String>,
    contents: Option<[&[u8]; 2]>,
) -> tripdeck_git::Result<FileChange> {
    let (path, status) = match (old_path, new_path) {
        (Some(old), Some(new)) if old != new => (new, Status::Renamed(old)),
        (Some(_), Some(new)) => (new, Status::Modified),
        (None, Some(new)) => (new, Status::Added),
        (old, None) => (old.unwrap_or_default(), Status::Deleted),
    };
    // Text that takes the place of a binary file is all new.
    let texts = contents.and_then(|[old, new]| Some((as_text(old).unwrap_or_default(), as_text(new)?)));
    let binary = texts.is_none();
    let hunks = texts.map(|(old, new)| hunks_of_lines(old, new)).transpose()?;
    let hunk = |tripdeck_git::Hunk { old_start, removed, new_start, added }| Hunk {
        old_start,
        removed,
        new_start,
        added,
    };
    Ok(FileChange { path, status, binary, hunks: hunks.into_iter().flatten().map(hunk).collect() })
}

/// A last line is the same line with or without its line break.
fn hunks_of_lines(mut old: String, mut new: String) -> tripdeck_git::Result<Vec<tripdeck_git::Hunk>> {
    let end = |text: &mut String| {
        let is_open = !text.is_empty() && !text.ends_with('\n');
        text.extend(is_open.then_some('\n'));
        is_open.then(|| text.lines().count())
    };
    let open_lines = [end(&mut old), end(&mut new)];
    let mut hunks = tripdeck_git::hunks(&old, &new)?;
    if let Some(last) = hunks.last_mut() {
        let sides = [(last.old_start, &mut last.removed), (last.new_start, &mut last.added)];
        for ((start, lines), open_line) in sides.into_iter().zip(open_lines) {
            if open_line.is_some_and(|open| start as usize + lines.lines().count() > open) {
                lines.pop();
            }
        }
    }
    Ok(hunks)
}

/// A file's text however it was saved, with its lines numbered as git numbers them.
fn as_text(bytes: &[u8]) -> Option<String> {
    /// As far as git looks for a NUL.
    const SNIFFED: usize = 8000;
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let is_binary = text.bytes().take(SNIFFED).any(|byte| byte == 0);
    (!is_binary).then(|| text.replace("\r\n", "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn modified(old: &[u8], new: &[u8]) -> FileChange {
        file_change(Some("a".into()), Some("a".into()), Some([old, new])).unwrap()
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let wide: Vec<u8> = "\u{feff}a\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [b"a\nb\n".as_slice(), "\u{feff}a\r\nb\r\n".as_bytes(), &wide] {
            let hunks = modified(b"a\n", saved).hunks;
            let added: Vec<_> = hunks.iter().map(|hunk| (hunk.new_start, hunk.added.as_str())).collect();
            assert_eq!(added, [(2, "b\n")]);
        }
    }

    #[test]
    fn a_last_line_is_not_new_for_gaining_or_losing_its_line_break() {
        let edits = |old: &str, new: &str| {
            let hunks = modified(old.as_bytes(), new.as_bytes()).hunks;
            hunks.into_iter().map(|hunk| format!("{}>{}", hunk.removed, hunk.added)).collect::<Vec<_>>()
        };
        assert_eq!(edits("a\nb", "a\nb\nc\n"), [">c\n"]);
        assert_eq!(edits("a\nb", "a"), ["b>"]);
        assert_eq!(edits("a\nb", "c\nb"), ["a\n>c\n"]);
        assert_eq!(edits("a\n", "a\nb"), [">b"]);
    }

    #[test]
    fn only_new_content_that_is_not_text_is_binary() {
        assert!(modified(b"a\n", b"\0\x01").binary);
        assert_eq!(modified(b"\0\x01", b"caf\xe9\n").hunks[0].added, "caf\u{fffd}\n");
    }
}
