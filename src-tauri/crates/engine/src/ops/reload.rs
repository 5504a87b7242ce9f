//! Gives a run the settings as they are now, in place of its snapshot.

use tripdeck_protocol::text::listed;

use super::start;
use crate::config::{Choices, Config, ConfigSnapshot, FILE_NAME, UserConfig};
use crate::repository::OwnRun;
use crate::run::{Record, Run};
use crate::sys::Result;

/// Reads `[agents]`, `[roles]` and `[limits]` again, or with `everything` the rest too. Needs the run's lock.
pub fn apply(run: &OwnRun, everything: bool) -> Result<OwnRun> {
    apply_with(run, everything, |_| {})
}

/// The same with new choices of the user's, which win over the settings.
pub fn apply_with(run: &OwnRun, everything: bool, choose: impl FnOnce(&mut Choices)) -> Result<OwnRun> {
    let engine = &run.repository.engine;
    let old = &run.record.settings;
    let takes_all = everything || takes_all_anyway(run);
    let config = engine.config(&run.home())?;
    let mut choices = choices_left(&run.record.choices, &old.config, &config, takes_all);
    choose(&mut choices);

    let settings = if takes_all {
        ConfigSnapshot { revision: old.revision + 1, ..settings_now(run)? }
    } else {
        ConfigSnapshot {
            private_agents: UserConfig::load(&run.host)?.private_agents(&config),
            config: Config {
                agents: config.agents,
                roles: config.roles,
                limits: config.limits,
                ..old.config.clone()
            },
            ..old.clone()
        }
    };
    let mut record = Record { choices, settings, ..Record::clone(&run.record) };
    if takes_all {
        run.control().complete_record(&run.home(), run.control().task_kind_of(run), &mut record)?;
    }
    let next = run.changed(|stored| *stored = record);
    start::check_can_run(&next)?;

    if everything {
        note_reload(&next, &run.record)?;
    }
    if takes_all { start::store_record(&next) } else { next.store.put_record(&next.record) }?;
    Ok(next)
}

fn takes_all_anyway(run: &OwnRun) -> bool {
    run.control().takes_settings_late() && run.store.attempts().is_empty()
}

pub(super) fn settings_now(run: &OwnRun) -> Result<ConfigSnapshot> {
    let profile = run.record.workspace.as_ref().map(|workspace| workspace.paths.profile.as_path());
    let mut settings = run.repository.engine.snapshot(&run.home(), profile)?;
    for lane in run.lanes() {
        // Not the run's own code, which must not choose its checks.
        settings.complete(&lane.git, &lane.diff_base()?, lane.id.repo().as_deref());
    }
    Ok(settings)
}

/// Whether only a full reload would give it other checks or another set-up.
pub fn has_old_commands(run: &OwnRun) -> bool {
    let commands = |config: &Config| {
        let of_lanes = run.lanes().into_iter().map(|lane| config.in_repo(lane.id.as_str()));
        of_lanes.map(|own| (own.checks, own.worktree.setup)).collect::<Vec<_>>()
    };
    !takes_all_anyway(run)
        && settings_now(run).is_ok_and(|now| commands(&now.config) != commands(&run.record.settings.config))
}

/// What the user has written in the file since is their later word.
fn choices_left(chosen: &Choices, before: &Config, now: &Config, takes_gates: bool) -> Choices {
    let mut choices = chosen.clone();
    if now.roles != before.roles {
        choices.agent = None;
        choices.roles.clear();
    }
    if now.limits.budget_usd != before.limits.budget_usd {
        choices.budget_usd = None;
    }
    let [old_limits, new_limits] = [before, now].map(|config| serde_json::json!(config.limits));
    choices.limits.retain(|key, _| old_limits[key] == new_limits[key]);
    if takes_gates && now.gates.plan != before.gates.plan {
        choices.ask_plan = None;
    }
    if takes_gates && now.gates.rollback != before.gates.rollback {
        choices.ask_rollback = None;
    }
    if takes_gates && now.gates.release != before.gates.release {
        choices.ask_release = None;
    }
    choices
}

fn note_reload(run: &Run, earlier: &Record) -> Result<()> {
    let old = &earlier.settings;
    let new = &run.record.settings;
    let [before, after] = [old, new].map(|settings| {
        let mut stored = settings.clone();
        stored.remove_credentials();
        stored.config
    });
    let mut changed = after.changed_tables(&before);
    let others = [
        ("the language", new.language != old.language),
        ("system safety", new.system != old.system),
        ("the prompts", (&new.prompts, &new.roles, &new.profile) != (&old.prompts, &old.roles, &old.profile)),
        ("the plugins' versions or settings", new.plugins != old.plugins),
        ("the workflow", run.record.workflow != earlier.workflow),
    ];
    changed.extend(others.iter().filter(|(_, differs)| *differs).map(|(what, _)| (*what).to_owned()));
    let changed = if changed.is_empty() { "nothing".to_owned() } else { listed(&changed) };

    for lane in run.lanes() {
        if after.in_repo(lane.id.as_str()).worktree != before.in_repo(lane.id.as_str()).worktree {
            lane.forget_setup()?;
        }
    }
    let impact = format!("Changed: {changed}. Earlier check results are stale");
    run.store.note(
        "configuration-reloaded",
        FILE_NAME,
        impact,
        "Reload the configuration at the user's request",
    )
}
