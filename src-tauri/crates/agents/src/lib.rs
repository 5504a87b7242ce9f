//! Starts agents and other programs, in a sandbox, and ends them with all their children.
//!
//! This crate knows nothing of protocols or git. What a role may do reaches it as [`Rules`].

mod acp;
mod catalog;
mod clients;
mod process;
mod rules;
mod transcript;
mod watchdog;

use std::sync::Arc;

pub use acp::{Login, LoginState, Notes, check_login};
pub use catalog::{CatalogAgent, catalog};
pub use clients::{Logins, Needs, PRESETS, Preset, Servers, Wishes};
pub use process::{Enclosure, Ending, Launch, run_program};
pub use rules::{Action, Rules, ToolCall};
pub use transcript::{Entry, EntryKind, Observer, Tail};
pub use watchdog::Watchdog;

/// How an agent is spoken to.
#[derive(Debug, Clone)]
pub enum Driver {
    /// The prompt goes to standard input, and exit code 0 ends the turn.
    Command,
    /// The Agent Client Protocol, with what is known about this client.
    Acp { preset: Option<&'static Preset>, wishes: Wishes },
}

/// How a turn went.
#[derive(Debug)]
pub struct Outcome {
    pub ending: Ending,
    pub tokens: Option<u64>,
    /// Forbidden calls that the client made without asking.
    pub violations: Vec<String>,
}

/// Runs one turn in a fresh process, and leaves none behind. `notes` reach a client that can be steered.
pub async fn run_agent(
    driver: &Driver,
    launch: Launch,
    prompt: &str,
    notes: Notes,
    rules: Arc<dyn Rules>,
    observer: Arc<dyn Observer>,
) -> Outcome {
    match driver {
        Driver::Command => {
            let ending = run_program(&launch, prompt, &*observer).await;
            Outcome { ending, tokens: None, violations: Vec::new() }
        }
        Driver::Acp { preset, wishes } => {
            acp::run(*preset, wishes, launch, prompt, notes, rules, observer).await
        }
    }
}
