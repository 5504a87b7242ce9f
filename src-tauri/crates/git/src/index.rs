//! What is known of a checkout's index, which spares git a second look at it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use crate::TreeId;

/// For this long, a look at the files can stand in for the next.
const RECENT: Duration = Duration::from_millis(500);

/// Its clones share it.
#[derive(Debug, Clone, Default)]
pub struct IndexCache(Arc<Mutex<Known>>);

#[derive(Debug, Default)]
struct Known {
    /// An index, and the tree that it holds.
    staged: Option<(Stamp, TreeId)>,
    /// When the index was found or made equal to the files.
    scanned_at: Option<Instant>,
}

/// Tells one version of an index from another: its size, its time, and the checksum that it ends in.
#[derive(Debug, PartialEq)]
struct Stamp(u64, SystemTime, [u8; 20]);

impl Stamp {
    fn of(index: &Path) -> Option<Self> {
        let mut file = File::open(index).ok()?;
        let mut checksum = [0; 20];
        file.seek(SeekFrom::End(-20)).and_then(|_| file.read_exact(&mut checksum)).ok()?;
        let found = file.metadata().ok()?;
        Some(Self(found.len(), found.modified().ok()?, checksum))
    }
}

impl IndexCache {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn tree(&self, index: &Path) -> Option<TreeId> {
        let stamp = Stamp::of(index)?;
        self.known().staged.as_ref().filter(|(known, _)| *known == stamp).map(|(_, tree)| tree.clone())
    }

    pub(crate) fn set_tree(&self, index: &Path, tree: Option<TreeId>) {
        self.known().staged = Stamp::of(index).zip(tree);
    }

    pub(crate) fn set_scanned(&self, time: Option<Instant>) {
        self.known().scanned_at = time;
    }

    pub(crate) fn was_scanned_since(&self, time: Instant) -> bool {
        self.known().scanned_at.is_some_and(|scanned| scanned > time)
    }

    pub(crate) fn was_just_scanned(&self) -> bool {
        self.known().scanned_at.is_some_and(|time| time.elapsed() < RECENT)
    }
}
