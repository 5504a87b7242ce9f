//! Tasks on top of others that wait for the user.

use crate::project::*;

#[test]
fn a_stack_follows_a_change_below_it_and_lands_after_that() {
    let project = Project::for_backlog("", "");
    project.add_task("a", "It lists", &[]);
    project.task("b", "It lists and needs a");
    project.add_task("cc", "It needs b", &["--merge", "--kind", "trip"]);
    project.run(&["backlog", "run"]).exits(0);
    assert_eq!(project.states(), "a done, b done, cc done");
    assert_eq!(project.shown("cc")["stacked_on"].to_string(), r#"["a","b"]"#);
    assert!(!project.run(&["diff", "b"]).stdout.contains("src/a.txt"));
    project.run(&["merge", "b"]).exits(1).says("is stacked on `a`, which must be merged first");

    project.run(&["followup", "a", "Once more"]).exits(0);
    eventually("the top follows", || project.git(&["show", "trip/cc:src/a.txt"]) == "a lead-2");
    project.until_states("a done, b done, cc done");
    project.run(&["merge", "a"]).exits(0);
    project.until_states("a merged, b merged, cc merged");

    assert_eq!(project.landed(), ["a", "b", "cc"]);
    assert_eq!(project.read("list.txt"), "first\na\nb\n");
    assert_eq!(project.git(&["rev-list", "--count", "main"]), "5");
    assert_eq!(project.turns_of("b"), "lead-1 evaluate-1", "its own diff never changed");
}

#[test]
fn the_user_merges_a_whole_stack_with_one_command() {
    let project = Project::for_backlog("", "");
    project.add_task("a", "Add a", &[]);
    project.add_task("b", "It needs a", &[]);
    project.add_task("c", "It needs b", &[]);
    project.run(&["backlog", "run"]).exits(0);

    project.run(&["merge", "c", "b", "a"]).exits(0);
    assert_eq!(project.landed(), ["a", "b", "c"]);
}

#[test]
fn nothing_is_stacked_on_runs_that_conflict_and_discarded_code_never_lands() {
    let project = Project::for_backlog("", "");
    project.add_task("a", "It lists", &[]);
    project.add_task("b", "It lists", &[]);
    project.task("both", "It needs a needs b");
    project.task("top", "It needs a");
    project.run(&["backlog", "run"]).exits(3);
    has(&project.reason_of("both"), "It builds on `b`, which conflicts with the base or `a` in list.txt.");

    project.run(&["discard", "a"]).exits(0);
    assert_eq!(project.states(), "a held, b done, both held, top held");
    project.run(&["merge", "top"]).exits(1).says("`a` was discarded");
    project.run(&["backlog", "run"]).exits(3);
    assert_eq!(project.landed(), [""; 0]);
}

#[test]
fn a_discarded_task_starts_again_and_the_stack_follows_it_and_a_merge_by_hand() {
    let project = Project::for_backlog("", "");
    project.add_task("a", "Add a", &[]);
    project.task("b", "It needs a");
    project.run(&["backlog", "run"]).exits(0);

    project.run(&["discard", "a"]).exits(0);
    project.run(&["backlog", "release", "a"]).exits(0);
    project.run(&["backlog", "run"]).exits(0);
    assert_eq!(project.states(), "a done, b done");

    eventually("the dispatcher ends", || project.backlog()["pid"].is_null());
    project.git(&["merge", "--quiet", "--no-ff", "--no-edit", "loop/a"]);
    project.until_states("a merged, b merged");
}
