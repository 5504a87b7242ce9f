//! Passes that outlast a runner. A failure is never stored, since its cause may be the machine's.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::time::Duration;

use tripdeck_evidence::Outcome;

use crate::run::{Lane, Store};
use crate::sys::files::{self, Durability};
use crate::sys::{Lock, Result};

/// The tools and services that a check depends on change over time.
const SHARED_FOR: Duration = Duration::from_secs(12 * 60 * 60);

pub(super) struct Passes {
    folder: PathBuf,
    lifetime: Duration,
}

impl Passes {
    pub fn of_lane(lane: &Lane) -> Self {
        Self { folder: lane.store.dir.join("passes"), lifetime: Duration::MAX }
    }

    /// Those on a base, for every run that starts there.
    pub fn shared(lane: &Lane) -> Self {
        Self { folder: Store::home(&lane.git.common_dir).join("passes"), lifetime: SHARED_FOR }
    }

    fn path(&self, key: &str, ending: &str) -> PathBuf {
        self.folder
            .join(format!("{:016x}.{ending}", BuildHasherDefault::<DefaultHasher>::default().hash_one(key)))
    }

    fn is_stale(&self, path: &std::path::Path) -> bool {
        files::modified(path).is_none_or(|time| time.elapsed().is_ok_and(|age| age > self.lifetime))
    }

    /// One that cannot be read is as good as none.
    pub fn get(&self, key: &str) -> Option<Outcome> {
        let path = self.path(key, "json");
        if self.is_stale(&path) { None } else { files::read_json(&path).ok()? }
    }

    pub fn put(&self, key: &str, outcome: &Outcome) -> Result<()> {
        let stale = files::readable_entries(&self.folder).into_iter().filter(|path| self.is_stale(path));
        stale.into_iter().try_for_each(|path| files::remove(&path))?;
        if outcome.failure.is_some() {
            return files::remove(&self.path(key, "json"));
        }
        files::write_json(&self.path(key, "json"), outcome, Durability::Cached)
    }

    /// `None` while another run is finding out the same.
    pub fn try_lock(&self, key: &str) -> Result<Option<Lock>> {
        Lock::try_take(&self.path(key, "lock"))
    }
}
