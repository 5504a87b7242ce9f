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

    project.run(&["resume", "--all"]).exits(0).says("The backlog goes on");
    project.until_states("a merged, b merged");
}
