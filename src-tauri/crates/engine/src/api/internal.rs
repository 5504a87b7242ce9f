//! Every process of the engine's is the front end's own program, started again.

use std::path::Path;
use std::process::ExitCode;

use super::worker;
use crate::config::REHEARSAL_ARGUMENT;
use crate::kinds::{KINDS, rehearsal};
use crate::repository::{Engine, Repository};
use crate::runner::process::{self, Mode};
use crate::sys::{Host, Result, log};

/// Acts as a runner, an operation or the rehearsal's agent, if this process was started as one.
///
/// Every program that makes a [`super::Session`] calls this first, and exits with the code if it gets one.
pub fn serve_internal() -> Option<ExitCode> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match arguments.as_slice() {
        [first, root, name] => run(Mode::of_argument(first)?, Path::new(root), &name.to_string_lossy()),
        [first, method] if first == worker::ARGUMENT => {
            log::install();
            worker::serve(&method.to_string_lossy())
        }
        [first] if first == REHEARSAL_ARGUMENT => rehearsal::play_agent(),
        _ => return None,
    };
    Some(match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            eprintln!("{problem}");
            ExitCode::FAILURE
        }
    })
}

fn run(mode: Mode, root: &Path, name: &str) -> Result<()> {
    log::install();
    process::serve(mode, || {
        let run = Repository::open(&Engine::new(Host::detect()?, KINDS, |_| {}), root)?.own(name)?;
        Ok((crate::run::Run::clone(&run), run.enter()))
    })
}
