//! A folder that lasts as long as its holder. One that a killed process has left is deleted by the next.

use std::path::PathBuf;
use std::time::Duration;

use tripdeck_git::folders;

use crate::sys::{Host, Lock, Problem, Result, files};

/// A folder that nobody holds may just be in the making.
const YOUNG: Duration = Duration::from_secs(60);

pub struct PassingFolder {
    pub path: PathBuf,
    _lock: Lock,
}

impl PassingFolder {
    pub fn new(host: &Host) -> Result<Self> {
        let all = host.data_dir().join("sandboxes/.starts");
        files::make_private_dir(&all)?;
        for folder in files::readable_entries(&all) {
            let is_old =
                files::modified(&folder).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > YOUNG);
            if is_old && !Lock::is_held(&folder.join("lock")) {
                // Another process may be at it too.
                let _ = folders::remove(&folder);
            }
        }
        let path = tempfile::tempdir_in(&all).map_err(Problem::writing(&all))?.keep();
        Ok(Self { _lock: Lock::wait_for(&path.join("lock"))?, path })
    }
}

impl Drop for PassingFolder {
    fn drop(&mut self) {
        let _ = folders::remove(&self.path);
    }
}
