//! Why the cycle does not go on.

use tripdeck_protocol::Remedy;

use crate::run::{Needs, Status};
use crate::sys::{Code, Problem, Suggestion};

pub const STOPPED: &str = "You stopped it. Unfinished turns start again when you resume.";

pub type Flow<T = ()> = Result<T, Halt>;

#[derive(Debug, Clone, PartialEq)]
pub struct Halt {
    pub cause: Cause,
    pub reason: String,
    pub suggestions: Vec<Suggestion>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause {
    Idle,
    Paused,
    Blocked(Needs),
    Waiting(Needs),
    /// The documents are somebody else's by now, and nothing more may be written to them.
    Refused,
    Stopped,
    /// The system has ended the runner, as at a shutdown.
    Interrupted,
}

impl Halt {
    pub fn new(cause: Cause, reason: impl Into<String>) -> Self {
        Self { cause, reason: reason.into(), suggestions: Vec::new() }
    }

    pub fn blocked(reason: impl Into<String>) -> Self {
        Self::new(Cause::Blocked(Needs::Resume), reason)
    }

    pub fn waiting(needs: Needs, reason: impl Into<String>) -> Self {
        Self::new(Cause::Waiting(needs), reason)
    }

    pub fn refused(reason: String, remedies: Vec<Remedy>) -> Self {
        Self { cause: Cause::Refused, reason, suggestions: remedies.into_iter().map(Into::into).collect() }
    }

    pub fn paused() -> Self {
        Self::new(Cause::Paused, "You paused the run. Resume to continue.")
    }

    pub fn stopped() -> Self {
        Self::new(Cause::Stopped, STOPPED)
    }

    pub fn suggest(mut self, suggestion: Suggestion) -> Self {
        self.suggestions.push(suggestion);
        self
    }

    /// Of several, the highest says the most to the user.
    pub fn rank(&self) -> u8 {
        match self.cause {
            Cause::Idle | Cause::Paused => 0,
            Cause::Blocked(_) => 1,
            Cause::Waiting(_) => 2,
            Cause::Refused => 3,
            Cause::Stopped | Cause::Interrupted => 4,
        }
    }

    /// Whether work that is finished may still be published before the runner leaves.
    pub fn lets_others_publish(&self) -> bool {
        matches!(self.cause, Cause::Paused | Cause::Blocked(_))
    }

    /// Whether the user or the protocol asked for it, and nothing has gone wrong.
    pub fn is_intended(&self) -> bool {
        matches!(self.cause, Cause::Idle | Cause::Paused | Cause::Stopped)
    }

    pub fn status(&self) -> (Status, Option<Needs>) {
        match self.cause {
            Cause::Idle => (Status::Idle, None),
            Cause::Paused => (Status::Paused, None),
            Cause::Blocked(needs) => (Status::Blocked, Some(needs)),
            Cause::Waiting(needs) => (Status::Waiting, Some(needs)),
            Cause::Refused => (Status::Stopped, Some(Needs::Resume)),
            Cause::Stopped => (Status::Stopped, None),
            Cause::Interrupted => (Status::Interrupted, Some(Needs::Resume)),
        }
    }
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        if problem.code == Code::Cancelled {
            return Self::stopped();
        }
        let hint = problem.hint.as_deref().unwrap_or("Fix that, then resume.");
        let mut suggestions = problem.suggestions;
        // The user made no request that they could make again.
        suggestions.retain(|suggestion| !matches!(suggestion, Suggestion::Retry { .. }));
        Self { suggestions, ..Self::blocked(format!("{}\n{hint}", problem.message)) }
    }
}

impl From<tripdeck_git::Error> for Halt {
    fn from(error: tripdeck_git::Error) -> Self {
        Problem::from(error).into()
    }
}

impl From<Halt> for Problem {
    fn from(halt: Halt) -> Self {
        let code = if halt.cause == Cause::Stopped { Code::Cancelled } else { Code::System };
        Self { suggestions: halt.suggestions, ..Self::new(code, halt.reason) }
    }
}
