//! Each command as a call on the engine.

use std::path::Path;
use std::process::Stdio;

use tripdeck_engine::{
    Choices, Code, Host, JSON_VERSION, NewFix, NewTrip, Problem, Repository, Request, Result, RunSummary,
};

use crate::arguments::{Arguments, Command, Following, Trip, Vote};
use crate::context::Context;
use crate::follow::Follower;
use crate::output::{json, line};
use crate::{Exit, finish, generate, hands_on, loops, plugin, publish, report, scripts, standing, tickets};

#[derive(serde::Serialize)]
struct Listing {
    version: u32,
    runs: Vec<RunSummary>,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let folder = arguments.folder.or_else(|| std::env::current_dir().ok()).unwrap_or_else(|| ".".into());
    let context = Context { host: Host::detect()?, folder };
    match arguments.command {
        Command::Trip(Trip::Start {
            name,
            instruction,
            base,
            ask_plan,
            ask_rollback,
            given,
            cast,
            following,
        }) => {
            let (ask_plan, ask_rollback) = (ask_plan.then_some(true), ask_rollback.then_some(true));
            let (repository, choices) =
                (context.repository()?, Choices { ask_plan, ask_rollback, ..cast.into() });
            context.announce_first_run(&repository);
            let run = repository.start_trip(&NewTrip {
                name,
                instruction,
                base,
                material: given.material(&context),
                choices,
            })?;
            standing::started(&run);
            Follower::from_start().finish(&repository, &run.name, following)
        }
        Command::Fix { text, name, base, given, cast, following } => {
            let repository = context.repository()?;
            context.announce_first_run(&repository);
            let run = repository.start_fix(&NewFix {
                name,
                text,
                base,
                material: given.material(&context),
                choices: cast.into(),
            })?;
            standing::started(&run);
            let exit = Follower::from_start().finish(&repository, &run.name, following)?;
            if exit == Exit::Success && !following.detach {
                finish::diff(&repository, &run.name)?;
            }
            Ok(exit)
        }
        Command::HandsOn(command) => hands_on::run(&context, command),
        Command::Publish(command) => publish::run(&context, command),
        Command::Trip(Trip::Script(script)) => scripts::run(&context, script),
        Command::Loop(command) => loops::run(&context, command),
        Command::Ticket(command) => tickets::run(&context, command),
        Command::Rehearse { kind, following } => {
            let (repository, run) = context.host.rehearse(kind.into())?;
            line("This is a rehearsal: the agents' words are scripted, and no model runs. All else is real.");
            standing::started(&run);
            let exit = Follower::from_start().finish(&repository, &run.name, following)?;
            let root = repository.info().root;
            line(format!(
                "Those commands work in its repository, {root}\nLook through it in the window with `tripdeck open` there."
            ));
            Ok(exit)
        }
        Command::List(format) => {
            let runs = context.runs()?;
            if format.json {
                json(&Listing { version: JSON_VERSION, runs })
            } else {
                standing::list(&runs)
            }
            Ok(Exit::Success)
        }
        Command::Show { run, format } => {
            let subject = context.subject(&run)?;
            if format.json {
                json(&subject.summary()?)
            } else {
                standing::detail(&subject.detail()?)
            }
            Ok(Exit::Success)
        }
        Command::Follow { run } => context.act(&run, Following { detach: false }, |_| Ok(())),
        Command::Log { run, turn } => context.log(&run, turn.as_deref()),
        Command::Resume { run, reload, following } => {
            context.act(&run, following, |repository| repository.resume(&run, reload))
        }
        Command::Pause { run: None, .. } => {
            context.host.pause_all()?;
            line("Every run on this machine pauses when its turns in flight are over.");
            Ok(Exit::Success)
        }
        Command::Pause { run: Some(run), .. } => {
            let running = context.holder(&run)?.pause(&run)?;
            line(if running {
                format!("{run} pauses when its turns in flight are over.")
            } else {
                format!("{run} is not running.")
            });
            Ok(Exit::Success)
        }
        Command::Stop { run } => {
            let repository = context.holder(&run)?;
            repository.stop(&run)?;
            standing::outcome(&repository.summary(&run)?);
            Ok(Exit::Success)
        }
        Command::Approve { run, following } => context.ask(&run, Request::Approve, following),
        Command::Revise { run, text, following } => context.ask(&run, Request::Revise { text }, following),
        Command::Rollback { run, reason, following } => {
            context.ask(&run, Request::Rollback { reason }, following)
        }
        Command::Vote { run, vote, reason, following } => {
            context.ask(&run, Request::Vote { support: vote == Vote::Support, reason }, following)
        }
        Command::Followup { run, request, following } => {
            let exit = context.ask(&run, Request::Followup { text: request }, following)?;
            if !following.detach {
                standing::followup_answer(&context.subject(&run)?.detail()?);
            }
            Ok(exit)
        }
        Command::Note { run, text } => {
            context.holder(&run)?.ask(&run, &Request::Note { text })?;
            line("Each role gets the note in its next turn.");
            Ok(Exit::Success)
        }
        Command::Comment { run, on, text, following } => {
            let request = finish::comment(&context.subject(&run)?.detail()?, &on, text);
            context.ask(&run, request, following)
        }
        Command::Diff { run } => finish::diff(&context.holder(&run)?, &run),
        Command::Resolve { run, target, following } => context
            .act(&run, following, |repository| repository.resolve_conflicts(&run, target.into.as_deref())),
        Command::Remove { run } => finish::remove(&context.holder(&run)?, &run),
        Command::Discard { run } => finish::discard(&context.holder(&run)?, &run),
        Command::Restore { run } => {
            context.holder(&run)?.restore(&run)?;
            line(format!("The worktree of {run} is back, with all that belongs to it."));
            Ok(Exit::Success)
        }
        Command::Worktrees(format) => {
            let worktrees = context.repository()?.worktrees()?;
            if format.json {
                json(&serde_json::json!({ "version": JSON_VERSION, "worktrees": worktrees }))
            } else {
                finish::worktrees(&worktrees)
            }
            Ok(Exit::Success)
        }
        Command::Init => {
            report::suggestions(&context.repository()?.init()?);
            Ok(Exit::Success)
        }
        Command::Plugin(command) => plugin::run(&context.host, &context.folder, command),
        Command::Check { base: Some(base), json, .. } => {
            plugin::check_branch(&context.repository()?, &base, json)
        }
        Command::Check { run, .. } => context.check(run),
        Command::Doctor(format) => {
            let diagnosis = context.host.diagnose(context.repository().ok().as_ref(), true);
            if format.json {
                json(&diagnosis)
            } else {
                report::diagnosis(&diagnosis)
            }
            Ok(if diagnosis.tools.iter().all(|tool| tool.ok) { Exit::Success } else { Exit::Error })
        }
        Command::Generate(what) => {
            generate::run(what);
            Ok(Exit::Success)
        }
        Command::Open { path } => context.open(path.as_deref()),
    }
}

