//! The user's comments, each with the answers to it.

use serde::{Deserialize, Serialize};
use tripdeck_protocol::Comment;

/// Oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Threads(pub Vec<Thread>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    /// Counts from 1.
    pub id: u32,
    /// The comment that began it.
    pub comment: Comment,
    pub is_on_code: bool,
    pub messages: Vec<ThreadMessage>,
    pub is_resolved: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ThreadMessage {
    /// A role, or [`Thread::USER`].
    pub author: String,
    pub text: String,
    pub written_at: String,
    /// The request or the turn that it came from, so that repeating either adds nothing.
    pub source: String,
}

impl Thread {
    pub const USER: &'static str = "user";

    pub fn awaits_answer(&self) -> bool {
        !self.is_resolved && self.messages.last().is_some_and(|last| last.author == Self::USER)
    }
}

impl Threads {
    pub fn open_count(&self) -> usize {
        self.0.iter().filter(|thread| !thread.is_resolved).count()
    }
}
