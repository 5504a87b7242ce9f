//! Room that a runner holds on the disk, so that a turn which ends on a full one can still be kept.

use std::path::PathBuf;

use crate::sys::{Code, Problem, Result, platform};

const SIZE: usize = 2 * 1024 * 1024;

pub struct Reserve(pub(super) PathBuf);

impl Reserve {
    /// Fails if the disk has no room for it, and then nothing should start.
    pub fn keep(&self) -> Result<()> {
        if self.0.metadata().is_ok_and(|found| found.len() == SIZE as u64) {
            return Ok(());
        }
        std::fs::write(&self.0, vec![0; SIZE]).map_err(|error| {
            self.free();
            let cause =
                format!("The disk with {} is full, or cannot be written: {error}.", self.folder().display());
            Problem::new(Code::System, cause).hint("Make room there, then resume.")
        })
    }

    pub fn free(&self) {
        // At worst it stays until the next runner leaves.
        let _ = std::fs::remove_file(&self.0);
    }

    /// Gives it up if the disk has less than as much again.
    pub fn free_if_needed(&self) {
        if platform::free_space(self.folder()).is_some_and(|free| free < SIZE as u64) {
            self.free();
        }
    }

    fn folder(&self) -> &std::path::Path {
        self.0.parent().unwrap_or(&self.0)
    }
}
