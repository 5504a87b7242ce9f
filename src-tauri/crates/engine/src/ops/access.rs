//! The user's word on the sandbox: grants, denials, and consent to what a project asks for.

use std::path::Path;

use toml_edit::{Array, DocumentMut, Item, Value};
use tripdeck_protocol::text::listed;

use super::control::launch;
use super::perform;
use crate::config::{self, Config, FILE_NAME, ProjectSandboxes, Trust, UserConfig};
use crate::query::access::refused;
use crate::repository::Repository;
use crate::run::operation::OperationKind;
use crate::run::records::{Denial, Granted, Refused};
use crate::run::{Needs, Run};
use crate::sys::{Code, Host, Problem, Result};
use crate::wire::{Grant, GrantKey, GrantScope};

/// Grants what a run has been refused. Says whether the run goes on, since it waited for nothing else.
pub fn grant(repository: &Repository, name: &str, grants: &[Grant], scope: GrantScope) -> Result<bool> {
    perform(repository, name, OperationKind::Request, |_| {
        let run = repository.own(name)?;
        let open = refused(&run)?;
        if let Some(other) = grants.iter().find(|grant| open.iter().all(|refusal| refusal.grant != **grant)) {
            return Err(Problem::new(Code::NotFound, format!("`{name}` has not been refused {other}."))
                .hint(format!("To grant it beforehand, add it under [sandbox] in {FILE_NAME}.")));
        }
        match scope {
            GrantScope::Run => {}
            GrantScope::Repository => {
                ProjectSandboxes::of(&run.host, &run.home())
                    .update(|access| access.granted.extend(grants.to_vec()))?;
            }
            GrantScope::Always => add_to_users_settings(&run.host, grants)?,
        }
        grant_to_run(&run, grants)?;

        let granted = run.store.get_or_default::<Granted>()?.granted;
        let waits = run.store.state()?.is_some_and(|state| state.needs == Some(Needs::Access));
        let goes_on = waits && open.iter().all(|refusal| !refusal.asked || granted.contains(&refusal.grant));
        if goes_on && !run.is_taken_over() { launch(&run).map(|()| true) } else { Ok(false) }
    })
}

/// Answers the question that a run waits with: `refusal` is the user's reason, if they refuse.
pub(super) fn answer(run: &Run, refusal: Option<&str>) -> Result<()> {
    let Refused { asked, asking_turn, .. } = run.store.get_or_default()?;
    let Some(reason) = refusal else { return grant_to_run(run, &asked) };
    run.store.update(|answers: &mut Granted| {
        let open = asked.iter().filter(|grant| !answers.granted.contains(grant));
        let denial = |grant: &Grant| Denial {
            grant: grant.clone(),
            reason: reason.to_owned(),
            turn: asking_turn.clone(),
        };
        answers.denied.extend(open.map(denial).collect::<Vec<_>>());
    })
}

fn grant_to_run(run: &Run, grants: &[Grant]) -> Result<()> {
    tracing::info!("The user grants {}", listed(&grants.iter().map(Grant::to_string).collect::<Vec<_>>()));
    run.store.update(|answers: &mut Granted| {
        answers.denied.retain(|denial| !grants.contains(&denial.grant));
        answers.granted.extend(grants.to_vec());
    })
}

fn add_to_users_settings(host: &Host, grants: &[Grant]) -> Result<()> {
    let path = UserConfig::path(host);
    let check = |text: &str| config::validate(&UserConfig::parse(&path, text)?.over(Config::default()));
    config::edit::file(&path, check, |text| {
        let mut document: DocumentMut = text.parse().map_err(Problem::at(&path))?;
        for Grant { key, value } in grants {
            let old =
                document.get("sandbox").and_then(|table| table.get(key.name())).and_then(Item::as_array);
            let mut list: Array = old.cloned().unwrap_or_default();
            list.push(
                value
                    .parse::<i64>()
                    .ok()
                    .filter(|_| *key == GrantKey::Ports)
                    .map_or_else(|| Value::from(value), Value::from),
            );
            config::edit::set(
                document.as_table_mut(),
                &["sandbox".into(), key.name().into()],
                Some(list.into()),
            );
        }
        Ok(document.to_string())
    })
}

/// Agrees to those of a project's wishes that the digests name.
pub fn agree(trust: &Trust, digests: &[String]) -> Result<()> {
    let wishes = trust.not_agreed(&trust.project()?)?.into_iter().map(|widening| widening.digest);
    trust.agree(wishes.filter(|digest| digests.contains(digest)))
}

/// Changes a project's file for the user. What that adds to its sandbox is their own wish.
pub(super) fn as_users_wish(host: &Host, root: &Path, change: impl FnOnce() -> Result<()>) -> Result<()> {
    let trust = Trust::of(host, root);
    let before = trust.widenings(&Config::load(root)?)?;
    change()?;
    let mut added = trust.widenings(&Config::load(root)?)?;
    added.retain(|widening| !before.contains(widening));
    if added.is_empty() { Ok(()) } else { trust.agree(added.into_iter().map(|widening| widening.digest)) }
}
