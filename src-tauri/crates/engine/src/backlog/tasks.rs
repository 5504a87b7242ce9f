//! Adds tasks, and changes them. Each change is made whole or not at all.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use tripdeck_protocol::pattern;
use tripdeck_protocol::text::{listed_briefly, slug};

use super::{order, standing};
use crate::config::Config;
use crate::ops::{control, start};
use crate::repository::Repository;
use crate::run::RunName;
use crate::run::backlog::{Backlog, BacklogFiles, Hold, Stage, Task};
use crate::sys::{Code, Problem, Result, Suggestion, clock};
use crate::wire::{NewTask, Status, TaskOptions};

pub const DEFAULT_KIND: &str = "fix";
pub const MOST_TASKS: usize = 10_000;
/// In bytes.
const LONGEST_TEXT: usize = 64 * 1024;

pub fn add(repository: &Repository, new: &[NewTask]) -> Result<Vec<String>> {
    BacklogFiles::of(&repository.git).change(|backlog| {
        let mut adding = Adding::to(repository, backlog, new.len())?;
        let names = adding.names(new.iter().map(|task| (task.name.as_deref(), task.text.as_str())))?;
        for (task, name) in new.iter().zip(&names) {
            adding.push(name, task)?;
        }
        adding.finish()?;
        Ok(names)
    })
}

/// Whether a new task could have them.
pub(super) fn check_options(repository: &Repository, options: &TaskOptions) -> Result<()> {
    let mut backlog = BacklogFiles::of(&repository.git).read()?;
    let mut adding = Adding::to(repository, &mut backlog, 1)?;
    let new = NewTask { text: "A new task".to_owned(), options: options.clone(), ..NewTask::default() };
    for name in adding.names([(None, new.text.as_str())].into_iter())? {
        adding.push(&name, &new)?;
    }
    adding.finish()
}

/// Several tasks on their way into a backlog.
pub(super) struct Adding<'a> {
    repository: &'a Repository,
    backlog: &'a mut Backlog,
    config: Config,
}

impl<'a> Adding<'a> {
    pub fn to(repository: &'a Repository, backlog: &'a mut Backlog, count: usize) -> Result<Self> {
        if backlog.tasks.len() + count > MOST_TASKS {
            return Err(Problem::refused(format!("A backlog can contain at most {MOST_TASKS} tasks."))
                .hint("Clear those that are merged, or add fewer."));
        }
        Ok(Self { config: repository.engine.config(&repository.git.root)?, repository, backlog })
    }

    /// For each new task, the name that it is given or else a free one from its text.
    pub fn names<'b>(
        &self,
        wanted: impl Iterator<Item = (Option<&'b str>, &'b str)> + Clone,
    ) -> Result<Vec<String>> {
        // Some disks take names that differ only in case for one folder.
        let runs: HashSet<String> = self.repository.names()?.iter().map(|name| name.to_lowercase()).collect();
        let mut taken: HashSet<String> =
            self.backlog.tasks.iter().map(|task| task.name.to_lowercase()).collect();
        for name in wanted.clone().filter_map(|(name, _)| name) {
            let holder = match (taken.insert(name.to_lowercase()), runs.contains(&name.to_lowercase())) {
                (false, _) => "another task",
                (true, true) => "a run",
                (true, false) => continue,
            };
            return Err(Problem::new(Code::Name, format!("The name `{name}` is taken by {holder}."))
                .hint("Choose another name."));
        }

        let mut counts = HashMap::new();
        let mut free_name = |text: &str| {
            let stem = stem_of(text);
            let count = counts.entry(stem.clone()).or_insert(0);
            loop {
                *count += 1;
                let name = if *count == 1 { stem.clone() } else { format!("{stem}-{count}") };
                if !runs.contains(&name) && taken.insert(name.clone()) {
                    return name;
                }
            }
        };
        Ok(wanted.map(|(name, text)| name.map_or_else(|| free_name(text), str::to_owned)).collect())
    }

    pub fn push(&mut self, name: &str, new: &NewTask) -> Result<&mut Task> {
        let hold = new.held.then_some(Hold::User);
        let task = Task { issue: new.issue.clone(), hold, ..self.task(name, &new.text, &new.options)? };
        self.backlog.troubles.remove(name);
        Ok(self.backlog.tasks.push_mut(task))
    }

    fn task(&self, name: &str, text: &str, options: &TaskOptions) -> Result<Task> {
        let text = text.replace("\r\n", "\n").trim().to_owned();
        if text.is_empty() {
            return Err(Problem::refused("The task is blank.").hint("Say what it should do."));
        }
        if text.len() > LONGEST_TEXT {
            return Err(Problem::refused(format!(
                "The text of `{name}` is over {} kB.",
                LONGEST_TEXT / 1024
            ))
            .hint("Put the details into a file of the project, and name that."));
        }
        let engine = &self.repository.engine;
        let kind = options.kind.as_deref().unwrap_or(DEFAULT_KIND).trim().to_lowercase();
        let root = &self.repository.git.root;
        engine.kind_of_task(root, &kind)?.control.check_name(name)?;
        let choices = start::choices(&options.choices);
        choices.check()?;
        if choices.agent.is_some() || !choices.roles.is_empty() {
            engine.check_config(root, &self.config.with(&choices))?;
        }

        let after: IndexSet<String> = options.after.iter().map(|name| name.trim().to_owned()).collect();
        Ok(Task {
            name: RunName::parse(name)?,
            after: after.into_iter().collect(),
            merge: options.merge,
            issue: None,
            hold: None,
            added_at: clock::instant(),
            listed_as: None,
            started_at: None,
            text,
            kind,
            choices,
        })
    }

    pub fn finish(self) -> Result<()> {
        order::sorted(&self.backlog.tasks).map(drop)
    }
}

