//! The commands with which a person steps in: trying the product, editing it, and taking work back.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use clap::Subcommand;
use tripdeck_engine::{Code, EntryKind, Problem, Repository, Result, Status};

use crate::Exit;
use crate::arguments::Following;
use crate::context::Context;
use crate::output::{heading, line, quoted, safe, table};

const POLL: Duration = Duration::from_millis(100);

#[derive(Subcommand)]
pub enum HandsOn {
    /// Start a run's product with [worktree] run, on the run's ports, until Ctrl-C
    Try {
        run: String,
        /// End it, wherever it was started
        #[arg(long)]
        stop: bool,
    },
    /// Print the variables that a run's programs get as `export` lines, fit for `eval`
    Env { run: String },
    /// Pause a run and have its worktree for your own edits
    Takeover {
        run: String,
        /// End the turns in flight, and do not wait for them
        #[arg(long)]
        now: bool,
    },
    /// Commit your edits as yours, and have them checked, reviewed and tested
    Handback {
        run: String,
        #[command(flatten)]
        following: Following,
    },
    /// Cancel a turn in flight, and repeat it with a note
    Redo {
        run: String,
        /// What it should do differently
        note: String,
        /// A turn's id or role, where several are in flight
        #[arg(long)]
        turn: Option<String>,
        #[command(flatten)]
        following: Following,
    },
    /// Set the code back to an earlier step; the later work is saved, and the plan stays
    Rewind {
        run: String,
        /// A turn, a commit or `start` [default: list them]
        step: Option<String>,
        /// Have the coding role go on from there, with these words
        #[arg(long, requires = "step")]
        note: Option<String>,
        #[command(flatten)]
        following: Following,
    },
}

pub fn run(context: &Context, command: HandsOn) -> Result<Exit> {
    match command {
        HandsOn::Try { run, stop: false } => try_out(&context.holder(&run)?, &run)?,
        HandsOn::Try { run, stop: true } => context.holder(&run)?.end_tryout(&run)?,
        HandsOn::Env { run } => {
            for (name, value) in context.holder(&run)?.environment(&run)? {
                line(format!("export {name}={}", quoted(Path::new(&value))));
            }
        }
        HandsOn::Takeover { run, now } => take_over(&context.holder(&run)?, &run, now)?,
        HandsOn::Handback { run, following } => {
            return context.act(&run, following, |repository| repository.hand_back(&run));
        }
        HandsOn::Redo { run, note, turn, following } => {
            return context.act(&run, following, |repository| {
                let title = repository.repeat_turn(&run, turn.as_deref(), &note)?;
                line(format!("\"{}\" is cancelled, and starts again with your note.", safe(&title)));
                Ok(())
            });
        }
        HandsOn::Rewind { run, step: Some(step), note, following } => {
            return context.act(&run, following, |repository| {
                line(format!(
                    "The later work is saved as {}.",
                    repository.rewind(&run, &step, note.as_deref())?
                ));
                Ok(())
            });
        }
        HandsOn::Rewind { run, step: None, .. } => {
            let steps = context.holder(&run)?.code_steps(&run)?.into_iter();
            let rows =
                steps.map(|step| vec![safe(&step.turn), format!("{:.10}", step.commit), safe(&step.subject)]);
            table(&[heading(&["STEP", "COMMIT", "SUBJECT"])].into_iter().chain(rows).collect::<Vec<_>>());
        }
    }
    Ok(Exit::Success)
}

fn try_out(repository: &Repository, name: &str) -> Result<()> {
    repository.try_out(name)?;
    repository
        .tryout(name)?
        .inspect(|tryout| line(format!("Trying {name} at {}. Ctrl-C stops it.", tryout.url)));
    let mut cursor = 0;
    loop {
        // Asked first, so that what it printed last is not missed.
        let ended = repository.tryout(name)?.filter(|tryout| !tryout.running);
        let page = repository.tryout_log(name, cursor)?;
        for entry in &page.entries {
            let text = if entry.kind == EntryKind::Tool {
                format!("$ {}\n", entry.text)
            } else {
                entry.text.clone()
            };
            drop(write!(std::io::stdout(), "{}", safe(&text)));
        }
        cursor = page.cursor;
        match ended {
            _ if page.more => {}
            None => std::thread::sleep(POLL),
            Some(tryout) => {
                return tryout.failure.map_or(Ok(()), |how| {
                    Err(Problem::new(Code::Refused, how)
                        .hint("Its command is `run` under [worktree] in tripdeck.toml."))
                });
            }
        }
    }
}

fn take_over(repository: &Repository, name: &str, now: bool) -> Result<()> {
    repository.take_over(name)?;
    let is_running = || repository.summary(name).map(|run| run.status == Status::Running);
    match (is_running()?, now) {
        (true, true) => repository.stop(name)?,
        (true, false) => line("The turns in flight finish first. With --now they would be ended."),
        (false, _) => {}
    }
    while is_running()? {
        std::thread::sleep(POLL);
    }
    let run = repository.summary(name)?;
    let lanes = run.ticket.iter().flat_map(|ticket| &ticket.lanes).map(|lane| &lane.worktree);
    let worktrees: indexmap::IndexSet<&String> = [&run.worktree].into_iter().chain(lanes).flatten().collect();
    line(format!("The worktree of {name} is yours:"));
    worktrees.iter().for_each(|folder| line(format!("  cd {}", quoted(Path::new(folder)))));
    line(format!("When you are done: tripdeck handback {name}"));
    Ok(())
}
