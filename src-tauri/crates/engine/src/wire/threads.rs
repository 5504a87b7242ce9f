//! The user's comments on code and on plans, and the answers to them.

use serde::{Deserialize, Serialize};
use specta::Type;
use tripdeck_protocol::Comment;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Thread {
    pub id: u32,
    /// The comment that began it, with its lines as they were then.
    pub comment: Comment,
    /// Where those are in the run's code now. `None` for a thread on a plan.
    pub anchor: Option<Anchor>,
    /// Oldest first, beginning with that comment.
    pub messages: Vec<ThreadMessage>,
    pub state: ThreadState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum ThreadState {
    /// The author of what it is about answers in their next turn.
    Unanswered,
    Answered,
    Resolved,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct ThreadMessage {
    /// A role, or `user`.
    pub author: String,
    pub text: String,
    pub written_at: String,
}

/// Where a comment's lines are in some diff.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Anchor {
    pub path: String,
    /// `None` for a whole file, and where the lines cannot be found.
    pub lines: Option<(u32, u32)>,
    /// Whether they have changed since the comment.
    pub is_changed: bool,
}
