//! Runs the `gh` program, and explains its failures.

use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::sys::{Code, Problem, Result, cancel, threads};

/// The first with `gh pr checks --json`.
const OLDEST: (u32, u32) = (2, 50);
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// The exit code that `gh help exit-codes` gives for it.
const LOGGED_OUT: i32 = 4;
/// With any of these, `gh` prints colours, tables or traces where a program expects JSON or one error.
const DISPLAY_VARIABLES: [&str; 4] = ["CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG"];

pub fn is_installed() -> bool {
    which::which("gh").is_ok()
}

/// Whether its settings have an account on this host. Nothing is sent.
pub(super) fn knows(folder: &Path, host: &str) -> bool {
    text(folder, &["config", "get", "user", "--host", host], "").is_ok_and(|user| !user.trim().is_empty())
}

/// Runs a program to its end. `None` means that it ran out of time, and was killed.
pub(super) fn run_within(
    mut command: Command,
    input: &str,
    limit: Duration,
) -> std::io::Result<Option<Output>> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let run = async move {
        let mut child = command.spawn()?;
        let pipe = child.stdin.take();
        let write = async move {
            if let Some(mut pipe) = pipe {
                // If it leaves without reading, its exit code says why.
                let _ = pipe.write_all(input.as_bytes()).await;
            }
        };
        let finished = async { tokio::join!(write, child.wait_with_output()).1 };
        tokio::select! {
            output = tokio::time::timeout(limit, finished) => output.ok().transpose(),
            () = cancel::token().cancelled() => Err(std::io::ErrorKind::Interrupted.into()),
        }
    };
    threads::block_on(run).map_err(std::io::Error::other)?
}

/// As in `gh pr view`.
fn name_of(arguments: &[&str]) -> String {
    format!("gh {}", arguments[..arguments.len().min(2)].join(" "))
}

fn output(folder: &Path, arguments: &[&str], input: &str) -> Result<Output> {
    let mut command = Command::new("gh");
    command.args(arguments).current_dir(folder);
    command.envs([("GH_PROMPT_DISABLED", "1"), ("GH_NO_UPDATE_NOTIFIER", "1"), ("NO_COLOR", "1")]);
    for variable in DISPLAY_VARIABLES.into_iter().chain(tripdeck_git::REPOSITORY_VARIABLES) {
        command.env_remove(variable);
    }
    match run_within(command, input, TIME_LIMIT) {
        Ok(Some(output)) => Ok(output),
        Ok(None) => Err(Problem::new(
            Code::System,
            format!("`{}` did not answer within {} seconds.", name_of(arguments), TIME_LIMIT.as_secs()),
        )
        .hint("Try again when the host can be reached. `gh auth status` says whether it can.")),
        Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {
            Err(Problem::new(Code::Cancelled, format!("`{}` was stopped.", name_of(arguments))))
        }
        Err(error) => {
            Err(Problem::new(Code::Refused, format!("GitHub's `gh` could not be started: {error}."))
                .hint("Install it from https://cli.github.com, and log in with `gh auth login`."))
        }
    }
}

/// The installed version, or why it will not do.
pub fn version() -> Result<String> {
    let output = output(&std::env::temp_dir(), &["--version"], "")?;
    supported_version(&String::from_utf8_lossy(&output.stdout))
}

fn supported_version(printed: &str) -> Result<String> {
    let upgrade = format!("Install gh {}.{} or later from https://cli.github.com.", OLDEST.0, OLDEST.1);
    let version = printed.strip_prefix("gh version ").and_then(|rest| rest.split_whitespace().next());
    let version = version.unwrap_or_default();
    let mut numbers = version.split('.').map(str::parse::<u32>);
    let (Some(Ok(major)), Some(Ok(minor))) = (numbers.next(), numbers.next()) else {
        return Err(Problem::new(Code::System, "`gh --version` names no version.").hint(upgrade));
    };
    if (major, minor) < OLDEST {
        return Err(Problem::new(Code::Refused, format!("gh {version} is too old.")).hint(upgrade));
    }
    Ok(version.to_owned())
}

/// Its code is `Refused` if trying again is pointless.
fn failure(arguments: &[&str], output: &Output) -> Problem {
    let said =
        String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    let failed = format!("`{}` failed", name_of(arguments));

    // The rest of such a message is a page of usage.
    let first_line = said.lines().next().unwrap_or_default();
    if first_line.to_lowercase().starts_with("unknown ")
        && let Err(old) = version()
        && old.code == Code::Refused
    {
        return Problem { message: format!("{failed}: {first_line}. {}", old.message), ..old };
    }
    let hint = if output.status.code() == Some(LOGGED_OUT) || said.contains("HTTP 401") {
        "Log in with `gh auth login`."
    } else {
        "`gh auth status` says whether you are logged in, and whether the host can be reached."
    };
    Problem::new(Code::System, format!("{failed}: {}", said.trim())).hint(hint)
}

pub(super) fn text(folder: &Path, arguments: &[&str], input: &str) -> Result<String> {
    let output = output(folder, arguments, input)?;
    if !output.status.success() {
        return Err(failure(arguments, &output));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// `pr checks` may exit with 1 or 8 for checks that fail or are pending, so only the output tells.
pub(super) fn json<T: DeserializeOwned>(folder: &Path, arguments: &[&str]) -> Result<T> {
    let output = output(folder, arguments, "")?;
    serde_json::from_slice(&output.stdout).map_err(|_| failure(arguments, &output))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_compared_by_its_numbers() {
        assert_eq!(supported_version("gh version 2.102.0\nhttps://…").unwrap(), "2.102.0");
        assert_eq!(supported_version("gh version 2.50.0 (2024-05-29)").unwrap(), "2.50.0");
        assert_eq!(supported_version("gh version 3.0.0-pre.1").unwrap(), "3.0.0-pre.1");
        let old = supported_version("gh version 2.9.0 (2022-04-27)").unwrap_err();
        assert_eq!(old.message, "gh 2.9.0 is too old.");
        assert!(supported_version("gh version DEV").unwrap_err().message.contains("no version"));
    }

    #[cfg(unix)]
    #[test]
    fn a_program_that_neither_reads_nor_ends_runs_out_of_time() {
        let input = "x".repeat(1 << 20);
        let mut sleeper = Command::new("sleep");
        sleeper.arg("600");
        assert!(run_within(sleeper, &input, Duration::from_millis(50)).unwrap().is_none());

        let echoed = run_within(Command::new("cat"), &input, Duration::from_secs(600)).unwrap().unwrap();
        assert_eq!(echoed.stdout.len(), input.len());
    }
}