impl Context {
    fn log(&self, name: &str, turn: Option<&str>) -> Result<Exit> {
        let repository = self.holder(name)?;
        let mut attempts = repository.subject(name)?.progress()?.attempts;
        let Some(turn) = turn else {
            report::attempts(&attempts);
            return Ok(Exit::Success);
        };
        attempts.retain(|attempt| attempt.turn == turn);
        if attempts.is_empty() {
            return Err(Problem::new(Code::NotFound, format!("`{name}` has no turn `{turn}`."))
                .hint(format!("`tripdeck log {name}` lists them.")));
        }
        for attempt in &attempts {
            report::transcript(attempt, |cursor| repository.transcript(name, turn, attempt.number, cursor))?;
        }
        Ok(Exit::Success)
    }

    fn check(&self, name: Option<String>) -> Result<Exit> {
        let names = match name {
            Some(name) => vec![name],
            None => self.runs()?.into_iter().map(|run| run.name).collect(),
        };
        if names.is_empty() {
            line("There is no run to check.");
        }
        let mut exit = Exit::Success;
        for name in names {
            let findings = self.subject(&name)?.check()?;
            let validated = self.holder(&name).map_or(Ok(Vec::new()), |it| it.validate_run(&name))?;
            if validated.is_empty() || !findings.is_empty() {
                report::findings(&name, &findings);
            }
            plugin::findings(Some(&name), &validated);
            if findings.iter().any(|finding| finding.error) || plugin::has_errors(&validated) {
                exit = Exit::Error;
            }
        }
        Ok(exit)
    }

    fn open(&self, path: Option<&Path>) -> Result<Exit> {
        let repository = match path {
            Some(path) => Some(Repository::open(&self.host, &self.folder.join(path))?),
            None => self.repository().ok(),
        };
        let beside = std::env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
        let window = which::which_in("tripdeck-desktop", beside, &self.folder)
            .or_else(|_| which::which("tripdeck-desktop"));
        let window = window.map_err(|_| {
            Problem::new(Code::NotFound, "The window, tripdeck-desktop, is not installed.")
                .hint("Build it with `npm start` in Tripdeck's source folder.")
        })?;
        let mut command = std::process::Command::new(&window);
        command.args(repository.map(|repository| repository.info().root));
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let started = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        started.map_err(|error| {
            Problem::new(Code::System, format!("{} did not start: {error}", window.display()))
        })?;
        Ok(Exit::Success)
    }
}
