//! Money, tokens, turns and hours: no turn starts past a limit.

use std::sync::{Arc, Mutex};

use super::{AttemptLog, Flow, Halt};
use crate::config::Limits;
use crate::run::store::{Attempt, AttemptState};
use crate::sys::Suggestion;
use crate::sys::threads::lock;

#[derive(Debug, Clone, Copy, Default)]
pub struct Spent {
    /// `None` while no agent has reported a cost.
    pub usd: Option<f64>,
    pub is_estimate: bool,
    /// Whether an agent's attempt has reported no cost, so that `usd` is too low.
    pub is_partial: bool,
    tokens: u64,
    pub turns: u32,
    pub seconds: f64,
    /// Until when `seconds` is counted, so that turns side by side count once.
    until: Option<jiff::Timestamp>,
}

impl Spent {
    pub fn of(attempts: &[Attempt]) -> Self {
        attempts.iter().fold(Self::default(), Self::with)
    }

    fn with(mut self, attempt: &Attempt) -> Self {
        if let Some(usd) = attempt.cost_usd {
            self.usd = Some(self.usd.unwrap_or(0.0) + usd);
            self.is_estimate |= attempt.cost_estimated;
        }
        self.is_partial |= attempt.lacks_cost();
        self.tokens += u64::from(attempt.tokens.unwrap_or(0));
        self.turns += u32::from(attempt.agent.is_some() && attempt.state != AttemptState::Cancelled);
        let time = |text: &str| text.parse::<jiff::Timestamp>().ok();
        if let Some(start) = time(&attempt.started_at)
            && let Some(end) = attempt.ended_at.as_deref().and_then(time)
        {
            let start = self.until.map_or(start, |until| until.max(start));
            self.seconds += (end.as_millisecond() - start.as_millisecond()).max(0) as f64 / 1000.0;
            self.until = self.until.max(Some(end));
        }
        self
    }
}

pub struct Budget {
    run: String,
    limits: Limits,
    tally: Mutex<Tally>,
}

struct Tally {
    ended: Spent,
    /// The attempts that `ended` does not count yet.
    open: Vec<Arc<AttemptLog>>,
}

impl Budget {
    pub fn new(run: &str, limits: &Limits, earlier: &[Attempt]) -> Self {
        let ended = Spent::of(earlier);
        Self {
            run: run.to_owned(),
            limits: limits.clone(),
            tally: Mutex::new(Tally { ended, open: Vec::new() }),
        }
    }

    pub fn count(&self, log: Arc<AttemptLog>) {
        lock(&self.tally).open.push(log);
    }

    /// With what the attempts in flight have reported so far.
    pub fn spent(&self) -> Spent {
        let Tally { ended, open } = &mut *lock(&self.tally);
        for log in open.extract_if(.., |log| log.attempt().ended_at.is_some()) {
            *ended = ended.with(&log.attempt());
        }
        open.iter().fold(*ended, |spent, log| spent.with(&log.attempt()))
    }

    /// Says so, if the money is used up.
    pub fn overspent(&self) -> Option<Halt> {
        let budget = self.limits.budget_usd?;
        let spent = self.spent();
        let usd = spent.usd.unwrap_or(0.0);
        if usd + 1e-9 < budget {
            return None;
        }
        let about = if spent.is_estimate { "an estimated " } else { "" };
        let cause = format!("The run has cost {about}${usd:.2}, which reaches its budget of ${budget:.2}.");
        Some(self.reached("budget_usd", &cause))
    }

    fn reached(&self, key: &str, cause: &str) -> Halt {
        let what = if key == "budget_usd" { "budget" } else { "limit" };
        Halt::blocked(format!("{cause} Raise the {what} to continue."))
            .suggest(Suggestion::RaiseLimit { run: self.run.clone(), key: key.to_owned() })
    }

    pub fn check(&self) -> Flow {
        if let Some(halt) = self.overspent() {
            return Err(halt);
        }
        let spent = self.spent();
        let reached = |what: &str, count: String| {
            Err(self.reached(what, &format!("The run has used {count} {what}, which reaches its limit.")))
        };
        if self.limits.tokens.is_some_and(|most| spent.tokens >= most) {
            return reached("tokens", spent.tokens.to_string());
        }
        if self.limits.turns.is_some_and(|most| spent.turns >= most) {
            return reached("turns", spent.turns.to_string());
        }
        let hours = spent.seconds / 3600.0;
        if self.limits.hours.is_some_and(|most| hours >= most) {
            return reached("hours", format!("{hours:.2}"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attempt(from: &str, to: &str, usd: f64, state: AttemptState) -> Attempt {
        Attempt {
            turn: "build-1".into(),
            number: 1,
            role: "builder".into(),
            task: "build".into(),
            title: "Build".into(),
            agent: Some("mine".into()),
            state,
            started_at: format!("2026-01-01T{from}:00Z"),
            ended_at: Some(format!("2026-01-01T{to}:00Z")),
            activity: None,
            actor: None,
            feedback: Vec::new(),
            cost_usd: Some(usd),
            cost_estimated: false,
            tokens: Some(100),
            saved: Vec::new(),
        }
    }

    fn refusal(limits: Limits) -> Option<String> {
        let earlier = [
            attempt("10:00", "11:00", 0.1, AttemptState::Accepted),
            attempt("10:30", "11:30", 0.1, AttemptState::Rejected),
            attempt("13:00", "13:30", 0.1, AttemptState::Cancelled),
        ];
        Budget::new("greet", &limits, &earlier).check().err().map(|halt| halt.reason)
    }

    #[test]
    fn a_cost_is_partial_if_an_agent_has_reported_none() {
        let paid = attempt("10:00", "11:00", 0.1, AttemptState::Accepted);
        let silent = Attempt { cost_usd: None, ..paid.clone() };
        let checks = Attempt { agent: None, ..silent.clone() };

        assert!(!Spent::of(&[paid.clone(), checks]).is_partial);
        assert!(Spent::of(&[silent, paid]).is_partial);
    }

    #[test]
    fn a_limit_blocks_exactly_when_it_is_reached() {
        let none = Limits::default;
        for (reached, above, words) in [
            (
                Limits { budget_usd: Some(0.3), ..none() },
                Limits { budget_usd: Some(0.31), ..none() },
                "cost $0.30",
            ),
            (
                Limits { tokens: Some(300), ..none() },
                Limits { tokens: Some(301), ..none() },
                "300 tokens, which reaches its limit. Raise the limit to continue.",
            ),
            // A cancelled attempt is no turn.
            (Limits { turns: Some(2), ..none() }, Limits { turns: Some(3), ..none() }, "2 turns"),
            // Turns side by side count once, and a pause not at all.
            (Limits { hours: Some(2.0), ..none() }, Limits { hours: Some(2.01), ..none() }, "2.00 hours"),
        ] {
            assert!(refusal(reached).unwrap().contains(words), "{words}");
            assert_eq!(refusal(above), None, "{words}");
        }
    }
}
