//! Room that a runner holds on the disk, so that a turn which ends on a full one can still be kept.

use std::path::PathBuf;

use super::Store;
use crate::{Code, Problem, Result};

const RESERVE: usize = 2 * 1024 * 1024;

impl Store {
    fn reserve_path(&self) -> PathBuf {
        self.dir.join("reserve")
    }

    /// Fails if the disk has no room for it, and then nothing should start.
    pub fn keep_reserve(&self) -> Result<()> {
        let path = self.reserve_path();
        if path.metadata().is_ok_and(|found| found.len() == RESERVE as u64) {
            return Ok(());
        }
        std::fs::write(&path, vec![0; RESERVE]).map_err(|error| {
            self.free_reserve();
            let cause =
                format!("The disk with {} is full, or cannot be written: {error}.", self.dir.display());
            Problem::new(Code::System, cause).hint("Make room there, then resume.")
        })
    }

    pub fn free_reserve(&self) {
        // At worst it stays until the next runner leaves.
        let _ = std::fs::remove_file(self.reserve_path());
    }

    /// Gives the reserve up if the disk has less than as much again.
    pub fn draw_on_reserve(&self) {
        if crate::platform::free_space(&self.dir).is_some_and(|free| free < RESERVE as u64) {
            self.free_reserve();
        }
    }
}
