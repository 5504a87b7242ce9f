//! What all runs on the machine share: their providers' limits, and a number of places for agents and checks.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Flow, Halt};
use crate::config::Limits;
use crate::sys::files::{self, Durability};
use crate::sys::{Host, Lock, Result, clock};

const LONGEST_GUESS: Duration = Duration::from_secs(30 * 60);

/// A provider's limit on one agent.
#[derive(Serialize, Deserialize)]
struct ProviderLimit {
    /// In seconds since 1970.
    until: i64,
    /// Whether the provider named that time.
    is_known: bool,
    /// How often in a row the limit was met.
    times: u32,
    words: String,
}

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

impl ProviderLimit {
    fn describe(&self, agent: &str) -> String {
        let time = clock::shown(&clock::stored(jiff::Timestamp::from_second(self.until).unwrap_or_default()));
        let when = if self.is_known {
            format!("It resets at {time}")
        } else {
            format!("It gave no time, so the next try is at {time}")
        };
        format!("The agent `{agent}` has reached a rate or usage limit: {}\n{when}.", self.words)
    }
}

pub struct Throttle {
    folder: PathBuf,
    first_pause: Duration,
    waits: bool,
}

impl Throttle {
    pub fn new(host: &Host, limits: &Limits) -> Self {
        Self {
            folder: host.data_dir(),
            first_pause: limits.provider_pause.0,
            waits: limits.wait_for_provider,
        }
    }

    fn path(&self, agent: &str) -> PathBuf {
        self.folder
            .join("holds")
            .join(agent.replace(|c: char| !c.is_alphanumeric(), "-"))
            .with_extension("json")
    }

    /// One that cannot be read limits nothing: the provider will say so again.
    fn stored(&self, agent: &str) -> Option<ProviderLimit> {
        files::read_json(&self.path(agent)).ok()?
    }

    /// Has every run on this agent wait. Without a time from the provider, each wait is twice the last.
    ///
    /// With `has_fallback`, this run goes on either way.
    pub fn limit(&self, agent: &str, words: &str, resets_at: Option<i64>, has_fallback: bool) -> Flow {
        let times = self.stored(agent).map_or(0, |earlier| earlier.times + u32::from(earlier.until <= now()));
        let guess =
            self.first_pause.saturating_mul(1 << times.min(10)).min(LONGEST_GUESS.max(self.first_pause));
        let known = resets_at.filter(|time| *time > now());
        let until = known.unwrap_or_else(|| now() + guess.as_secs().max(1) as i64);
        let limit = ProviderLimit { until, is_known: known.is_some(), times, words: words.to_owned() };
        files::write_json(&self.path(agent), &limit, Durability::Cached)?;
        if self.waits || has_fallback {
            Ok(())
        } else {
            Err(Halt::blocked(format!("{} Resume then.", limit.describe(agent))))
        }
    }

    /// When its limit ends, in seconds since 1970. `None` if it has none now.
    pub fn limited_until(&self, agent: &str) -> Option<i64> {
        self.stored(agent).map(|limit| limit.until).filter(|until| *until > now())
    }

    /// An agent that has got through a turn is no longer limited.
    pub fn lift(&self, agent: &str) -> Result<()> {
        match self.stored(agent) {
            Some(limit) if limit.until <= now() => files::remove(&self.path(agent)),
            _ => Ok(()),
        }
    }

    /// Why an agent must wait, if it must. With waiting switched off, a user who resumes wants it tried now.
    pub fn provider_limit(&self, agent: &str) -> Option<String> {
        let limit = self.stored(agent)?;
        (self.waits && limit.until > now())
            .then(|| format!("{} The run continues automatically.", limit.describe(agent)))
    }

    /// `None` if all are taken.
    pub fn take_place(&self, places: u32) -> Result<Option<Lock>> {
        for place in 0..places {
            if let Some(lock) = Lock::if_free(&self.folder.join("places").join(place.to_string()))? {
                return Ok(Some(lock));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn throttle(home: &tempfile::TempDir) -> Throttle {
        Throttle::new(&Host::in_folder(home.path()), &Limits::default())
    }

    #[test]
    fn places_are_shared_by_all_runs_and_come_free_again() {
        let home = tempfile::tempdir().unwrap();
        let taken = [throttle(&home).take_place(2).unwrap(), throttle(&home).take_place(2).unwrap()];
        assert!(taken.iter().all(Option::is_some));
        assert!(throttle(&home).take_place(2).unwrap().is_none());
        drop(taken);
        assert!(throttle(&home).take_place(2).unwrap().is_some());
    }

    #[test]
    fn a_limit_without_a_time_doubles_its_wait_up_to_half_an_hour() {
        let home = tempfile::tempdir().unwrap();
        let throttle = throttle(&home);
        let mut minutes = Vec::new();
        for _ in 0..7 {
            throttle.limit("mine", "429", None, false).unwrap();
            assert!(throttle.provider_limit("mine").is_some() && throttle.provider_limit("other").is_none());
            let limit = throttle.stored("mine").unwrap();
            minutes.push((limit.until - now() + 30) / 60);
            let over = ProviderLimit { until: now() - 1, ..limit };
            files::write_json(&throttle.path("mine"), &over, Durability::Cached).unwrap();
        }
        assert_eq!(minutes, [1, 2, 4, 8, 16, 30, 30]);
        throttle.lift("mine").unwrap();
        assert!(throttle.stored("mine").is_none());
    }
}
