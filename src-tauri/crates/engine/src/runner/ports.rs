//! A block of ports that is a run's own while its runner lives, so that the servers of five runs do not collide.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::project::is_port_taken;
use crate::run::Run;
use crate::store::{FirstPort, Lock};
use crate::{Code, Problem, Result};

pub(crate) const PORTS: u16 = 10;
/// The blocks lie below the ports that systems hand out by themselves.
const LOWEST: u16 = 20_000;
const BLOCKS: u16 = 1_000;

pub(super) struct Ports {
    pub first: u16,
    _lock: Lock,
}

impl Ports {
    /// A run gets the same block each time, as long as that is free.
    pub fn take(run: &Run) -> Result<Self> {
        let usual = (BuildHasherDefault::<DefaultHasher>::default().hash_one(&run.store.dir)
            % u64::from(BLOCKS)) as u16;
        let usual = last_first(run).map_or(usual, |first| first.saturating_sub(LOWEST) / PORTS % BLOCKS);
        for first in (usual..usual + BLOCKS).map(|block| LOWEST + block % BLOCKS * PORTS) {
            let lock = Lock::if_free(&run.host.data_dir().join("ports").join(first.to_string()))?;
            if let Some(lock) = lock.filter(|_| !(first..first + PORTS).any(is_port_taken)) {
                return Ok(Self { first, _lock: lock });
            }
        }
        Err(Problem::new(Code::System, format!("No {PORTS} ports in a row are free above {LOWEST}."))
            .hint("End some servers, then resume."))
    }

    /// So that the person's terminal gets the same. Nothing else depends on that.
    pub fn remember(&self, run: &Run) {
        if last_first(run) != Some(self.first) {
            let _ = run.store.put(&FirstPort(self.first));
        }
    }
}

fn last_first(run: &Run) -> Option<u16> {
    run.store.get().ok().flatten().map(|FirstPort(first)| first)
}

/// The first of the ports that the run has, or would get.
pub(crate) fn first_port(run: &Run) -> Result<u16> {
    last_first(run)
        .map_or_else(|| Ports::take(run).inspect(|ports| ports.remember(run)).map(|ports| ports.first), Ok)
}
