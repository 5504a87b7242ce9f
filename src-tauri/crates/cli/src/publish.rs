//! The commands that bring a run and its base together: update, merge, pull request and its comments.

use clap::{Args, Subcommand};
use console::style;
use tripdeck_engine::text::{excerpt, listed};
use tripdeck_engine::{JSON_VERSION, MergeOptions, PullRequestOptions, Remark, Repository, Result, Updated};

use crate::arguments::{Following, Format, Target};
use crate::context::Context;
use crate::follow::Follower;
use crate::output::{json, line, problem, safe};
use crate::{Exit, standing};

#[derive(Subcommand)]
pub enum Publish {
    /// Fetch a run's base and merge it in; conflicts go to the coding role, and the checks run again
    Update {
        #[arg(required_unless_present = "all")]
        run: Option<String>,
        /// Every run of this repository that is not merged or removed
        #[arg(long, conflicts_with = "run")]
        all: bool,
        /// Take the base as it is here
        #[arg(long)]
        no_fetch: bool,
        #[command(flatten)]
        following: Following,
    },
    /// Merge a run's reviewed change, by default as one commit of code; if its base has moved, the merged tree is checked first
    Merge {
        run: String,
        /// Make one commit, even where the documents go with it
        #[arg(long)]
        squash: bool,
        /// Merge your own later edits with no new review; the checks still run, and this is logged
        #[arg(long)]
        without_review: bool,
        #[command(flatten)]
        shape: Shape,
        #[command(flatten)]
        target: Target,
    },
    /// Push a run and open its pull request, through gh
    Pr {
        run: String,
        /// The branch to push to [default: as [publish] says, or the run's own]
        #[arg(long, value_name = "NAME")]
        branch: Option<String>,
        #[command(flatten)]
        shape: Shape,
        #[command(flatten)]
        target: Target,
    },
    /// Read a pull request's unresolved threads and failed CI, and whether it is merged
    Comments {
        /// [default: every run that has an open pull request]
        run: Option<String>,
        /// Make a follow-up of these, or with no id of all, and push it to the same pull request
        #[arg(long, value_name = "ID", num_args = 0.., requires = "run")]
        fix: Option<Vec<String>>,
        /// Set these aside, or with no id all
        #[arg(long, value_name = "ID", num_args = 0.., requires = "run", conflicts_with = "fix")]
        ignore: Option<Vec<String>>,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        following: Following,
    },
}

#[derive(Args)]
pub struct Shape {
    /// Land one commit of code, even where the base tracks runs' documents or [publish] says otherwise
    #[arg(long)]
    code_only: bool,
    /// Land all the run's commits and its documents
    #[arg(long, conflicts_with = "code_only")]
    keep_history: bool,
    /// The same as --keep-history
    #[arg(long, conflicts_with = "code_only")]
    with_history: bool,
    /// The message; its first line is a pull request's title
    #[arg(long, short, value_name = "TEXT")]
    message: Option<String>,
    /// Edit the message first, in git's editor
    #[arg(long, short)]
    edit: bool,
}

impl Shape {
    fn code_only(&self) -> Option<bool> {
        (self.code_only || self.keep_history || self.with_history).then_some(self.code_only)
    }

    fn read(self, repository: &Repository, draft: String) -> Result<(Option<bool>, Option<String>)> {
        Ok((
            self.code_only(),
            if self.edit {
                Some(repository.edit_message(&self.message.unwrap_or(draft))?)
            } else {
                self.message
            },
        ))
    }
}

pub fn run(context: &Context, command: Publish) -> Result<Exit> {
    match command {
        Publish::Update { run, no_fetch, following, .. } => {
            update(context, run.as_deref(), !no_fetch, following)
        }
        Publish::Merge { run, squash, without_review, shape, target } => {
            let repository = context.holder(&run)?;
            let proposal = repository.proposal(&run)?;
            let draft = proposal.messages.of(squash, shape.code_only().unwrap_or(proposal.code_only));
            let (code_only, message) = shape.read(&repository, draft.to_owned())?;
            let options = MergeOptions { squash, into: target.into, code_only, message, without_review };
            let merged = repository.merge(&run, &options, |news| line(safe(news)))?;
            line(format!("Merged {run} into {} as {:.10}.", merged.into, merged.commit.unwrap_or_default()));
            line(format!(
                "`tripdeck remove {run}` removes its worktree, and `tripdeck discard {run}` forgets it."
            ));
            Ok(Exit::Success)
        }
        Publish::Pr { run, branch, shape, target } => {
            let repository = context.holder(&run)?;
            let proposal = repository.proposal(&run)?;
            let (code_only, message) =
                shape.read(&repository, format!("{}\n\n{}", proposal.title, proposal.body))?;
            line(repository.open_pull_request(
                &run,
                &PullRequestOptions { into: target.into, code_only, branch, message },
            )?);
            Ok(Exit::Success)
        }
        Publish::Comments { run: Some(run), fix: Some(ids), following, .. } => {
            context.act(&run, following, |repository| {
                repository.act_on_remarks(&run, &picked(repository, &run, ids)?)
            })
        }
        Publish::Comments { run: Some(run), ignore: Some(ids), .. } => {
            let repository = context.holder(&run)?;
            repository.set_remarks_aside(&run, &picked(&repository, &run, ids)?)?;
            standing::outcome(&repository.summary(&run)?);
            Ok(Exit::Success)
        }
        Publish::Comments { run, format, .. } => comments(context, run, format),
    }
}

