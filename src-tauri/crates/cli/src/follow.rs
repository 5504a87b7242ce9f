//! Follows a run: a live line per role in a terminal, and plain lines in a pipe.
//!
//! The run is another process, so Ctrl-C ends only this.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use console::style;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tripdeck_engine::text::excerpt;
use tripdeck_engine::{Attempt, AttemptState, Kind, LOOP_ROLES, Progress, Repository, Result, Status, trip};

use crate::arguments::Following;
use crate::output::{line, role, safe};
use crate::{Exit, standing};

/// Catches what the watcher misses, and keeps the clocks moving.
const TICK: Duration = Duration::from_millis(250);
/// How many times as long as a reading took it rests before the next.
const REST: u32 = 20;
/// How many ticks a runner gets to come back for a request that reached it as it left.
const PATIENCE: u32 = 4;

/// What has been printed already.
#[derive(Default)]
pub struct Follower {
    events: usize,
    begun: HashSet<(String, u32)>,
    set_back: HashSet<(String, u32)>,
    saved: HashSet<String>,
    /// What the run was last said to wait for.
    reason: Option<String>,
}

impl Follower {
    pub fn from_start() -> Self {
        Self::default()
    }

    pub fn from_now(progress: &Progress) -> Self {
        let mut follower = Self::default();
        follower.news(progress, false);
        follower
    }

    /// Follows the run unless told not to, and exits by its last status.
    pub fn finish(mut self, repository: &Repository, name: &str, following: Following) -> Result<Exit> {
        if following.detach {
            line(format!("It runs on its own. Follow it with `tripdeck follow {name}`."));
            return Ok(Exit::Success);
        }
        let subject = repository.subject(name)?;
        let (cue, cues) = mpsc::channel();
        let _watch = repository.watch(move || cue.send(()).unwrap_or_default());
        let board = std::io::stdout().is_terminal().then(Board::new);
        let mut patience = PATIENCE;
        let summary = loop {
            let began = Instant::now();
            let progress = subject.progress()?;
            for text in self.news(&progress, board.is_none()) {
                match &board {
                    Some(board) => board.row.suspend(|| line(text)),
                    None => line(text),
                }
            }
            board.iter().for_each(|board| board.show(&progress));
            if progress.summary.status == Status::Running {
                patience = PATIENCE;
                // A long run takes longer to read, and should not be slowed by being watched.
                std::thread::sleep((began.elapsed() * REST).min(TICK));
                let _ = cues.recv_timeout(TICK);
                cues.try_iter().for_each(drop);
            } else if progress.has_requests && patience > 0 {
                patience -= 1;
                std::thread::sleep(TICK);
            } else {
                break progress.summary;
            }
        };
        drop(board);
        standing::outcome(&summary);
        Ok(Exit::from(&summary))
    }

