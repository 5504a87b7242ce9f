//! Starts this program again as a process that outlives its starter, and hears whether it has begun.

use std::fs::File;
use std::io::{BufRead, BufReader, Stdout, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Code, Problem, Result};

/// Returns when the process has told its [`Starter`]. Its errors go to `log`.
pub fn start(mut command: Command, log: &Path) -> Result<()> {
    let errors = File::options().create(true).append(true).open(log).map_err(Problem::writing(log))?;
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors).spawn();
    let mut child = child.map_err(Problem::at(Path::new(command.get_program())))?;
    let line = child.stdout.take().and_then(|pipe| BufReader::new(pipe).lines().next()?.ok());
    // A window lives long enough for unreaped processes to pile up.
    std::thread::spawn(move || child.wait());
    line.and_then(|line| serde_json::from_str(&line).ok()).unwrap_or_else(|| {
        let said = std::fs::read_to_string(log).unwrap_or_default();
        let cause =
            format!("Its process did not start: {}", said.lines().last().unwrap_or("there was no output"));
        Err(Problem::new(Code::System, cause))
    })
}

/// The other end of [`start`].
pub struct Starter(Option<Stdout>);

impl Starter {
    pub fn of_this_process() -> Self {
        Self(Some(std::io::stdout()))
    }

    /// Only the first call counts.
    pub fn tell(&mut self, outcome: &Result<()>) {
        // The starter may be gone by now, which is no reason not to run.
        let _ = self.0.take().map(|mut pipe| writeln!(pipe, "{}", serde_json::json!(outcome)));
    }
}
