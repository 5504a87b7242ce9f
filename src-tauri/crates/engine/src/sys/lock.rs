//! OS file locks, which end with their process however it ends.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use same_file::Handle;

use super::{Problem, Result};

/// Held until it is dropped.
pub struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough: a process that another thread is just starting has the file too.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// Makes the file and its folders if need be. The last holder may be removing them just now.
fn open(path: &Path) -> Result<File> {
    let open = || {
        std::fs::create_dir_all(path.with_file_name(""))?;
        File::options().create(true).truncate(false).read(true).write(true).open(path)
    };
    for _ in 0..10 {
        if let Ok(file) = open() {
            return Ok(file);
        }
    }
    open().map_err(Problem::writing(path))
}

/// A lock on a file that has been removed keeps nobody out.
fn is_at(file: &File, path: &Path) -> bool {
    let opened = file.try_clone().and_then(Handle::from_file);
    matches!((opened, Handle::from_path(path)), (Ok(opened), Ok(named)) if opened == named)
}

impl Lock {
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
            Ok(()) => Ok(is_at(&file, path).then(|| Self(file))),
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
        // At worst the next runner takes an agent's change for the user's, which is the safe error.
        let _ = self.0.set_modified(std::time::SystemTime::now());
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
