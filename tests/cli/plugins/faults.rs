//! A plugin that gives no answer blocks the run, is named, and costs no agent an attempt.

use super::*;

/// Starts a trip that `unruly` blocks.
#[track_caller]
fn blocked_by(does: &str, at: &str, fault: &str) -> Project {
    let project = Project::new("").with_plugin("unruly", &format!("does = '{does}'\nat = '{at}'"));
    project.start().exits(4).says("The plugin `unruly` 1.0.0").says(fault).says("--reload");
    assert_eq!(project.show()["status"], "blocked");
    project
}

#[track_caller]
fn goes_on(project: &Project) {
    project.run(&["resume", NAME, "--reload"]).exits(0);
    assert_eq!(project.code(), "greeting.txt");
    assert_eq!((project.turns("draft").len(), project.turns("implement").len()), (3, 1));
}

#[test]
fn one_that_loops_for_ever_is_stopped() {
    let project = blocked_by("loop", "diff", "ran past its time limit");
    project.plugin(&["disable", "unruly"]).exits(0);
    goes_on(&project);
}

#[test]
fn one_that_grows_without_end_is_stopped() {
    let project = blocked_by("grow", "changes", "memory limit");
    project.plugin(&["enable", "unruly", "at=nowhere"]).exits(0);
    goes_on(&project);
}

#[test]
fn one_that_floods_its_output_is_cut_off() {
    let project = blocked_by("flood", "document", "output limit");
    project.plugin(&["disable", "unruly"]).exits(0);
    goes_on(&project);
}

#[test]
fn one_that_fails_before_a_turn_starts_none() {
    let project = blocked_by("fail", "instructions", "the moon is wrong");
    assert!(project.turns("draft").is_empty());
    project.plugin(&["disable", "unruly"]).exits(0);
    goes_on(&project);
}

#[test]
fn one_that_traps_stays_with_the_run_until_it_is_reloaded() {
    let project = blocked_by("trap", "done", "out of cheese");
    project.plugin(&["upgrade", "unruly", &component("unruly-mended"), "--yes"]).exits(0);
    project.run(&["resume", NAME]).exits(4).says("`unruly` 1.0.0");
    goes_on(&project);
}

#[test]
fn one_that_is_not_installed_blocks_until_it_is() {
    let project = Project::new("").configure("[plugins.secret-scan]");
    project
        .start()
        .exits(4)
        .says("`secret-scan` is switched on, but not installed")
        .says("tripdeck plugin sync");
    project.plugin(&["sync", "--yes"]).exits(0);
    goes_on(&project);
}

#[test]
fn a_run_keeps_its_own_copy_and_blocks_if_that_is_lost() {
    let project = Project::new("").with_plugin("unruly", "does = 'ask'\nat = 'done'");
    project.run(&["trip", "start", NAME, "Greet the visitor", "--ask-plan"]).exits(3);
    project.plugin(&["remove", "unruly"]).exits(0);
    project.plugin(&["disable", "unruly"]).exits(0);
    project.run(&["approve", NAME]).exits(3).says("Not at done");

    let copy = project.store().join(format!("plugins/{}.wasm", project.digest_of(&component("unruly"))));
    fs::remove_file(copy).unwrap();
    project.run(&["approve", NAME]).exits(4).says("`unruly` 1.0.0 has gone missing");
    goes_on(&project);
}