    /// The lines that are new since the last call.
    fn news(&mut self, progress: &Progress, with_starts: bool) -> Vec<String> {
        let mut lines = Vec::new();
        let entry = |time: &str, who: &str, text: String| {
            format!("{} {} {text}", style(clock(time)).dim(), role(who))
        };
        for event in progress.events.iter().skip(self.events) {
            lines.push((
                event.timestamp.clone(),
                entry(&event.timestamp, &event.agent, safe(&excerpt(&event.impact, 300))),
            ));
        }
        self.events = self.events.max(progress.events.len());
        for attempt in &progress.attempts {
            let key = (attempt.turn.clone(), attempt.number);
            if self.begun.insert(key.clone()) && with_starts && attempt.state == AttemptState::Running {
                let text = format!("Begins: {}", attempt.title);
                lines.push((attempt.started_at.clone(), entry(&attempt.started_at, &attempt.role, text)));
            }
            let is_new = |patch: &&String| {
                attempt.state == AttemptState::Cancelled && self.saved.insert((*patch).clone())
            };
            for patch in attempt.saved.iter().filter(is_new) {
                let text = format!("What the unfinished turn left in the worktree is saved as {patch}");
                lines.push((attempt.started_at.clone(), entry(&attempt.started_at, "lead", text)));
            }
            let setback = match attempt.state {
                AttemptState::Rejected => "Sent back:",
                AttemptState::Failed if attempt.agent.is_some() => "Failed:",
                _ => continue,
            };
            if self.set_back.insert(key) {
                let time = attempt.ended_at.clone().unwrap_or_default();
                let text = format!(
                    "{} {}",
                    style(setback).yellow(),
                    safe(&excerpt(&attempt.feedback.join(" "), 300))
                );
                lines.push((time.clone(), entry(&time, &attempt.role, text)));
            }
        }
        lines.sort_by_key(|(time, _)| time.parse::<jiff::Timestamp>().ok().map(jiff::Timestamp::as_second));
        let reason = progress.summary.reason.clone().filter(|_| progress.summary.status == Status::Running);
        let is_new = std::mem::replace(&mut self.reason, reason.clone()) != reason;
        lines
            .into_iter()
            .map(|(_, text)| text)
            .chain(reason.filter(|_| is_new).map(|reason| safe(&reason)))
            .collect()
    }
}

fn clock(time: &str) -> String {
    let local =
        time.parse::<jiff::Timestamp>().map(|time| time.to_zoned_datetime(jiff::tz::TimeZone::system()));
    local.map_or_else(|_| "--:--:--".to_owned(), |time| time.strftime("%H:%M:%S").to_string())
}

/// The lines at the foot of a terminal: one per role, and one for the run.
struct Board {
    row: ProgressBar,
}

impl Board {
    fn new() -> Self {
        let look = ProgressStyle::with_template("{msg}").unwrap_or_else(|_| ProgressStyle::default_spinner());
        Self { row: ProgressBar::with_draw_target(None, ProgressDrawTarget::stdout()).with_style(look) }
    }

    fn show(&self, progress: &Progress) {
        let running: Vec<&Attempt> =
            progress.attempts.iter().filter(|attempt| attempt.state == AttemptState::Running).collect();
        let busy = |attempt: &Attempt| {
            let who = if attempt.agent.is_some() { &attempt.role } else { "tripdeck" };
            format!("{} {} {}", style("●").cyan(), role(who), working(attempt))
        };
        // A ticket has too many roles to list those that wait.
        let team: &[&str] = match progress.summary.kind {
            Kind::Trip => &trip::ROLES,
            Kind::Loop => &LOOP_ROLES,
            Kind::Ticket => &[],
        };
        let is = |attempt: &Attempt, who: &str| attempt.role == who && attempt.agent.is_some();
        let row = |who: &&str| match running.iter().find(|attempt| is(attempt, who)) {
            Some(attempt) => busy(attempt),
            None => format!("{} {} {}", style("○").dim(), role(who), style("waits at the gate").dim()),
        };
        let others = running
            .iter()
            .filter(|attempt| !team.iter().any(|who| is(attempt, who)))
            .map(|attempt| busy(attempt));
        let footer =
            style(format!("{} · Ctrl-C stops following, not the run", standing::position(&progress.summary)))
                .dim();
        let width = usize::from(console::Term::stdout().size().1);
        let texts = [" ".to_owned()]
            .into_iter()
            .chain(team.iter().map(row))
            .chain(others)
            .chain([footer.to_string()]);
        self.row.set_message(
            texts
                .map(|text| console::truncate_str(&text, width, "…").into_owned())
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.row.finish_and_clear();
    }
}

fn working(attempt: &Attempt) -> String {
    let now = jiff::Timestamp::now();
    let seconds = now.as_second() - attempt.started_at.parse().unwrap_or(now).as_second();
    let activity = style(safe(attempt.activity.as_deref().unwrap_or_default())).dim();
    format!("{} ({}:{:02})  {activity}", attempt.title, seconds / 60, seconds % 60)
}
