//! Tries the commands that a project's files call for, and writes a first `tripdeck.toml` of those that pass.

mod advice;
mod text;

use std::cell::RefCell;

use super::{passing_run, settings};
use crate::checks::{self, Onlooker, Tried};
use crate::config::detect::{self, FoundCommand};
use crate::config::{Config, UserConfig};
use crate::exec::{Flow, Halt, cause_and_end};
use crate::query::start::agents;
use crate::repository::Repository;
use crate::run::records::Refused;
use crate::run::{Lane, Run};
use crate::sys::{Code, Problem, Result, cancel};
use crate::wire::{EngineEvent, Initialized, TriedCommand};

/// A file that is there is left as it is. If it has `[checks]`, nothing is tried either.
pub fn run(repository: &Repository) -> Result<Initialized> {
    let git = &repository.git;
    let view = settings::of_project(repository)?;
    let mut project = repository.engine.project_config(&git.root)?;
    if !project.lacks_checks {
        return Ok(Initialized { view, tried: Vec::new(), hook_fault: None, tables: String::new() });
    }
    if !view.exists {
        project.worktree.copy.clone_from(&view.suggestions.copy);
    }

    let mut report =
        Report { repository, found: Vec::new(), tried: RefCell::default(), hook_fault: RefCell::default() };
    let mut found = detect::Found::default();
    if let Some(head) = git.resolve("HEAD") {
        let mut settings = passing_run::settings(repository, project.clone())?;
        settings.complete(git, &head, None);
        found = detect::in_commit(&git.objects, &head);
        report.found.clone_from(&settings.found);
        if !report.found.is_empty() {
            let try_base = |run: &Run| checks::branch::try_base(run, &report);
            let outcome = passing_run::with(repository, head, settings, try_base);
            if cancel::is_signalled() {
                return Err(Problem::new(Code::Cancelled, "It was cancelled, and nothing was written."));
            }
            outcome?;
        }
    }

    let tried = report.all();
    let copy = if view.exists { &[][..] } else { &project.worktree.copy };
    let tables = text::tables(&found, &tried, copy);
    if !view.exists {
        let whole = format!("[roles]\ndefault = {}\n{tables}", text::value(&default_agent(repository)?));
        let write = || settings::edit_project(repository, |_| Ok(whole));
        super::access::as_users_wish(repository.host(), &git.root, write)?;
    }
    Ok(Initialized { view, tried, hook_fault: report.hook_fault.take(), tables })
}

/// One that the whole team can have: a preset, and an installed one if there is any.
fn default_agent(repository: &Repository) -> Result<String> {
    let own = UserConfig::load(repository.host())?.over(Config::default()).choice("default").agent;
    let mut installed = agents(repository.host(), &Config::default(), &repository.git.root);
    installed.retain(|agent| agent.path.is_some());
    let chosen = installed.iter().find(|agent| agent.name == own).or(installed.first());
    Ok(chosen.map_or_else(|| "claude".to_owned(), |agent| agent.name.clone()))
}

struct Report<'a> {
    repository: &'a Repository,
    found: Vec<FoundCommand>,
    tried: RefCell<Vec<TriedCommand>>,
    hook_fault: RefCell<Option<String>>,
}

impl Report<'_> {
    /// Also those that a failed set-up has left untried.
    fn all(&self) -> Vec<TriedCommand> {
        let tried = self.tried.borrow();
        let of = |found: &FoundCommand| {
            let own = tried.iter().find(|tried| tried.key == found.key).cloned();
            own.unwrap_or_else(|| TriedCommand {
                fault: Some("was not tried, since the set-up failed".to_owned()),
                ..untried(found)
            })
        };
        self.found.iter().map(of).collect()
    }
}

fn untried(found: &FoundCommand) -> TriedCommand {
    let FoundCommand { key, command, source } = found.clone();
    TriedCommand { key, command, source, seconds: None, fault: None, advice: None, output: String::new() }
}

impl Onlooker for Report<'_> {
    fn begins(&self, line: &str) -> Flow {
        let root = self.repository.git.root.display().to_string();
        self.repository.engine.emit(EngineEvent::Progress {
            root,
            run: String::new(),
            text: format!("Trying `{line}`"),
        });
        Ok(())
    }

    fn ended(&self, lane: &Lane, tried: Tried) -> Flow {
        let key = if tried.is_set_up() {
            "worktree.setup".to_owned()
        } else {
            format!("checks.{}", tried.outcome.check)
        };
        let Some(found) = self.found.iter().find(|found| found.key == key) else { return Ok(()) };
        let refused = lane.run.store.get_or_default::<Refused>()?.asked;
        let (fault, advice) = advice::of(&found.command, &tried, &refused).unzip();
        let output = if fault.is_some() { cause_and_end(&tried.outcome.log) } else { String::new() };
        let seconds = Some(tried.took.as_secs_f64());
        self.tried.borrow_mut().push(TriedCommand {
            seconds,
            fault,
            advice: advice.flatten(),
            output,
            ..untried(found)
        });
        Ok(())
    }

    fn is_content(&self) -> bool {
        self.tried.borrow().iter().all(|tried| tried.fault.is_none()) && self.hook_fault.borrow().is_none()
    }

    fn hook_failed(&self, question: Halt) -> Flow {
        self.hook_fault.replace(Some(question.reason));
        Ok(())
    }
}