/// The first words of a task, as a name. One that is cut short does not end in "in the".
fn stem_of(text: &str) -> String {
    let start = slug(&deunicode::deunicode(text.lines().next().unwrap_or_default()));
    let stem = pattern!(r"(?:-(?:an|the|to|of|for|in|on|and|that|with|from))+(?:-a)?$").replace(&start, "");
    if stem.len() > 1 { stem.into_owned() } else { "task".to_owned() }
}

fn index_of(backlog: &Backlog, name: &str) -> Result<usize> {
    backlog.tasks.iter().position(|task| *task.name == *name).ok_or_else(|| {
        Problem::new(Code::NotFound, format!("There is no task `{name}`."))
            .hint(order::hint_for(name, backlog.tasks.iter()))
    })
}

/// Makes a change, and has a dispatcher look at what follows from it.
fn change(repository: &Repository, change: impl FnOnce(&mut Backlog) -> Result<()>) -> Result<()> {
    let files = BacklogFiles::of(&repository.git);
    let has_begun = files.change(|backlog| change(backlog).map(|()| backlog.night.is_some()))?;
    if has_begun { files.wake(repository.host()) } else { Ok(()) }
}

/// Of one that has started, only whether it merges by itself can change.
pub fn edit(repository: &Repository, name: &str, text: &str, options: &TaskOptions) -> Result<()> {
    change(repository, |backlog| {
        let index = index_of(backlog, name)?;
        let old = backlog.tasks[index].clone();
        let adding = Adding::to(repository, backlog, 0)?;
        let new = Task {
            issue: old.issue.clone(),
            hold: old.hold,
            added_at: old.added_at.clone(),
            listed_as: old.listed_as.clone(),
            started_at: old.started_at.clone(),
            ..adding.task(name, text, options)?
        };
        if old.started_at.is_some() && repository.is_stored(name) && new != (Task { merge: new.merge, ..old })
        {
            return Err(Problem::refused(format!(
                "`{name}` has started, so you can only change whether it merges automatically."
            ))
            .hint("You can still give its run a note, a follow-up, or another budget or agent."));
        }

        if !new.merge {
            backlog.queue.retain(|entry| entry.run != name || !entry.is_automatic);
        }
        backlog.troubles.remove(name);
        backlog.tasks[index] = new;
        order::sorted(&backlog.tasks).map(drop)
    })
}

