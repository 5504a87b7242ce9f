//! `tripdeck ticket`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use tripdeck_engine::ticket::TicketKind;
use tripdeck_engine::{Choices, NewLane, NewTicket, Result, Workspace};

use crate::arguments::{Cast, Following, Given};
use crate::context::Context;
use crate::follow::Follower;
use crate::output::{json, line, quoted};
use crate::{Exit, standing};

#[derive(Subcommand)]
pub enum Ticket {
    /// Start a ticket, with a worktree and a branch in each lane
    #[command(override_usage = "tripdeck ticket start KEY DESCRIPTION --kind feature|bug [OPTIONS]\n       \
                                tripdeck ticket start --no-key DESCRIPTION --kind feature|bug [OPTIONS]")]
    Start {
        /// The ticket's key, as in PAY-12
        key: String,
        /// What it is about
        #[arg(required_unless_present = "no_key")]
        description: Option<String>,
        /// Work with no ticket, which is named after its description
        #[arg(long)]
        no_key: bool,
        /// A feature gets a plan and its review, and a bug a brief and its reproduction
        #[arg(long)]
        kind: Path,
        /// A repository of the workspace and its dev role; providers first [default: this one, backend-dev]
        #[arg(long = "lane", value_name = "REPO[:ROLE]")]
        lanes: Vec<String>,
        /// The branch or commit that each lane starts from, as it is here [default: the remote's base branch]
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        /// Wait for your approval of the plan before any code is written
        #[arg(long)]
        ask_plan: bool,
        #[command(flatten)]
        given: Given,
        #[command(flatten)]
        cast: Cast,
        #[command(flatten)]
        following: Following,
    },
    /// Have the reviewer review a pull request, in a detached worktree
    Review {
        /// The pull request's number
        #[arg(value_name = "N")]
        number: u32,
        /// The repository of the workspace that it is in [default: this one]
        #[arg(long, value_name = "REPO")]
        lane: Option<String>,
        #[command(flatten)]
        cast: Cast,
        #[command(flatten)]
        following: Following,
    },
    /// Print the workspace's paths as `export` lines, fit for `eval`
    Paths(Paths),
}

#[derive(ValueEnum, Clone, Copy)]
pub enum Path {
    Feature,
    Bug,
}

#[derive(Args)]
pub struct Paths {
    /// Make the scratchpad, the folder of worktrees and the memory
    #[arg(long)]
    ensure: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Look for the workspace from this folder upwards
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Make a folder a workspace [default: the one that the search would start from]
    #[arg(long, value_name = "DIR")]
    init: Option<Option<PathBuf>>,
}

pub fn run(context: &Context, command: Ticket) -> Result<Exit> {
    let ((repository, run), following) = match command {
        Ticket::Paths(options) => return paths(context, options),
        Ticket::Review { number, lane, cast, following } => (
            context.host.review_pull_request(&context.folder, lane.as_deref(), number, &cast.into())?,
            following,
        ),
        Ticket::Start { key, description, no_key, kind, lanes, base, ask_plan, given, cast, following } => {
            let lane = |lane: &String| {
                let (repo, role) = lane
                    .rsplit_once(':')
                    .map_or((lane.as_str(), None), |(repo, role)| (repo, Some(role.to_owned())));
                NewLane { repo: repo.to_owned(), role }
            };
            let (key, description) = match description {
                Some(description) if no_key => (None, format!("{key}\n\n{description}")),
                Some(description) => (Some(key), description),
                None => (None, key),
            };
            let kind = match kind {
                Path::Feature => TicketKind::Feature,
                Path::Bug => TicketKind::Bug,
            };
            let choices = Choices { ask_plan: ask_plan.then_some(true), ..cast.into() };
            let new = NewTicket {
                key,
                description,
                kind,
                lanes: lanes.iter().map(lane).collect(),
                base,
                material: given.material(context),
                choices,
            };
            context.repository().inspect(|repository| context.announce_first_run(repository)).ok();
            (context.host.start_ticket(&context.folder, &new)?, following)
        }
    };
    standing::started(&run);
    Follower::from_start().finish(&repository, &run.name, following)
}

fn paths(context: &Context, Paths { ensure, json: as_json, from, init }: Paths) -> Result<Exit> {
    let start = context.folder.join(context.host.expand(&from.unwrap_or_default()));
    if let Some(folder) = init {
        let folder = folder.map_or(start, |folder| context.folder.join(context.host.expand(&folder)));
        let (workspace, written) = Workspace::init(&context.host, &folder)?;
        written.iter().for_each(|path| line(format!("wrote {}", path.display())));
        line(format!("workspace {}", workspace.paths.workspace.display()));
        return Ok(Exit::Success);
    }
    let workspace = Workspace::around(&context.host, &start)?;
    if ensure {
        workspace.ensure()?;
    }
    let variables = workspace.paths.variables();
    if as_json {
        json(&indexmap::IndexMap::from(variables));
    } else {
        variables.iter().for_each(|(name, path)| line(format!("export {name}={}", quoted(path))));
    }
    Ok(Exit::Success)
}
