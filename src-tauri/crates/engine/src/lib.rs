//! Runs protocols with git and agents. This is the one API behind the CLI and the window.
//!
//! A front end makes a [`Host`], opens a [`Repository`] and gets plain data back. It never runs a turn
//! itself: each run is a detached process, which is the front end's own program started again and
//! caught by [`serve_internal`].

mod changes;
mod config;
mod control;
mod doctor;
mod fail_points;
mod files;
mod finish;
mod forge;
mod given;
mod hands_on;
mod host;
mod inspect;
mod junk;
mod loops;
mod personal;
mod platform;
mod plugins;
mod problem;
mod project;
mod proofs;
mod recent;
mod rehearsal;
mod repository;
mod requests;
mod rulings;
mod run;
mod runner;
mod scripts;
mod secrets;
mod settings;
mod start;
mod status;
mod store;
mod tickets;
mod trips;
mod tryout;
mod update;
mod view;
mod watch;

use std::path::Path;
use std::process::ExitCode;

pub use host::Host;
pub use inspect::{Progress, Subject};
pub use loops::Pace;
pub use plugins::{Candidate, CaseResult, build_plugin, new_plugin};
pub use problem::{Code, Problem, Result};
pub use repository::Repository;
pub use scripts::{ScriptFailure, Scripts};
pub use tickets::{Workspace, WorkspacePaths};
pub use tripdeck_agents::{Entry, EntryKind, Login, LoginState};
pub use tripdeck_protocol::loops::{LoopView, ROLES as LOOP_ROLES};
pub use tripdeck_protocol::{Comment, Event, Finding, Request, StepState, StepView, text, ticket, trip};
pub use view::*;
pub use watch::Watch;

/// Acts as a runner or as the rehearsal's agent, if this process was started as one.
///
/// Every program that starts runs calls this first, and exits with the code if it gets one.
pub fn serve_internal() -> Option<ExitCode> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let result = match arguments.as_slice() {
        [mode, root, name] if mode == runner::ARGUMENT => {
            runner::serve(Path::new(root), &name.to_string_lossy())
        }
        [mode, root, name] if mode == runner::REQUESTS_ONLY => {
            runner::serve_requests(Path::new(root), &name.to_string_lossy())
        }
        [mode] if mode == rehearsal::ARGUMENT => rehearsal::play(),
        _ => return None,
    };
    Some(
        result
            .inspect_err(|problem| eprintln!("{problem}"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
    )
}