fn update(context: &Context, name: Option<&str>, fetch: bool, following: Following) -> Result<Exit> {
    let repository = name.map_or_else(|| context.repository(), |name| context.holder(name))?;
    let follower =
        |name: &str| Ok((name.to_owned(), Follower::from_now(&repository.subject(name)?.progress()?)));
    let own = || {
        repository.runs().map(|runs| {
            runs.into_iter().filter(|run| run.own && run.merged.is_none()).map(|run| run.name).collect()
        })
    };
    let names: Vec<String> = name.map_or_else(own, |name| Ok(vec![name.to_owned()]))?;
    let mut followers =
        names.iter().map(|name| follower(name)).collect::<Result<indexmap::IndexMap<_, _>>>()?;
    let all = name.map_or_else(
        || repository.update_all(fetch),
        |name| repository.update(name, fetch).map(|one| vec![one]),
    )?;
    if all.is_empty() {
        line("There is no run to update.");
    }
    for Updated { run, bases, problem, .. } in &all {
        line(safe(&match (problem, bases.is_empty()) {
            (Some(cause), _) => format!("{run} is not updated: {cause}"),
            (None, true) => format!("{run} is up to date."),
            (None, false) => format!("{run} takes in {}.", listed(bases)),
        }));
    }
    let mut worst =
        if all.iter().any(|updated| updated.problem.is_some()) { Exit::Error } else { Exit::Success };
    for updated in all.iter().filter(|updated| updated.running && !updated.bases.is_empty()) {
        let exit = followers.swap_remove(&updated.run).unwrap_or_default().finish(
            &repository,
            &updated.run,
            following,
        )?;
        worst = if exit as u8 > worst as u8 { exit } else { worst };
    }
    Ok(worst)
}

/// With no ids, all that wait on the pull request now.
fn picked(repository: &Repository, name: &str, ids: Vec<String>) -> Result<Vec<String>> {
    let waiting = repository.read_pull_request(name)?.into_iter().filter(|remark| !remark.handled);
    Ok(if ids.is_empty() { waiting.map(|remark| remark.id).collect() } else { ids })
}

fn comments(context: &Context, name: Option<String>, format: Format) -> Result<Exit> {
    let open = || {
        context.runs().map(|runs| {
            runs.into_iter()
                .filter(|run| run.pull_request.is_some() && run.merged.is_none())
                .map(|run| run.name)
                .collect()
        })
    };
    let (names, mut exit, mut read): (Vec<String>, _, _) =
        (name.map_or_else(open, |name| Ok(vec![name]))?, Exit::Success, Vec::new());
    for name in &names {
        let repository = context.holder(name)?;
        let remarks = match repository.read_pull_request(name) {
            Ok(remarks) => remarks,
            Err(cause) => {
                problem(&cause);
                exit = Exit::Error;
                continue;
            }
        };
        let run = repository.summary(name)?;
        read.push(serde_json::json!({ "name": name, "merged": run.merged, "comments": remarks }));
        if format.json {
            continue;
        }
        remarks.iter().for_each(show);
        line(match (&run.merged, &run.pull_request, remarks.iter().any(|remark| !remark.handled)) {
            (Some(merged), ..) => format!(
                "The pull request of {name} is merged into {}. `tripdeck remove {name}` cleans up.",
                safe(&merged.into)
            ),
            (_, None, _) => format!("The pull request of {name} was closed without a merge."),
            (.., true) => format!(
                "Pick those for a follow-up with `tripdeck comments {name} --fix ID...`, and set others aside with --ignore."
            ),
            (.., false) => format!("Nothing waits on the pull request of {name}."),
        });
    }
    match (format.json, names.is_empty()) {
        (true, _) => json(&serde_json::json!({ "version": JSON_VERSION, "runs": read })),
        (false, true) => line("No run has an open pull request."),
        (false, false) => {}
    }
    Ok(exit)
}

fn show(remark: &Remark) {
    let line_number = remark.lines.map(|(first, _)| format!(":{first}")).unwrap_or_default();
    let place = remark
        .path
        .as_ref()
        .map_or_else(|| format!("CI: {} failed", remark.author), |path| format!("{path}{line_number}"));
    let gist = if remark.is_ci { remark.text.lines().last().unwrap_or_default() } else { &remark.text };
    line(format!(
        "{}  {}{}",
        style(&remark.id).bold(),
        safe(&place),
        if remark.handled { " (handled)" } else { "" }
    ));
    line(format!("        {}\n        {}", safe(&excerpt(gist, 300)), style(safe(&remark.url)).dim()));
}
