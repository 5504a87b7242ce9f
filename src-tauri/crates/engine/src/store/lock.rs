//! OS file locks, which end with their process however it ends.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Store;
use crate::{Problem, Result, Status, files};

/// Held until it is dropped.
pub(crate) struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough: a process that another thread is just starting has the file too.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

fn open(path: &Path) -> Result<File> {
    path.parent().map(files::make_dir).transpose()?;
    File::options().create(true).truncate(false).read(true).write(true).open(path).map_err(Problem::at(path))
}

impl Lock {
    /// Waits its turn to add or remove a worktree, which git cannot do twice at once.
    pub fn worktrees(common_dir: &Path) -> Result<Self> {
        Self::wait_for(&Store::home(common_dir).join("worktrees.lock"))
    }

    pub fn wait_for(path: &Path) -> Result<Self> {
        let file = open(path)?;
        file.lock().map_err(Problem::at(path))?;
        Ok(Self(file))
    }

    /// `None` if another process has it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        // A front end that asks whether it is held holds it for an instant.
        for _ in 0..25 {
            match Self::if_free(path)? {
                None => std::thread::sleep(Duration::from_millis(10)),
                taken => return Ok(taken),
            }
        }
        Ok(None)
    }

    /// The same with no patience.
    pub fn if_free(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Problem::at(path)(error)),
        }
    }

    pub fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// The file, for a child that is to keep the lock should this process die.
    pub fn share(&self) -> std::io::Result<File> {
        self.0.try_clone()
    }

    /// Leaves the time in the file, so that whoever comes after a crash knows until when its holder lived.
    pub fn beat(&self) {
        // At worst the next runner takes an agent's change for the person's, which is the safe error.
        let _ = self.0.set_modified(std::time::SystemTime::now());
    }
}

impl Store {
    fn lock_path(&self) -> PathBuf {
        self.dir.join("lock")
    }

    /// `None` if a runner has it.
    pub fn try_lock(&self) -> Result<Option<Lock>> {
        let deadline = Instant::now() + Duration::from_secs(10);
        loop {
            let lock = Lock::try_take(&self.lock_path())?;
            // A runner stores its last status just before it lets go, and a loaded machine may part the two.
            let is_leaving =
                || self.state().is_ok_and(|state| state.is_some_and(|state| state.status != Status::Running));
            if lock.is_some() || !is_leaving() || Instant::now() > deadline {
                return Ok(lock);
            }
        }
    }

    /// The same with no patience.
    pub fn lock_if_free(&self) -> Result<Option<Lock>> {
        Lock::if_free(&self.lock_path())
    }

    pub fn is_locked(&self) -> bool {
        Lock::is_held(&self.lock_path())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_lock_is_free_although_a_process_that_is_starting_shares_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let lock = Lock::wait_for(&path).unwrap();
        let _inherited = lock.share().unwrap();
        assert!(Lock::is_held(&path));
        drop(lock);
        assert!(!Lock::is_held(&path));
    }
}
