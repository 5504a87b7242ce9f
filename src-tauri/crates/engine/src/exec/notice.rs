//! Tells the user that they are needed. A process of its own does that, so that no notifier holds anything up.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tripdeck_agents::{Ending, Tail, run_program};
use tripdeck_protocol::text::{excerpt, last_lines};

use super::sandbox::Program;
use crate::config::UserConfig;
use crate::run::{Needs, Status};
use crate::sys::files::{self, Durability};
use crate::sys::{Code, Host, Problem, Result, platform, threads};

/// The first argument of a program that is started to deliver one. The notice is its input.
pub const ARGUMENT: &str = "--internal-notifier";

const PATIENCE: Duration = Duration::from_secs(30);
/// In characters. So a notice fits into a pipe that nobody reads yet.
const LONGEST_REASON: usize = 2000;

/// What `notify.command` gets. Fields are added, never changed.
#[derive(Debug, Serialize, Deserialize)]
pub struct Notice {
    version: u32,
    /// `run` or `backlog`.
    event: String,
    repository: String,
    run: Option<String>,
    status: Status,
    needs: Option<Needs>,
    /// One sentence, in which no agent has a word.
    text: String,
    /// This may quote an agent.
    reason: Option<String>,
}

impl Notice {
    pub fn of_run(
        root: &Path,
        run: &str,
        status: Status,
        needs: Option<Needs>,
        reason: Option<&str>,
    ) -> Self {
        let what = match (status, needs) {
            (Status::Done, _) => "is done",
            (Status::Blocked, _) => "is blocked",
            (_, Some(Needs::Merge)) => "cannot merge without you",
            (_, Some(Needs::Plan)) => "waits for you to approve its plan",
            (_, Some(Needs::Vote)) => "waits for your vote",
            (_, Some(Needs::Answers)) => "has questions for you",
            (_, Some(Needs::Evidence)) => "changed its tests or checks, and needs your approval",
            _ => "waits for you",
        };
        let notice = Self::of_backlog(root, status, &format!("{run} {what}."), reason);
        Self { event: "run".to_owned(), run: Some(run.to_owned()), needs, ..notice }
    }

    pub fn of_backlog(root: &Path, status: Status, sentence: &str, reason: Option<&str>) -> Self {
        Self {
            version: 1,
            event: "backlog".to_owned(),
            repository: root.display().to_string(),
            run: None,
            status,
            needs: None,
            text: format!("{}: {sentence}", files::name_of(root)),
            reason: reason.map(|reason| reason.chars().take(LONGEST_REASON).collect()),
        }
    }

    /// Returns at once, and never fails.
    pub fn send(&self, host: &Host) {
        // A rehearsal needs nobody.
        if host.is_rehearsal(Path::new(&self.repository)) {
            return;
        }
        let mut command = Command::new(&host.program);
        command
            .arg(ARGUMENT)
            .current_dir(&host.home)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        match command.spawn() {
            Ok(mut child) => {
                let _ = child.stdin.take().map(|mut input| write!(input, "{}", serde_json::json!(self)));
                std::thread::spawn(move || child.wait());
            }
            Err(error) => tracing::warn!("No notice could be sent: {error}"),
        }
    }

    fn show(&self) {
        let body = excerpt(self.reason.as_deref().unwrap_or_default(), 200);
        // Linux's notification services read markup in a body.
        let body =
            if cfg!(target_os = "linux") { body.replace('&', "&amp;").replace('<', "&lt;") } else { body };
        // A machine without a desktop has nobody to show it to.
        let _ = notify_rust::Notification::new().appname("Tripdeck").summary(&self.text).body(&body).show();
    }
}

fn failure_path(host: &Host) -> PathBuf {
    host.data_dir().join("notifier-failure.txt")
}

/// How `notify.command` has failed, if it did the last time.
pub fn last_failure(host: &Host) -> Option<String> {
    UserConfig::load(host).ok()?.notify.command?;
    files::read_text(&failure_path(host)).ok()?
}

/// The other end of [`Notice::send`].
pub fn deliver(host: &Host) -> Result<()> {
    platform::leave_terminal();
    let began = Instant::now();
    let notice: Notice = serde_json::from_reader(std::io::stdin().lock())
        .map_err(|error| Problem::new(Code::BadRequest, format!("The notice was cut short: {error}.")))?;
    let settings = UserConfig::load(host)?.notify;
    let event = format!("{}\n", serde_json::json!(notice));

    let showing = settings.desktop.then(|| std::thread::spawn(move || notice.show()));
    let outcome = settings.command.map_or(Ok(()), |line| run_command(host, &line, &event));
    while showing.as_ref().is_some_and(|thread| !thread.is_finished()) && began.elapsed() < PATIENCE {
        std::thread::sleep(threads::POLL / 10);
    }
    outcome
}

fn run_command(host: &Host, line: &str, event: &str) -> Result<()> {
    let command = platform::SHELL.into_iter().chain([line]).map(Into::into).collect();
    let mut program = Program::new(host, command, &host.home, false)?;
    program.timeout = PATIENCE;
    let output = Tail::default();
    let how = match threads::block_on(run_program(&program.launch(), event, &output))? {
        Ending::Finished => return files::remove(&failure_path(host)),
        Ending::Failed(how) | Ending::Unavailable(how) => how,
        _ => format!("did not end within {} seconds", PATIENCE.as_secs()),
    };
    let text = format!("Your notifier {how}. {}", last_lines(output.into_text().trim(), 3));
    files::write(&failure_path(host), text.trim().as_bytes(), Durability::Cached)
}
