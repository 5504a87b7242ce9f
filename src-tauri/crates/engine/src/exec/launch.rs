//! Everything that comes from the project or an agent starts here.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Mutex;

use tokio_util::sync::CancellationToken;
use tripdeck_agents::{Ending, Entry, Launch, Observer, Sandbox, run_program};
use tripdeck_git::REPOSITORY_VARIABLES;

use super::{AttemptLog, Flow, Halt, sandbox};
use crate::config::Timeout;
use crate::run::Run;
use crate::sys::{platform, threads};

/// How far back in the output a refused write is looked for.
const LAST_LINES: usize = 200;

const MOST_CAPTURED: usize = 4 * 1024 * 1024;

struct Capture<'a> {
    log: &'a AttemptLog,
    text: Mutex<String>,
}

impl Observer for Capture<'_> {
    fn entry(&self, entry: Entry) {
        let mut text = threads::lock(&self.text);
        *text += &entry.text;
        if text.len() > 2 * MOST_CAPTURED {
            let excess = text.ceil_char_boundary(text.len() - MOST_CAPTURED);
            text.drain(..excess);
        }
        self.log.entry(entry);
    }

    fn cost(&self, _: f64) {}
}

pub struct Launcher {
    /// What its programs are told, apart from the process's own environment.
    variables: Vec<(String, OsString)>,
    is_sandboxed: bool,
    timeout: Timeout,
    stop: CancellationToken,
}

impl Launcher {
    pub fn new(run: &Run, first_port: u16, stop: CancellationToken) -> Self {
        Self {
            variables: run.variables(first_port),
            is_sandboxed: run.config.sandbox.enabled,
            timeout: run.config.limits.turn_timeout,
            stop,
        }
    }

    pub fn prepare(&self, command: Vec<OsString>, folder: &Path, sandbox: &Sandbox) -> Launch {
        let mut env: Vec<_> = REPOSITORY_VARIABLES.map(|name| (name.into(), None)).into();
        // Nobody is at a terminal, and a reader's `git status` must not take the index from the runner.
        env.extend(["GIT_TERMINAL_PROMPT", "GIT_OPTIONAL_LOCKS"].map(|name| (name.into(), Some("0".into()))));
        env.extend(self.variables.iter().map(|(name, value)| (name.into(), Some(value.clone()))));
        Launch {
            command,
            folder: folder.to_owned(),
            env,
            sandbox: self.is_sandboxed.then(|| sandbox.clone()),
            timeout: self.timeout.0,
            cancel: self.stop.child_token(),
        }
    }

    pub fn prepare_shell(&self, line: &str, folder: &Path, sandbox: &Sandbox) -> Launch {
        self.prepare(platform::SHELL.into_iter().chain([line]).map(Into::into).collect(), folder, sandbox)
    }

    pub fn run(&self, launch: &Launch, input: &str, observer: &dyn Observer) -> Ending {
        let ending = threads::block_on(run_program(launch, input, observer));
        ending.unwrap_or_else(|problem| Ending::Unavailable(problem.message))
    }

    /// Runs a shell line, with what it prints in a log.
    pub fn run_logged(&self, launch: &Launch, line: &str, log: &AttemptLog) -> Ending {
        self.run_observed(launch, line, log, log)
    }

    /// The same, and returns what it printed, unmasked. Of very long output, that is the end.
    pub fn run_captured(&self, launch: &Launch, line: &str, log: &AttemptLog) -> (Ending, String) {
        let capture = Capture { log, text: Mutex::default() };
        let ending = self.run_observed(launch, line, log, &capture);
        (ending, std::mem::take(&mut threads::lock(&capture.text)))
    }

    fn run_observed(&self, launch: &Launch, line: &str, log: &AttemptLog, observer: &dyn Observer) -> Ending {
        log.command(line);
        let ending = self.run(launch, "", observer);
        tracing::info!("`{line}` in {}: {ending:?}", launch.folder.display());
        if matches!(ending, Ending::Failed(_))
            && let Some(hint) = sandbox::denial_hint(&log.last_words(LAST_LINES))
        {
            log.note(hint);
        }
        ending
    }

    /// How a program failed, if it did. Being cancelled is the run's stop.
    pub fn failure(&self, ending: Ending) -> Flow<Option<String>> {
        match ending {
            Ending::Finished => Ok(None),
            Ending::Cancelled => Err(Halt::stopped()),
            Ending::Failed(how) | Ending::Unavailable(how) | Ending::Limited(how, _) => Ok(Some(how)),
            Ending::TimedOut => {
                Ok(Some(format!("timed out after {} (limits.turn_timeout)", String::from(self.timeout))))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tripdeck_agents::Tail;

    use super::*;
    use crate::testing::Shop;

    fn run_line(launcher: &Launcher, run: &Run, line: &str) -> (Flow<Option<String>>, String) {
        let launch = launcher.prepare_shell(line, &run.git.root, &sandbox::read_only(run));
        let output = Tail::default();
        (launcher.failure(launcher.run(&launch, "", &output)), output.into_text())
    }

    #[test]
    fn a_program_gets_the_runs_variables_and_cannot_write_the_repository() {
        let shop = Shop::new("");
        let run = shop.run("demo");
        let launcher = Launcher::new(&run, 20_010, CancellationToken::new());
        let (failure, said) = run_line(&launcher, &run, "echo $TRIPDECK_RUN $PORT; touch README.md");
        assert_eq!(failure, Ok(Some("exited with code 1".to_owned())));
        assert!(said.contains("demo 20010") && sandbox::denial_hint(&said).is_some(), "{said}");
    }

    #[test]
    fn a_time_out_and_a_stop_end_a_program_while_its_caller_waits() {
        let shop = Shop::new("[limits]\nturn_timeout = \"200ms\"");
        let run = shop.run("demo");
        let stop = CancellationToken::new();
        let launcher = Launcher::new(&run, 20_010, stop.clone());
        assert!(run_line(&launcher, &run, "sleep 600").0.unwrap().unwrap().starts_with("timed out"));
        stop.cancel();
        assert_eq!(run_line(&launcher, &run, "sleep 600").0, Err(Halt::stopped()));
    }
}
