//! A diff as data. It reads contents only, so no `.gitattributes` can hide a file from it.

use git2::{Delta, DiffFile, DiffFindOptions, DiffOptions, FileMode, Patch};

use crate::{ObjectId, Objects, Result};

/// One file on each side of a change.
pub struct Edit {
    /// `None` if the file is new.
    pub old_path: Option<String>,
    /// `None` if it is deleted.
    pub new_path: Option<String>,
    /// The old and the new content, empty where there is no file. `None` for a submodule.
    pub contents: Option<[Vec<u8>; 2]>,
}

/// Adjacent lines that were replaced by others. An empty side starts where its lines would be.
#[derive(Debug, PartialEq)]
pub struct Hunk {
    pub old_start: u32,
    pub removed: String,
    pub new_start: u32,
    pub added: String,
}

/// Hands over each file in turn, so that no more than one is in memory.
pub fn edits(
    objects: &Objects,
    from: &ObjectId,
    to: &ObjectId,
    mut each: impl FnMut(Edit) -> Result<()>,
) -> Result<()> {
    let library = objects.library()?;
    let mut options = DiffOptions::new();
    options.include_typechange(true).skip_binary_check(true);
    let mut diff = library.diff_tree_to_tree(
        Some(&objects.tree(from)?),
        Some(&objects.tree(to)?),
        Some(&mut options),
    )?;
    diff.find_similar(Some(DiffFindOptions::new().renames(true)))?;
    let path = |file: DiffFile| String::from_utf8_lossy(file.path_bytes().unwrap_or_default()).into_owned();
    let content = |file: DiffFile| -> Result<Vec<u8>> {
        let is_blob = !file.id().is_zero() && file.mode() != FileMode::Commit;
        Ok(if is_blob { library.find_blob(file.id())?.content().to_vec() } else { Vec::new() })
    };
    diff.deltas().try_for_each(|delta| {
        let contents = [content(delta.old_file())?, content(delta.new_file())?];
        each(Edit {
            old_path: (delta.status() != Delta::Added).then(|| path(delta.old_file())),
            new_path: (delta.status() != Delta::Deleted).then(|| path(delta.new_file())),
            contents: (delta.new_file().mode() != FileMode::Commit).then_some(contents),
        })
    })
}

/// What turns one text into another.
pub fn hunks(old: &str, new: &str) -> Result<Vec<Hunk>> {
    // Most of a large diff is whole new files, which need no comparing.
    if old.is_empty() != new.is_empty() {
        return Ok(vec![Hunk { old_start: 1, removed: old.to_owned(), new_start: 1, added: new.to_owned() }]);
    }
    let mut options = DiffOptions::new();
    options.context_lines(0).force_text(true);
    let patch = Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, Some(&mut options))?;
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    // Git gives an empty side the number of the line before it.
    let side = |lines: &[&str], start: u32, count: u32| {
        let start = start + u32::from(count == 0);
        (start, lines.iter().skip(start as usize - 1).take(count as usize).copied().collect())
    };
    let hunk = |index| {
        let (hunk, _) = patch.hunk(index)?;
        let (old_start, removed) = side(&old, hunk.old_start(), hunk.old_lines());
        let (new_start, added) = side(&new, hunk.new_start(), hunk.new_lines());
        Ok(Hunk { old_start, removed, new_start, added })
    };
    (0..patch.num_hunks()).map(hunk).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hunk(old_start: u32, removed: &str, new_start: u32, added: &str) -> Hunk {
        Hunk { old_start, removed: removed.to_owned(), new_start, added: added.to_owned() }
    }

    #[test]
    fn each_side_of_a_hunk_starts_at_its_own_line() {
        assert_eq!(
            hunks("a\nb\nc\nd\n", "new\na\nc\nD").unwrap(),
            [hunk(1, "", 1, "new\n"), hunk(2, "b\n", 3, ""), hunk(4, "d\n", 4, "D")]
        );
        assert_eq!(hunks("", "a\n").unwrap(), [hunk(1, "", 1, "a\n")]);
        assert_eq!(hunks("", "").unwrap(), []);
    }
}
