//! Runs the project's shell lines: checks, set-up and the product itself.

use tripdeck_agents::{Ending, Launch, run_program};

use super::confinement::denial_hint;
use super::desk::Desk;
use super::{Flow, Halt, Runner};
use crate::store::AttemptLog;

/// How far back in the output a refused write is looked for.
const LAST_LINES: usize = 200;

impl Runner {
    /// A shell line, with the desk open for writing.
    pub(super) fn shell(&self, desk: &Desk<'_>, line: &str) -> crate::Result<Launch> {
        let sandbox = self.opened(self.read_only_sandbox(Vec::new())?, desk);
        let command = crate::platform::SHELL.into_iter().chain([line]).map(Into::into).collect();
        let mut launch = self.launch(command, &desk.folder, &sandbox);
        for spot in desk.spots.iter().filter(|spot| spot.scratch.is_some() && spot.lane.run.lane.is_some()) {
            launch.env.push((spot.lane.run.override_variable().into(), Some((&spot.checkout.path).into())));
        }
        Ok(launch)
    }

    pub(super) async fn run_logged(&self, launch: &Launch, line: &str, log: &AttemptLog) -> Ending {
        log.command(line);
        let ending = run_program(launch, "", log).await;
        let hint = Some(denial_hint(&log.last_words(LAST_LINES)))
            .filter(|hint| matches!(ending, Ending::Failed(_)) && !hint.is_empty());
        hint.inspect(|hint| log.note(hint));
        ending
    }

    /// Says how it failed, if it did.
    pub(super) async fn run_shell(
        &self,
        desk: &Desk<'_>,
        line: &str,
        log: &AttemptLog,
    ) -> Flow<Option<String>> {
        self.failure(self.run_logged(&self.shell(desk, line)?, line, log).await)
    }

    /// How a program failed, if it did. Being cancelled is the run's stop.
    pub(super) fn failure(&self, ending: Ending) -> Flow<Option<String>> {
        match ending {
            Ending::Finished => Ok(None),
            Ending::Cancelled => Err(Halt::Stopped),
            Ending::Failed(how) | Ending::Unavailable(how) | Ending::Limited(how, _) => Ok(Some(how)),
            Ending::TimedOut => Ok(Some(format!(
                "timed out after {} (limits.turn_timeout)",
                String::from(self.run.config.limits.turn_timeout)
            ))),
        }
    }
}
