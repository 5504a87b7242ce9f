//! What a process waits for before it starts, shared by all runs on the machine: its provider, and a free place.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::desk::Desk;
use super::{Flow, Halt, Runner};
use crate::Result;
use crate::files::{self, Durability};
use crate::store::Lock;

const POLL: Duration = Duration::from_millis(200);
const LONGEST_GUESS: Duration = Duration::from_secs(30 * 60);

/// A provider's limit on one agent.
#[derive(Serialize, Deserialize)]
struct Hold {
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

impl Hold {
    fn describe(&self, agent: &str) -> String {
        let time = jiff::Timestamp::from_second(self.until)
            .map(|time| time.to_zoned_datetime(jiff::tz::TimeZone::system()));
        let time = time.map(|time| time.strftime("%a %H:%M").to_string()).unwrap_or_default();
        let when = if self.is_known {
            format!("It resets at {time}")
        } else {
            format!("It gave no time, so the next try is at {time}")
        };
        format!("The agent `{agent}` has reached a rate or usage limit: {}\n{when}.", self.words)
    }
}

impl Runner {
    fn hold_path(&self, agent: &str) -> PathBuf {
        self.run
            .host
            .data_dir()
            .join("holds")
            .join(agent.replace(|c: char| !c.is_alphanumeric(), "-"))
            .with_extension("json")
    }

    /// One that cannot be read holds nothing: the provider will say so again.
    fn hold_on(&self, agent: &str) -> Option<Hold> {
        files::read_json(&self.hold_path(agent)).ok()?
    }

    /// Holds every run on this agent. Without a time from the provider, each wait is twice the last.
    pub(super) fn hold_agent(&self, agent: &str, words: &str, resets_at: Option<i64>) -> Flow {
        let (limits, earlier) = (&self.run.config.limits, self.hold_on(agent));
        let times = earlier.map_or(0, |hold| hold.times + u32::from(hold.until <= now()));
        let guess = limits
            .provider_pause
            .0
            .saturating_mul(1 << times.min(10))
            .min(LONGEST_GUESS.max(limits.provider_pause.0));
        let known = resets_at.filter(|time| *time > now());
        let until = known.unwrap_or_else(|| now() + guess.as_secs().max(1) as i64);
        let hold = Hold { until, is_known: known.is_some(), times, words: self.secrets.mask(words) };
        files::write_json(&self.hold_path(agent), &hold, Durability::Cached)?;
        match limits.wait_for_provider {
            true => Ok(()),
            false => Err(Halt::blocked(format!("{} Resume then.", hold.describe(agent)))),
        }
    }

    /// An agent that has got through a turn is no longer limited.
    pub(super) fn release_agent(&self, agent: &str) -> Result<()> {
        match self.hold_on(agent) {
            Some(hold) if hold.until <= now() => files::remove(&self.hold_path(agent)),
            _ => Ok(()),
        }
    }

    /// Waits for both. That can take hours, so what changes on a clean desk meanwhile is the person's.
    ///
    /// Returns `None` if they changed anything, since other work may be due then.
    pub(super) async fn wait_to_start(
        &self,
        agent: Option<&str>,
        desk: &Desk<'_>,
        is_clean: bool,
    ) -> Flow<Option<Lock>> {
        let own = desk.spots.iter().filter(|spot| is_clean && spot.scratch.is_none());
        let lanes: Vec<_> = own.map(|spot| (spot.lane, spot.lane.hands_off.replace(true))).collect();
        let waits = self.waits_begun.get();
        if let Some(agent) = agent {
            self.wait_for_provider(agent).await?;
        }
        let (place, mut edited) = (self.wait_for_place().await?, false);
        if self.waits_begun.get() == waits {
            lanes.into_iter().for_each(|(lane, before)| lane.hands_off.set(before));
            return Ok(Some(place));
        }
        let _access = self.worktree_access.lock().await;
        for (lane, before) in lanes {
            edited |= self.keep_persons_edits_in(lane).await?;
            lane.hands_off.set(before);
        }
        self.mark_busy(None, None)?;
        Ok((!edited).then_some(place))
    }

    async fn wait_for_provider(&self, agent: &str) -> Flow {
        let held = || self.hold_on(agent).filter(|hold| hold.until > now());
        // With waiting switched off, a person who resumes wants it tried now.
        let Some(hold) = held().filter(|_| self.run.config.limits.wait_for_provider) else { return Ok(()) };
        self.wait_until(format!("{} The run goes on by itself.", hold.describe(agent)), || {
            Ok(held().is_none().then_some(()))
        })
        .await
    }

    /// One of the machine's places for an agent or a check, held until it is dropped.
    pub(super) async fn wait_for_place(&self) -> Flow<Lock> {
        let (folder, places) =
            (self.run.host.data_dir().join("places"), self.run.host.personal()?.limits.processes);
        let take = || {
            (0..places.get())
                .find_map(|place| Lock::if_free(&folder.join(place.to_string())).transpose())
                .transpose()
        };
        match take()? {
            Some(place) => Ok(place),
            None => {
                self.wait_until(
                    format!("It waits for one of this machine's {places} places for agents and checks."),
                    take,
                )
                .await
            }
        }
    }

    /// Says why in the run's status for as long as it waits.
    async fn wait_until<T>(&self, reason: String, ready: impl Fn() -> Result<Option<T>>) -> Flow<T> {
        self.waits.borrow_mut().push(reason.clone());
        self.waits_begun.update(|count| count + 1);
        if self.is_in_charge {
            let _access = self.worktree_access.lock().await;
            self.mark_busy(None, None)?;
        }
        self.report(None)?;
        let outcome = loop {
            tokio::time::sleep(POLL).await;
            match self.may_start().and_then(|()| Ok(ready()?)) {
                Ok(None) => {}
                Ok(Some(value)) => break Ok(value),
                Err(halt) => break Err(halt),
            }
        };
        let index = self.waits.borrow().iter().position(|other| *other == reason);
        index.map(|index| self.waits.borrow_mut().remove(index));
        self.report(None)?;
        outcome
    }
}
