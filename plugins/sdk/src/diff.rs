//! Reading a change.

use crate::{Diff, FileChange, Result, Status, tracked};

impl Diff {
    /// Every path that it touches, with both ends of a rename.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().flat_map(|file| {
            let moved = Some(file.old_path()).filter(|old| *old != file.path);
            moved.into_iter().chain([file.path.as_str()])
        })
    }
}

impl FileChange {
    /// The last part of its path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Its path, unless it was renamed.
    pub fn old_path(&self) -> &str {
        if let Status::Renamed(old) = &self.status { old } else { &self.path }
    }

    /// Each with its number in the new file.
    pub fn added_lines(&self) -> impl Iterator<Item = (u32, &str)> {
        self.hunks.iter().flat_map(|hunk| (hunk.new_start..).zip(hunk.added.lines()))
    }

    /// Each with its number in the old file.
    pub fn removed_lines(&self) -> impl Iterator<Item = (u32, &str)> {
        self.hunks.iter().flat_map(|hunk| (hunk.old_start..).zip(hunk.removed.lines()))
    }

    /// The whole file before and after, empty where there is none. This needs [`tracked`] files.
    pub fn texts(&self) -> Result<(String, String)> {
        let after = if self.binary { None } else { tracked::text(&self.path)? }.unwrap_or_default();
        Ok((self.undone(&after), after))
    }

    fn undone(&self, after: &str) -> String {
        let mut lines = (1..).zip(after.split_inclusive('\n')).peekable();
        let mut before = String::new();
        for hunk in &self.hunks {
            let end = hunk.new_start as usize + hunk.added.lines().count();
            while let Some((number, line)) = lines.next_if(|(number, _)| *number < end) {
                before += if number < hunk.new_start as usize { line } else { "" };
            }
            before += &hunk.removed;
        }
        before.extend(lines.map(|(_, line)| line));
        before
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Hunk;

    #[test]
    fn the_old_text_follows_from_the_new_and_the_hunks() {
        let hunks = [(1, "", 1, "new\n"), (2, "b\n", 3, ""), (4, "d\n", 4, "D\nE\n")].map(
            |(old_start, removed, new_start, added)| Hunk {
                old_start,
                removed: removed.to_owned(),
                new_start,
                added: added.to_owned(),
            },
        );
        let file =
            FileChange { path: "a".into(), status: Status::Modified, binary: false, hunks: hunks.into() };
        assert_eq!(file.undone("new\na\nc\nD\nE\nz"), "a\nb\nc\nd\nz");
        assert_eq!(file.added_lines().collect::<Vec<_>>(), [(1, "new"), (4, "D"), (5, "E")]);
        assert_eq!(file.removed_lines().collect::<Vec<_>>(), [(2, "b"), (4, "d")]);
    }
}
