//! Asks when a run outgrows its budget or gains a dependency.
//!
//! A reason names the limit or the dependency and never a count, so one approval holds for the whole run.

mod dependencies;

use std::collections::BTreeSet;

use tripdeck_plugin::{
    Context, Decision, Diff, FileChange, Globs, Manifest, Plugin, Result, RolePolicy, Setting, Settings,
    manifest,
};

/// Written by tools, and long.
const LOCK_FILES: [&str; 4] = ["*.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum"];

pub struct ChangeBudget;

tripdeck_plugin::export!(ChangeBudget: RolePolicy);

impl Plugin for ChangeBudget {
    fn manifest() -> Manifest {
        manifest!()
            .setting(Setting::integer(
                "files",
                30,
                "Ask once a run changes more files than this; 0 never asks",
            ))
            .setting(Setting::integer(
                "lines",
                1000,
                "Ask once it adds and removes more lines than this; 0 never asks",
            ))
            .setting(Setting::flag("dependencies", true, "Ask about each new dependency"))
            .setting(Setting::texts("ignore", &LOCK_FILES, "Paths that do not count, as in .gitignore"))
            .reads_tracked_files()
    }

    fn check_settings(settings: &Settings) -> Result<()> {
        if let Some(name) = ["files", "lines"].into_iter().find(|name| settings.integer(name) < 0) {
            return Err(format!("`{name}` is below 0"));
        }
        Globs::new(settings.texts("ignore")).map(drop)
    }
}

impl RolePolicy for ChangeBudget {
    fn instructions(context: &Context) -> Result<Option<String>> {
        let limit = |unit| limit(&context.settings, unit).map(|most| exceeds(most, unit));
        let dependencies = context.settings.flag("dependencies").then(|| "adds a dependency".to_owned());
        let causes: Vec<String> =
            [limit("files"), limit("lines"), dependencies].into_iter().flatten().collect();
        Ok((!causes.is_empty()).then(|| {
            format!("Keep the change small. The run waits for a person if it {}.", causes.join(", or "))
        }))
    }

    fn judge_changes(context: &Context, turn: &Diff, run: &Diff) -> Result<Vec<Decision>> {
        if turn.files.is_empty() { Ok(Vec::new()) } else { questions(&context.settings, run) }
    }
}

fn limit(settings: &Settings, unit: &str) -> Option<usize> {
    usize::try_from(settings.integer(unit)).ok().filter(|most| *most > 0)
}

fn exceeds(most: usize, unit: &str) -> String {
    format!("changes more than {most} {}", if most == 1 { unit.trim_end_matches('s') } else { unit })
}

fn questions(settings: &Settings, run: &Diff) -> Result<Vec<Decision>> {
    let ignored = Globs::new(settings.texts("ignore"))?;
    let files: Vec<&FileChange> = run.files.iter().filter(|file| !ignored.matches(&file.path)).collect();
    let lines = files.iter().map(|file| file.added_lines().count() + file.removed_lines().count()).sum();
    let over = |(unit, count): (&str, usize)| {
        let most = limit(settings, unit).filter(|most| count > *most)?;
        Some(format!("The run {}.", exceeds(most, unit)))
    };
    let mut reasons: Vec<String> =
        [("files", files.len()), ("lines", lines)].into_iter().filter_map(over).collect();
    if settings.flag("dependencies") {
        for file in &files {
            let Some(read) = dependencies::reader(file.name()) else { continue };
            let (before, after) = file.texts()?;
            let path = &file.path;
            match read(&after).or_else(|| after.is_empty().then(BTreeSet::new)) {
                Some(names) => {
                    let old = read(&before).unwrap_or_default();
                    let added = names.difference(&old);
                    reasons
                        .extend(added.map(|name| format!("The run adds the dependency `{name}` to {path}.")));
                }
                None => reasons.push(format!("The run changes {path}, whose dependencies cannot be read.")),
            }
        }
    }
    Ok(reasons.into_iter().map(Decision::ask).collect())
}
