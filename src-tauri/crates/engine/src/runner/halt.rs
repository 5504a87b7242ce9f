//! Why the cycle does not go on.

use tripdeck_protocol::Question;

use crate::{Needs, Problem, Status};

pub(crate) const STOPPED: &str = "You stopped it. Unfinished turns start again when you resume.";

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Halt {
    Idle(String),
    Paused,
    Blocked(Needs, String),
    Waiting(Needs, String),
    /// The documents are somebody else's by now, and nothing more may be written to them.
    Refused(String),
    Stopped,
}

pub(super) type Flow<T = ()> = Result<T, Halt>;

impl Halt {
    pub fn blocked(reason: String) -> Self {
        Self::Blocked(Needs::Resume, reason)
    }

    /// Of several, the highest says the most to a person.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Idle(_) | Self::Paused => 0,
            Self::Blocked(..) => 1,
            Self::Waiting(..) => 2,
            Self::Refused(_) => 3,
            Self::Stopped => 4,
        }
    }

    /// Whether work that is finished may still be published before the runner leaves.
    pub fn lets_others_publish(&self) -> bool {
        matches!(self, Self::Paused | Self::Blocked(..))
    }

    pub fn status(&self) -> (Status, Option<Needs>, &str) {
        match self {
            Self::Idle(reason) => (Status::Idle, None, reason),
            Self::Paused => (Status::Paused, None, "You paused it. Resume to go on."),
            Self::Blocked(needs, reason) => (Status::Blocked, Some(*needs), reason),
            Self::Waiting(needs, reason) => (Status::Waiting, Some(*needs), reason),
            Self::Refused(reason) => (Status::Stopped, Some(Needs::Resume), reason),
            Self::Stopped => (Status::Stopped, None, STOPPED),
        }
    }
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        let hint = problem.hint.as_deref().unwrap_or("Mend that, then resume.");
        Self::blocked(format!("{}\n{hint}", problem.message))
    }
}

impl From<tripdeck_git::Error> for Halt {
    fn from(error: tripdeck_git::Error) -> Self {
        Problem::from(error).into()
    }
}

impl From<Question> for Needs {
    fn from(question: Question) -> Self {
        match question {
            Question::Plan => Self::Plan,
            Question::Vote => Self::Vote,
            Question::HumanCheck => Self::HumanCheck,
            Question::Direction => Self::Direction,
            Question::Cap => Self::Cap,
            Question::Release => Self::Release,
        }
    }
}
