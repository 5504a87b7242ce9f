//! Money, tokens, turns and hours: no turn starts past a limit, and one that reports its cost is cancelled at it.

use std::time::Duration;

use tripdeck_agents::Observer;

use super::outbox::Outbox;
use super::{Flow, Halt, Runner};
use crate::store::AttemptLog;
use crate::{Attempt, AttemptState};

const POLL: Duration = Duration::from_millis(200);
/// Clients report a turn's cost just before it ends, and a turn that is paid for should not be thrown away.
const LAST_MOMENTS: Duration = Duration::from_secs(3);

/// What the attempts that have ended have used.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Spent {
    /// `None` while no agent has reported a cost.
    pub usd: Option<f64>,
    pub is_estimate: bool,
    tokens: u64,
    turns: u32,
    seconds: f64,
    /// Until when `seconds` is counted, so that turns side by side count once.
    until: Option<jiff::Timestamp>,
}

impl Spent {
    pub fn with(mut self, attempt: &Attempt) -> Self {
        self.usd = attempt.cost_usd.map(|usd| self.usd.unwrap_or(0.0) + usd).or(self.usd);
        self.is_estimate |= attempt.cost_estimated && attempt.cost_usd.is_some();
        self.tokens += u64::from(attempt.tokens.unwrap_or(0));
        self.turns += u32::from(attempt.agent.is_some() && attempt.state != AttemptState::Cancelled);
        let time = |text: Option<&String>| text?.parse::<jiff::Timestamp>().ok();
        if let Some((start, end)) = time(Some(&attempt.started_at)).zip(time(attempt.ended_at.as_ref())) {
            let start = self.until.map_or(start, |until| until.max(start));
            self.seconds += (end.as_millisecond() - start.as_millisecond()).max(0) as f64 / 1000.0;
            self.until = self.until.max(Some(end));
        }
        self
    }
}

impl Runner {
    /// With what the attempts in flight have reported so far.
    pub(super) fn spent(&self) -> Spent {
        let mut open = self.open_logs.borrow_mut();
        for ended in open.extract_if(.., |log| log.attempt().ended_at.is_some()) {
            self.spent.set(self.spent.get().with(&ended.attempt()));
        }
        open.iter().fold(self.spent.get(), |spent, log| spent.with(&log.attempt()))
    }

    fn over_budget(&self) -> Option<String> {
        let (usd, budget) = (self.spent().usd.unwrap_or(0.0), self.run.config.limits.budget_usd?);
        (usd + 1e-9 >= budget).then(|| {
            let about = if self.spent().is_estimate { "an estimated " } else { "" };
            format!("The run has cost {about}${usd:.2}, which reaches its budget of ${budget:.2}. Raise limits.budget_usd, then resume.")
        })
    }

    pub(super) fn may_spend(&self) -> Flow {
        self.may_start()?;
        let (spent, limits) = (self.spent(), &self.run.config.limits);
        let reached = [
            ("tokens", spent.tokens.to_string(), limits.tokens.is_some_and(|most| spent.tokens >= most)),
            ("turns", spent.turns.to_string(), limits.turns.is_some_and(|most| spent.turns >= most)),
            (
                "hours",
                format!("{:.2}", spent.seconds / 3600.0),
                limits.hours.is_some_and(|most| spent.seconds >= most * 3600.0),
            ),
        ];
        let other = reached.into_iter().find(|(.., is_reached)| *is_reached).map(|(what, count, _)| {
            format!(
                "The run has used {count} {what}, which reaches its limit. Raise limits.{what}, then resume."
            )
        });
        self.over_budget().or(other).map_or(Ok(()), |reason| Err(Halt::blocked(reason)))
    }

    /// Resolves when an attempt that has reported a cost goes on although the budget is used up.
    pub(super) async fn overspending(&self, log: &AttemptLog, outbox: &Outbox) -> String {
        if self.run.config.limits.budget_usd.is_none() {
            return std::future::pending().await;
        }
        loop {
            tokio::time::sleep(POLL).await;
            outbox.usage().cost_usd.filter(|usd| Some(*usd) != log.cost_usd()).inspect(|usd| log.cost(*usd));
            if let Some(reason) = self.over_budget().filter(|_| log.cost_usd().is_some()) {
                tokio::time::sleep(LAST_MOMENTS).await;
                return reason;
            }
        }
    }
}
