//! A night's limits, and carrying on after it was cut short.

use crate::project::*;

#[test]
fn the_nights_budget_stops_every_run_and_the_next_night_carries_on() {
    let project = Project::for_backlog(r#"write("usage", '{"cost_usd": 1}');"#, "");
    ["a", "b", "c"].iter().for_each(|name| project.task(name, "Add it"));

    project
        .run(&["backlog", "run", "--parallel", "1", "--budget", "3"])
        .exits(3)
        .says("reaches its budget of $3.00");
    assert_eq!((project.states().as_str(), project.turn_ids().len()), ("a merged, b held, c queued", 3));

    project.run(&["backlog", "run", "--budget", "9"]).exits(0).says("1 at once");
    assert_eq!(project.turn_ids().len(), 6);
}

#[test]
fn it_starts_and_stops_at_its_times() {
    let project = Project::for_backlog("", "");
    project.task("a", "Add it");
    project.run(&["backlog", "run", "--at", "5h", "--detach"]).exits(0).says("from ");
    has(&project.reason_of("a"), "The backlog starts on");

    project.run(&["backlog", "run", "--until", "1ms"]).exits(3).says("its time to stop");
    assert_eq!(project.turn_ids(), [""; 0]);
    project.run(&["backlog", "run", "--at", "1s"]).exits(0);
}

#[test]
fn three_failures_with_one_cause_pause_it_until_it_is_run_again() {
    let project = Project::for_backlog(r#"if (!marked("fixed")) process.exit(1);"#, "[limits]\nattempts = 1");
    ["a", "b", "c", "d"].iter().for_each(|name| project.task(name, "Add it"));

    project
        .run(&["backlog", "run", "--parallel", "1"])
        .exits(3)
        .says("`a`, `b` and `c` failed in a row with one cause");
    assert_eq!(project.states(), "a held, b held, c held, d queued");

    project.mark("fixed");
    project.run(&["backlog", "run"]).exits(0);
    assert_eq!(project.landed(), ["a", "b", "c", "d"]);
}

#[test]
fn a_pause_holds_everything_and_one_command_carries_on_after_a_shutdown() {
    let project =
        Project::for_backlog(r#"if (turn.run === "b" && once("b.began")) await until("never");"#, "");
    project.task("a", "It waits");
    project.task("b", "Add it");
    project.run(&["backlog", "run", "--parallel", "1", "--detach"]).exits(0);
    project.until("a.waits");
    project.run(&["backlog", "pause"]).exits(0);
    project.mark("go");
    project.until_states("a held, b queued");

    project.run(&["backlog", "run", "--detach"]).exits(0);
    project.until("b.began");
    project.until_states("a merged, b started");
    for pid in [&project.backlog()["pid"], &project.shown("b")["pid"]] {
        project.sh(&format!("kill {pid}"));
    }
    eventually("it is interrupted", || project.shown("b")["status"] == "interrupted");
    project.run(&["summary"]).says("The backlog was interrupted");

    project.run(&["resume", "--all"]).exits(0).says("The backlog continues");
    project.until_states("a merged, b merged");
}

#[test]
fn tasks_that_are_left_keep_their_base_and_new_ones_take_the_branch_that_is_checked_out() {
    let project = Project::for_backlog(r#"write("usage", '{"cost_usd": 1}');"#, "");
    project.git(&["branch", "night"]);
    ["a", "b"].iter().for_each(|name| project.task(name, "Add it"));
    project.run(&["backlog", "run", "--base", "night", "--parallel", "1", "--budget", "2"]).exits(3);

    project.run(&["backlog", "run", "--budget", "9"]).exits(0).says("The base stays night");
    assert_eq!(project.landed(), [""; 0]);

    project.run(&["backlog", "pause"]).exits(0);
    project.task("c", "Add it");
    project.run(&["backlog", "run", "--budget", "2.5"]).exits(0);
    assert_eq!(project.landed(), ["c"]);
}

#[test]
fn the_time_to_stop_ends_a_wait_for_a_provider() {
    let project = Project::for_backlog(r#"write("usage", '{"limited_until": "2099-01-01T00:00:00Z"}');"#, "");
    project.task("a", "Add it");
    project.run(&["backlog", "run", "--until", "5s"]).exits(3).says("its time to stop");
}

#[test]
fn a_task_that_may_merge_by_itself_counts_toward_those_that_wait() {
    let project = Project::for_backlog("", "");
    ["a", "b"].iter().for_each(|name| project.task(name, "It is untested"));

    project.run(&["backlog", "run", "--max-waiting", "1"]).exits(3);

    assert_eq!(project.states(), "a done, b queued");
    has(&project.reason_of("b"), "At most 1 task");
}

#[test]
fn a_release_has_a_failed_task_tried_again_or_says_that_it_cannot() {
    let script = r#"if (turn.run === "a" && !marked("fixed")) process.exit(1);"#;
    let project = Project::for_backlog(script, "[limits]\nattempts = 1");
    project.task("a", "Add it");
    project.task("b", "It cheats");
    project.run(&["backlog", "run"]).exits(3);

    project.mark("fixed");
    project.run(&["backlog", "release", "b"]).exits(1).says("a release would not help");
    project.run(&["backlog", "release", "a"]).exits(0).says("It continues when you run the backlog.");
    project.run(&["backlog", "run"]).exits(3);
    assert_eq!(project.states(), "a merged, b held");
}
