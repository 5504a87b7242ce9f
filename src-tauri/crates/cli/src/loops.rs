//! `tripdeck loop`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use tripdeck_engine::{NewLoop, Pace, Repository, Result};

use crate::arguments::{Cast, Following, Given};
use crate::context::Context;
use crate::follow::Follower;
use crate::output::{line, safe};
use crate::{Exit, standing};

#[derive(Subcommand)]
pub enum Loop {
    /// Write a new mailbox for a goal; nothing runs yet
    Init {
        /// What to achieve; its first sentence is the mission
        goal: String,
        #[command(flatten)]
        place: Place,
        /// The cap on iterations [default: 10]
        #[arg(long, value_name = "N")]
        max_iterations: Option<u32>,
        /// The branch, tag or commit that its worktree starts from [default: HEAD]
        #[arg(long, value_name = "REF", requires = "worktree")]
        base: Option<String>,
        /// Move a mailbox that is there already to loop-archive-DATE
        #[arg(long)]
        archive: bool,
        #[command(flatten)]
        given: Given,
        #[command(flatten)]
        cast: Cast,
    },
    /// Iterate until the verdict is SHIP, or a stop condition holds
    Run {
        #[command(flatten)]
        place: Place,
        /// Run exactly one iteration
        #[arg(long)]
        once: bool,
        #[command(flatten)]
        following: Following,
    },
}

#[derive(Args)]
pub struct Place {
    /// The mailbox, whose folder's name is the run's [default: loop]
    #[arg(long, value_name = "D")]
    dir: Option<PathBuf>,
    /// Work in a worktree of its own, on the branch loop/NAME, and not in this checkout
    #[arg(long)]
    worktree: bool,
}

impl Place {
    /// The mailbox, and the checkout that holds it. The default is here if it exists, and else at the checkout's top.
    fn find(&self, context: &Context) -> Result<(Repository, PathBuf)> {
        let here =
            Some(PathBuf::from("loop")).filter(|dir| context.folder.join(dir).join("STATE.md").exists());
        let Some(dir) = self.dir.clone().or(here) else { return Ok((context.repository()?, "loop".into())) };
        let dir = std::path::absolute(context.folder.join(&dir)).unwrap_or(dir);
        let above = dir.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(&context.folder);
        Ok((Repository::open(&context.host, above)?, dir))
    }
}

pub fn run(context: &Context, command: Loop) -> Result<Exit> {
    match command {
        Loop::Init { goal, place, max_iterations, base, archive, given, cast } => {
            let (repository, dir) = place.find(context)?;
            let new = NewLoop {
                dir: dir.display().to_string(),
                goal,
                max_iterations,
                worktree: place.worktree,
                base,
                archive,
                material: given.material(context),
                choices: cast.into(),
            };
            let run = repository.init_loop(&new)?;
            let dir =
                place.dir.map(|dir| format!(" --dir {}", crate::output::quoted(&dir))).unwrap_or_default();
            line(format!("Wrote the mailbox {}", safe(&run.path)));
            line(format!(
                "Add a definition of done to its GOAL.md if you like, then run `tripdeck loop run{dir}`."
            ));
            Ok(Exit::Success)
        }
        Loop::Run { place, once, following } => {
            let (repository, dir) = place.find(context)?;
            let name = dir
                .components()
                .next_back()
                .map(|part| part.as_os_str().to_string_lossy().into_owned())
                .unwrap_or_default();
            let before = repository
                .subject(&name)
                .or_else(|_| tripdeck_engine::Subject::folder(&dir))
                .and_then(|subject| subject.progress());
            if place.worktree {
                repository.move_loop_to_worktree(&dir)?;
            }
            if before.as_ref().is_ok_and(|before| before.attempts.is_empty()) {
                context.announce_first_run(&repository);
            }
            match repository.run_loop(&dir, if once { Pace::Once } else { Pace::Chain })? {
                None => before
                    .map_or_else(|_| Follower::from_start(), |before| Follower::from_now(&before))
                    .finish(&repository, &name, following),
                Some(run) => {
                    standing::outcome(&run);
                    Ok(Exit::from(&run))
                }
            }
        }
    }
}
