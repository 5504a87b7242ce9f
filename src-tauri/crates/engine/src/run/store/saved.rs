//! Whatever was undone, kept where the user can get it back.

use std::path::PathBuf;

use tripdeck_git::Diff;

use crate::sys::Result;
use crate::sys::files::{self, Durability};

pub struct Saved(pub(super) PathBuf);

impl Saved {
    pub fn folder(&self) -> PathBuf {
        self.0.clone()
    }

    /// A path that nothing has yet.
    pub fn new_path(&self, label: &str) -> PathBuf {
        self.0.join(format!("{:03}-{label}", files::readable_entries(&self.0).len() + 1))
    }

    pub fn new_patch(&self, label: &str) -> PathBuf {
        self.new_path(label).with_added_extension("patch")
    }

    /// Keeps a patch for `git apply`, and returns its path.
    pub fn patch(&self, label: &str, diff: &Diff) -> Result<PathBuf> {
        let path = self.new_patch(label);
        files::write_with(&path, Durability::OnDisk, |file| Ok(diff.write_patch(file)?))?;
        Ok(path)
    }
}
