//! Changes one run's budget, limits or agents, and goes on. The team's file stays as it is.

use indexmap::IndexSet;
use serde_json::Value;

use super::{control, perform, reload};
use crate::config::{self, Choices, RoleChoice};
use crate::repository::{Operation, OwnRun, Repository};
use crate::run::operation::OperationKind;
use crate::run::store::Signal;
use crate::sys::{Lock, Problem, Result};
use crate::wire::Adjustment;

pub fn run(repository: &Repository, name: &str, adjustment: &Adjustment, reloads: bool) -> Result<()> {
    perform(repository, name, OperationKind::Resume, |operation| {
        let run = &control::steerable(operation)?;
        let mut wanted = choices(adjustment, run)?;
        // A running run is not paused for a change that would be refused.
        let mut all = run.record.choices.clone();
        add(&mut all, wanted.clone());
        let settings = repository.engine.config(&run.home())?;
        all.limits_over(&settings.limits)?;
        repository.engine.check_config(&run.home(), &settings.with(&all))?;

        let lock = lock_when_paused(operation, run)?;
        if let Some(cap) = adjustment.cap
            && let Some(key) = run.control().set_cap(run, cap)?
        {
            wanted.limits.insert(key.to_owned(), cap.into());
        }
        let run = reload::apply_with(run, false, |choices| add(choices, wanted))?;
        run.store.note(
            "run-adjusted",
            name,
            describe(adjustment),
            "Log the user's change to the run's limits or agents",
        )?;
        drop(lock);
        control::go_on(&run, reloads)
    })
}

fn choices(adjustment: &Adjustment, run: &OwnRun) -> Result<Choices> {
    let mut choices = Choices { budget_usd: adjustment.budget_usd, ..Choices::default() };
    match (adjustment.role.as_ref().map(|role| role.to_lowercase()), adjustment.agent.clone()) {
        (None, agent) => choices.agent = agent,
        (Some(role), Some(agent)) => {
            let known = Vec::from_iter(IndexSet::<&str>::from_iter([run.kind.roles, &run.roles()].concat()));
            if !known.contains(&role.as_str()) {
                let cause = format!("`{}` has no role `{role}`.", run.name());
                return Err(Problem::refused(cause).hint(config::suggest(&role, &known)));
            }
            choices.roles.push(RoleChoice { role, agent, model: None });
        }
        (Some(role), None) => {
            return Err(Problem::refused(format!("No agent is named for `{role}`.")).hint("Name one."));
        }
    }

    for assignment in &adjustment.limits {
        let (key, value) = assignment.split_once('=').ok_or_else(|| {
            Problem::refused(format!("{assignment:?} gives no value.")).hint("Write it as in turns=40.")
        })?;
        let value = serde_json::from_str(value).unwrap_or_else(|_| Value::from(value.trim()));
        match (key.trim().trim_start_matches("limits."), value.as_f64()) {
            ("budget_usd", Some(usd)) => choices.budget_usd = Some(usd),
            (key, _) => drop(choices.limits.insert(key.to_owned(), value)),
        }
    }
    choices.check()?;
    Ok(choices)
}

fn add(choices: &mut Choices, wanted: Choices) {
    if wanted.agent.is_some() {
        choices.agent = wanted.agent;
        choices.roles.clear();
    }
    choices.roles.retain(|old| wanted.roles.iter().all(|new| new.role != old.role));
    choices.roles.extend(wanted.roles);
    choices.budget_usd = wanted.budget_usd.or(choices.budget_usd);
    choices.limits.extend(wanted.limits);
}

fn lock_when_paused(operation: &Operation, run: &OwnRun) -> Result<Lock> {
    if run.store.is_locked() {
        operation.announce("The change applies when the current turns finish.")?;
    }
    loop {
        if let Some(lock) = run.store.try_lock()? {
            return Ok(lock);
        }
        operation.check_cancelled()?;
        run.store.signal(Signal::Pause)?;
    }
}

fn describe(adjustment: &Adjustment) -> String {
    let role = adjustment.role.as_deref().unwrap_or("every role");
    let mut parts = Vec::new();
    parts.extend(adjustment.agent.iter().map(|agent| format!("`{agent}` for {role}")));
    parts.extend(adjustment.budget_usd.iter().map(|usd| format!("a budget of ${usd:.2}")));
    parts.extend(adjustment.cap.iter().map(|cap| format!("a cap of {cap}")));
    parts.extend(adjustment.limits.iter().cloned());
    format!("The user chose for this run: {}", parts.join(", "))
}
