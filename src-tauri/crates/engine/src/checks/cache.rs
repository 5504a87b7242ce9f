//! Which checks need not run again. A failure is never reused, since its cause may be the machine's.

use tripdeck_git::{CommitId, TreeId};

use crate::config::CheckTable;
use crate::run::Lane;
use crate::run::records::Checked;
use crate::sys::Result;
use crate::worktree::Worktree;

/// What was stored, as far as it is about this base, this configuration and the same code of the lane's providers.
pub(super) fn load(lane: &Lane, base: &CommitId, providers: &[Worktree]) -> Result<Checked> {
    let mut code = base.to_string();
    for provider in providers {
        code += provider.survey()?.tree.as_str();
    }
    let setting = (code, lane.run.record.settings.revision);
    let stored: Checked = lane.store.get_or_default()?;
    Ok(if stored.setting == setting {
        stored
    } else {
        Checked { setting, to_fix: stored.to_fix, ..Checked::default() }
    })
}

/// The names of the checks whose last pass is still valid for `tree`. `changed` is the run's whole change.
pub(super) fn reusable<'a>(
    lane: &'a Lane,
    known: &Checked,
    changed: &[String],
    tree: &TreeId,
) -> Vec<&'a String> {
    // There, the checks also see files that no tree has.
    if lane.is_in_place() {
        return Vec::new();
    }
    let is_valid = |name: &str, check: &CheckTable| {
        let since =
            known.passed.get(name).and_then(|passed| lane.git.objects.changed_paths(passed, tree).ok());
        since.is_some_and(|since| since.is_empty() || !check.is_about(&since))
    };
    let due = || lane.config.checks.iter().filter(|(_, check)| check.is_about(changed));
    // One that names no paths may build what a later one uses.
    let are_all_valid = due().all(|(name, check)| is_valid(name, check));
    let reused =
        due().filter(|(name, check)| are_all_valid || (!check.paths.is_empty() && is_valid(name, check)));
    reused.map(|(name, _)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    const CHECKS: &str = "[checks]\nall = 'true'\nweb = { run = 'true', paths = ['web'] }\napi = { run = 'true', paths = ['api'] }";

    #[test]
    fn a_pass_is_reused_only_while_nothing_that_the_check_is_about_has_changed() {
        let shop = Shop::new(CHECKS);
        let lane = shop.run("demo").first_lane();
        let tree =
            |script: &str| TreeId::new(shop.sh(&format!("{script}; git add -A web api; git write-tree")));
        let first = tree("mkdir web api; echo 1 > web/a; echo 1 > api/a");
        let second = tree("echo 2 > api/a");
        let passed = ["all", "web", "api"].map(|name| (name.to_owned(), first.clone())).into();
        let known = Checked { passed, ..Checked::default() };
        let changed = ["api/a".to_owned(), "web/a".to_owned()];

        assert_eq!(reusable(&lane, &known, &changed, &first), ["all", "web", "api"]);
        assert_eq!(reusable(&lane, &known, &changed, &second), ["web"]);
        assert_eq!(reusable(&lane, &Checked::default(), &changed, &first), [""; 0]);
    }
}
