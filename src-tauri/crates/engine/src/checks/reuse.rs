//! Which checks need not run again after a change that is none of their business.

use tripdeck_evidence::{is_manifest, judges_by_name};

use super::bench::Bench;
use crate::config::{CheckTable, Config};
use crate::run::records::Checked;
use crate::sys::Result;

/// Carries each pass over to the new code, if nothing that bears on the check has changed since.
pub(super) fn carry_passes(bench: &Bench, known: &Checked) -> Result<()> {
    let lane = &bench.worktree.lane;
    for (name, check) in &bench.tables {
        let Some(earlier) = known.passed.get(name) else { continue };
        let since = lane.git.objects.changed_paths(earlier, &bench.tree);
        if since.is_ok_and(|since| !bears_on(&lane.config, check, &since)) {
            bench.carry_pass(name, earlier)?;
        }
    }
    Ok(())
}

/// Its `paths` may leave out its tests and scripts, which then belong to no check.
fn bears_on(config: &Config, check: &CheckTable, changed: &[String]) -> bool {
    let is_stray_judge = |path: &String| {
        let mut owners = config.checks.values().filter(|other| !other.paths.is_empty());
        (judges_by_name(path) || is_manifest(path) || check.run.contains(path))
            && !owners.any(|other| other.is_about(std::slice::from_ref(path)))
    };
    check.is_about(changed) || changed.iter().any(is_stray_judge)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_outlasts_only_changes_that_are_none_of_the_checks_business() {
        let checks =
            "[checks]\nweb = { run = 'sh web.sh', paths = ['web'] }\napi = { run = 'true', paths = ['api'] }";
        let config = Config::parse(checks).unwrap();
        let bears = |path: &str| bears_on(&config, &config.checks["web"], &[path.to_owned()]);
        assert_eq!(["api/a", "api/tests/a", "README.md"].map(bears), [false; 3]);
        assert_eq!(["web/a", "tests/a", "web.sh", "package.json"].map(bears), [true; 4]);
    }
}
