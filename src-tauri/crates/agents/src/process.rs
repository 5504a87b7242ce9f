//! One program with all its children: started together, ended together.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio_util::sync::CancellationToken;

use crate::{EntryKind, Observer, Sandbox, watchdog};

/// How long output may keep coming once the program's tree was killed.
const DRAIN: Duration = Duration::from_secs(2);

#[derive(Debug, Clone)]
pub struct Launch {
    pub command: Vec<OsString>,
    pub folder: PathBuf,
    /// Changes to the runner's environment; `None` removes a variable.
    pub env: Vec<(OsString, Option<OsString>)>,
    pub sandbox: Option<Sandbox>,
    pub timeout: Duration,
    pub cancel: CancellationToken,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Finished,
    /// It went wrong, as in `exited with code 1`, and might not the next time.
    Failed(String),
    /// It cannot work until a person acts, so trying again is pointless.
    Unavailable(String),
    /// Its provider has set a rate or usage limit, and may have said when that ends, in seconds since 1970.
    Limited(String, Option<i64>),
    TimedOut,
    Cancelled,
}

pub(crate) struct Process {
    child: Box<dyn ChildWrapper>,
    watchdog: Option<tokio::process::Child>,
}

impl Launch {
    pub(crate) fn spawn(&self) -> Result<(Process, ChildStdin, ChildStdout, ChildStderr), Ending> {
        let words = match &self.sandbox {
            Some(sandbox) => sandbox.wrap(&self.command, &self.folder),
            None => self.command.clone(),
        };
        let unavailable = |cause: String| Ending::Unavailable(format!("could not be started: {cause}"));
        let (program, arguments) =
            words.split_first().ok_or_else(|| unavailable("the command is empty".into()))?;
        let mark = watchdog::new_mark();
        let mut command = CommandWrap::with_new(program, |command| {
            command.env(watchdog::TREE, &mark);
            command.args(arguments).current_dir(&self.folder).env("PWD", &self.folder);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            for (name, value) in &self.env {
                match value {
                    Some(value) => command.env(name, value),
                    None => command.env_remove(name),
                };
            }
        });
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let started = command.wrap(KillOnDrop).spawn();
        let mut child = started.map_err(|error| unavailable(format!("{}: {error}", program.display())))?;
        match (child.stdin().take(), child.stdout().take(), child.stderr().take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => {
                let group = if cfg!(unix) && self.sandbox.is_none() { child.id() } else { None };
                let watchdog = group.and_then(|group| watchdog::for_program(group, &mark));
                Ok((Process { child, watchdog }, stdin, stdout, stderr))
            }
            _ => Err(unavailable("it has no pipes".into())),
        }
    }

    /// Resolves when the time is up or the run is stopped.
    pub(crate) async fn interruption(&self) -> Ending {
        tokio::select! {
            () = self.cancel.cancelled() => Ending::Cancelled,
            () = tokio::time::sleep(self.timeout) => Ending::TimedOut,
        }
    }
}

impl Process {
    /// Waits for the program itself, and not for what it left running.
    pub async fn exit(&mut self) -> Ending {
        match self.child.inner_mut().wait().await {
            Ok(status) if status.success() => Ending::Finished,
            Ok(status) => Ending::Failed(describe(status)),
            Err(error) => Ending::Failed(format!("was lost: {error}")),
        }
    }

    pub async fn kill_tree(&mut self) {
        // This fails only when the whole group is gone already.
        let _ = self.child.start_kill();
        self.exit().await;
        if let Some(mut watchdog) = self.watchdog.take() {
            // Waiting closes its pipe first.
            let _ = watchdog.wait().await;
        }
    }
}

fn describe(status: ExitStatus) -> String {
    status.code().map_or_else(|| format!("was ended by {status}"), |code| format!("exited with code {code}"))
}

/// Runs a program to its end with `input` on standard input, and reports what it prints.
pub async fn run_program(launch: &Launch, input: &str, observer: &dyn Observer) -> Ending {
    let (mut process, mut stdin, stdout, stderr) = match launch.spawn() {
        Ok(started) => started,
        Err(ending) => return ending,
    };
    let pipes = async {
        // A program is free not to read its input.
        let write = async move { drop(stdin.write_all(input.as_bytes()).await) };
        tokio::join!(write, relay(stdout, observer), relay(stderr, observer));
    };
    let life = async {
        let ending = tokio::select! {
            ending = process.exit() => ending,
            ending = launch.interruption() => ending,
        };
        process.kill_tree().await;
        ending
    };
    with_output(life, pipes).await
}

/// Reads a program's pipes while it lives, and a moment longer.
pub(crate) async fn with_output<T>(life: impl Future<Output = T>, pipes: impl Future<Output = ()>) -> T {
    tokio::pin!(life, pipes);
    tokio::select! {
        () = &mut pipes => life.await,
        result = &mut life => {
            let _ = tokio::time::timeout(DRAIN, pipes).await;
            result
        }
    }
}

/// Passes output on in whole lines where it can, so that no character or escape is cut in two.
pub(crate) async fn relay(mut pipe: impl AsyncRead + Unpin, observer: &dyn Observer) {
    const LONGEST: usize = 32 * 1024;
    let mut pending = Vec::with_capacity(2 * LONGEST);
    while pipe.read_buf(&mut pending).await.is_ok_and(|read| read > 0) {
        let line_end = pending.iter().rposition(|byte| *byte == b'\n').map(|index| index + 1);
        let character_start =
            || pending.iter().rposition(|byte| byte & 0xC0 != 0x80).filter(|index| *index > 0);
        let end =
            line_end.or_else(|| (pending.len() >= LONGEST).then(|| character_start().unwrap_or(LONGEST)));
        if let Some(end) = end {
            observer.say(EntryKind::Output, &String::from_utf8_lossy(&pending[..end]));
            pending.drain(..end);
        }
    }
    observer.say(EntryKind::Output, &String::from_utf8_lossy(&pending));
}
