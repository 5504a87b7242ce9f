//! What the user said each time that they had one turn repeated. A new note cancels the attempt that was not told it.

use std::path::PathBuf;

use crate::sys::Result;
use crate::sys::files::{self, Durability};

pub struct RedoNotes(pub(super) PathBuf);

impl RedoNotes {
    fn files(&self) -> Vec<(u32, PathBuf)> {
        let numbered = |path: PathBuf| Some((files::name_of(&path).parse().ok()?, path));
        files::readable_entries(&self.0).into_iter().filter_map(numbered).collect()
    }

    pub fn count(&self) -> usize {
        self.files().len()
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<String> {
        self.files().iter().filter_map(|(_, path)| files::read_text(path).ok()?).collect()
    }

    /// Returns its file.
    pub fn add(&self, note: &str) -> Result<PathBuf> {
        let number = self.files().last().map_or(1, |(last, _)| last + 1);
        let path = self.0.join(format!("{number:04}"));
        files::write(&path, note.as_bytes(), Durability::OnDisk)?;
        Ok(path)
    }
}
