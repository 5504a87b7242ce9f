//! Taking work back: a turn in flight with `redo`, and finished steps with `rewind`.

use clap::Subcommand;
use tripdeck_engine::{Result, calls};

use crate::Exit;
use crate::arguments::Following;
use crate::context::{Context, Run};
use crate::follow::Follower;
use crate::render::output::{heading, line, safe, table};

#[derive(Subcommand)]
pub enum Rewind {
    /// Cancel a running turn, and repeat it with a note
    Redo {
        run: String,
        /// What it should do differently
        note: String,
        /// A turn's id or role, if several are running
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
        /// Have the coding role continue from there, with this instruction
        #[arg(long, requires = "step")]
        note: Option<String>,
        #[command(flatten)]
        following: Following,
    },
}

pub fn run(context: &Context, command: Rewind) -> Result<Exit> {
    match command {
        Rewind::Redo { run, note, turn, following } => {
            let run = context.find(&run)?;
            let follower = Follower::from_now(&context.progress(&run)?);
            let title = context.call(calls::Redo { folder: run.folder(), run: run.name(), turn, note })?;
            line(format!("\"{}\" is cancelled, and starts again with your note.", safe(&title)));
            follower.finish(context, &run, following)
        }
        Rewind::Rewind { run, step: Some(step), note, following } => {
            let run = context.find(&run)?;
            let follower = Follower::from_now(&context.progress(&run)?);
            let saved_ref =
                context.call(calls::Rewind { folder: run.folder(), run: run.name(), step, note })?;
            line(format!("The later work is saved as {saved_ref}."));
            follower.finish(context, &run, following)
        }
        Rewind::Rewind { run, step: None, .. } => list_steps(context, &context.find(&run)?),
    }
}

fn list_steps(context: &Context, run: &Run) -> Result<Exit> {
    let mut rows = vec![heading(&["STEP", "COMMIT", "SUBJECT"])];
    for step in context.call(calls::GetCodeSteps { folder: run.folder(), run: run.name() })? {
        rows.push(vec![safe(&step.turn), format!("{:.10}", step.commit), safe(&step.subject)]);
    }
    table(&rows);
    Ok(Exit::Success)
}