/// With no `before`, it goes last. What it comes after still comes first.
pub fn reorder(repository: &Repository, name: &str, before: Option<&str>) -> Result<()> {
    BacklogFiles::of(&repository.git).change(|backlog| {
        let from = index_of(backlog, name)?;
        let to = before.map_or(Ok(backlog.tasks.len()), |other| index_of(backlog, other))?;
        let task = backlog.tasks.remove(from);
        backlog.tasks.insert(to - usize::from(from < to), task);
        Ok(())
    })
}

/// A run that is running pauses.
pub fn hold(repository: &Repository, names: &[String]) -> Result<()> {
    let mut started = Vec::new();
    BacklogFiles::of(&repository.git).change(|backlog| {
        for name in names {
            let index = index_of(backlog, name)?;
            backlog.tasks[index].hold = Some(Hold::User);
            started.extend(backlog.tasks[index].started_at.is_some().then_some(name));
        }
        Ok(())
    })?;
    for run in started.iter().filter_map(|name| repository.find_own(name).transpose()) {
        control::pause(&*run?)?;
    }
    Ok(())
}

/// Lets tasks go on that were held or proposed, and tries again whatever the backlog has given up on.
pub fn release(repository: &Repository, names: &[String]) -> Result<()> {
    change(repository, |backlog| {
        let standings = standing::all(repository, backlog);
        for name in names {
            let index = index_of(backlog, name)?;
            let is_given_up = backlog.troubles.contains_key(name)
                || backlog.entry(name).is_some_and(|entry| matches!(entry.stage, Stage::Failed { .. }));
            let task = &mut backlog.tasks[index];
            let was_held = task.hold.take().is_some();
            match (standings.get(name), &mut backlog.night) {
                (Some(run), _) if run.is_discarded && !run.has_landed => task.started_at = None,
                (Some(run), Some(night)) if run.may_resume() => {
                    night.to_resume.insert(name.clone());
                }
                (Some(run), _)
                    if !was_held && !is_given_up && run.status != Status::Running && !run.has_landed =>
                {
                    return Err(Problem::refused(format!(
                        "`{name}` waits for something else, so a release would not help. Nothing was changed."
                    ))
                    .suggest(Suggestion::Show { run: name.clone() }));
                }
                _ => {}
            }
            backlog.troubles.remove(name);
            if let Some(entry) =
                backlog.entry_mut(name).filter(|entry| matches!(entry.stage, Stage::Failed { .. }))
            {
                entry.stage = Stage::Ready;
                entry.times_sent_back = 0;
            }
        }
        Ok(())
    })
}

/// Their runs stay. A task that is not merged goes only together with those that come after it.
pub fn drop_all(repository: &Repository, names: &[String]) -> Result<()> {
    change(repository, |backlog| {
        let known: HashSet<&str> = backlog.tasks.iter().map(|task| &*task.name).collect();
        names
            .iter()
            .filter(|name| !known.contains(name.as_str()))
            .try_for_each(|name| index_of(backlog, name).map(drop))?;
        let standings = standing::all(repository, backlog);
        let names: HashSet<&str> = names.iter().map(String::as_str).collect();

        backlog.tasks.retain(|task| !names.contains(&*task.name));
        let mut needing = Vec::new();
        for task in &mut backlog.tasks {
            let has_landed = |name: &String| standings.get(name).is_some_and(|run| run.has_landed);
            if task.after.iter().any(|name| names.contains(name.as_str()) && !has_landed(name))
                && !has_landed(&task.name.to_string())
            {
                needing.push(format!("`{}`", task.name));
            }
            task.after.retain(|name| !names.contains(name.as_str()));
        }
        if !needing.is_empty() {
            return Err(Problem::refused(format!(
                "Nothing was dropped, because {} would lose a dependency.",
                listed_briefly(&needing)
            ))
            .hint("Drop those too, or change what they come after."));
        }
        backlog.queue.retain(|entry| !entry.is_automatic || !names.contains(entry.run.as_str()));
        backlog.troubles.retain(|name, _| !names.contains(name.as_str()));
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_made_from_the_first_words() {
        assert_eq!(stem_of("Describe the export in the manual\nAnd more"), "describe-the-export");
        assert_eq!(stem_of("Add a"), "add-a");
        assert_eq!(stem_of("Überprüfe Größe"), "uberprufe-grosse");
        assert_eq!(stem_of("?"), "task");
    }
}
