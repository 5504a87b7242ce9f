//! Leaves a change to files that others own to the user. The owners are those of the base, so no change chooses its own.

mod file;

use std::collections::{BTreeMap, BTreeSet};

use tripdeck_plugin::{
    Context, Decision, Diff, Finding, Manifest, Plugin, Result, RolePolicy, Setting, Settings, Validator,
    base, finishes, manifest,
};

use file::{CodeOwners, Forge};

/// Where each forge looks, in its order.
const ON_GITHUB: [&str; 3] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];
const ON_GITLAB: [&str; 3] = ["CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

pub struct Owners;

tripdeck_plugin::export!(Owners: Validator, RolePolicy);

/// The base's CODEOWNERS.
struct Found {
    path: &'static str,
    file: CodeOwners,
}

impl Plugin for Owners {
    fn manifest() -> Manifest {
        manifest!()
            .setting(Setting::texts(
                "ours",
                &[],
                "The owners that you speak for, such as @shop/web. Their files pass.",
            ))
            .setting(Setting::choice(
                "others",
                &["ask", "deny", "warn"],
                "What a change to any other owner's files gets",
            ))
            .setting(Setting::choice(
                "forge",
                &["auto", "github", "gitlab"],
                "Whose way of reading the file applies",
            ))
            .reads_base_files()
    }
}

impl RolePolicy for Owners {
    fn instructions(context: &Context) -> Result<Option<String>> {
        let ours = context.settings.texts("ours");
        let whose = if ours.is_empty() {
            "an owner".to_owned()
        } else {
            format!("other owners than {}", ours.join(", "))
        };
        Ok(match context.settings.text("others") {
            "ask" => Some(format!("Change a file that has {whose} in CODEOWNERS only if the work needs it.")),
            "deny" => {
                Some(format!("Do not change a file that has {whose} in CODEOWNERS. Such a change is undone."))
            }
            _ => None,
        })
    }

    fn judge_changes(context: &Context, turn: &Diff, run: &Diff) -> Result<Vec<Decision>> {
        // A branch in CI may be a person's, and the forge asks the owners.
        if context.settings.text("others") != "deny" || context.protocol == "check" {
            return Ok(Vec::new());
        }
        // A turn may put a file back as the base has it.
        let in_run: BTreeSet<&str> = run.paths().collect();
        let changed = turn.paths().filter(|path| in_run.contains(path));
        let denial = |(owners, paths)| {
            Decision::deny(format!("No agent may change the files of {owners}.")).about(paths)
        };
        Ok(of_others(&context.settings, find(&context.settings)?.as_ref(), changed)
            .into_iter()
            .map(denial)
            .collect())
    }

    /// One question at the end lets the work go on until then. Under `deny`, what is left here is the user's own edit.
    fn judge_gate(context: &Context, gate: &str, run: &Diff) -> Result<Vec<Decision>> {
        if !finishes(gate) || context.settings.text("others") == "warn" {
            return Ok(Vec::new());
        }
        let question =
            |(owners, paths)| Decision::ask(format!("The run changes files of {owners}.")).about(paths);
        let owned = of_others(&context.settings, find(&context.settings)?.as_ref(), run.paths());
        Ok(owned.into_iter().map(question).collect())
    }
}

impl Validator for Owners {
    fn check_diff(context: &Context, diff: &Diff) -> Result<Vec<Finding>> {
        let Some(found) = find(&context.settings)? else {
            let finding = Finding::warning("The base has no CODEOWNERS file, so no file has an owner.");
            return Ok(vec![finding.fix("Commit one at the root, or in .github, .gitlab or docs.")]);
        };
        let mut findings = Vec::new();
        for (owners, paths) in of_others(&context.settings, Some(&found), diff.paths()) {
            let finding = |path| Finding::warning(format!("This file belongs to {owners}.")).in_file(path);
            findings.extend(paths.into_iter().map(finding));
        }
        for line in &found.file.invalid {
            let message = format!("Line {line} of the base's {} is not valid, and is skipped.", found.path);
            findings.push(Finding::warning(message));
        }
        Ok(findings)
    }
}

fn find(settings: &Settings) -> Result<Option<Found>> {
    let (places, chosen) = match settings.text("forge") {
        "github" => (ON_GITHUB.to_vec(), Some(Forge::GitHub)),
        "gitlab" => (ON_GITLAB.to_vec(), Some(Forge::GitLab)),
        _ => ([ON_GITHUB, ON_GITLAB].concat(), None),
    };
    for path in places {
        let Some(text) = base::text(path)?.map(|text| text.replace('\r', "\n")) else { continue };
        let is_gitlab = !path.starts_with(".github/")
            && (path.starts_with(".gitlab/")
                || file::has_gitlab_syntax(&text)
                || base::read(".gitlab-ci.yml")?.is_some());
        let forge = chosen.unwrap_or(if is_gitlab { Forge::GitLab } else { Forge::GitHub });
        return Ok(Some(Found { path, file: CodeOwners::parse(&text, forge) }));
    }
    Ok(None)
}

/// The paths that need the approval of somebody else, under the names of those.
fn of_others<'a>(
    settings: &Settings,
    found: Option<&Found>,
    paths: impl Iterator<Item = &'a str>,
) -> BTreeMap<String, Vec<&'a str>> {
    let bare = |name: &str| name.trim().trim_start_matches('@').to_lowercase();
    let ours: Vec<String> = settings.texts("ours").iter().map(|name| bare(name)).collect();
    let mut owned: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for path in paths {
        let groups = found.into_iter().flat_map(|found| found.file.groups_of(path));
        let others = groups.filter(|group| !group.iter().any(|owner| ours.contains(&bare(owner))));
        let mut names: Vec<String> = others.map(|group| group.join(" or ")).collect();
        names.sort();
        names.dedup();
        if !names.is_empty() {
            owned.entry(names.join(", and ")).or_default().push(path);
        }
    }
    owned
}
