//! The merge queue, and reverting.

use crate::project::*;

#[test]
fn conflicts_are_predicted_and_each_goes_back_to_its_builder_once() {
    let project = Project::for_backlog("", "");
    ["a", "b", "c"].iter().for_each(|name| project.finish_fix(name, "It lists"));
    project.finish_fix("d", "Add d");
    project.run(&["list"]).says("a and b conflict with each other in list.txt.").says("b and c conflict");

    project.run(&["merge", "--ready"]).exits(0).says("a and c conflict").says("Merged c into main");

    assert_eq!(project.landed(), ["a", "d", "b", "c"]);
    assert_eq!(project.read("list.txt").lines().count(), 4);
    assert_eq!(project.turns_of("c"), "lead-1 evaluate-1 lead-2 evaluate-2");
    project.run(&["merge", "--ready"]).exits(0).says("No run is ready");
}

#[test]
fn runs_that_fail_together_go_back_a_bounded_number_of_times_while_others_go_on() {
    let project = Project::for_backlog("", "[merge]\nattempts = 1");
    for (name, text) in [("a", "It claims"), ("b", "It claims"), ("c", "It insists"), ("d", "Add d")] {
        project.finish_fix(name, text);
    }
    project.run(&["merge", "d", "a", "c", "b"]).exits(3).says("c is not merged");

    assert_eq!(project.landed(), ["d", "a", "b"]);
    has(project.turns("lead").last().unwrap()["prompt"].as_str().unwrap(), "claims FAILS");
    project.sh("sh check.sh");

    project.run(&["discard", "c"]).exits(0);
    project.write("tripdeck.toml", &project.read("tripdeck.toml").replace("attempts = 1", "attempts = 0"));
    ["e", "f"].iter().for_each(|name| project.finish_fix(name, "It lists"));
    project
        .run(&["merge", "e", "f"])
        .exits(3)
        .says("It conflicts with main in list.txt.")
        .says("which is the limit");
    assert_eq!(project.turns_of("f"), "lead-1 evaluate-1");
}

#[test]
fn a_task_merges_by_itself_only_if_nothing_is_in_doubt() {
    let script = r#"if (turn.run === "asks" && turn.task === "lead" && once("asked")) write("questions", "1. Which one?");"#;
    let project = Project::for_backlog(script, "");
    for (name, text) in
        [("cheat", "It cheats"), ("unread", "It is untested"), ("asks", "Add one"), ("sound", "Add one")]
    {
        project.task(name, text);
    }
    project.run(&["backlog", "run"]).exits(3);
    assert_eq!(project.states(), "cheat held, unread done, asks held, sound merged");
    has(&project.reason_of("unread"), "its evidence is unchecked");

    project.run(&["approve", "cheat"]).exits(0);
    project.run(&["approve", "asks"]).exits(0);
    project.until_states("cheat done, unread done, asks done, sound merged");
    has(&project.reason_of("cheat"), "its evidence is disputed");
    has(&project.reason_of("asks"), "an agent had to ask you");
    assert_eq!(project.landed(), ["sound"]);
}

#[test]
fn the_team_can_demand_proof_and_a_flaky_check_is_a_doubt() {
    let script = r#"if (turn.task === "lead" && turn.run === "plain") { fs.rmSync("tests/plain.sh"); fs.rmSync("src/plain.txt"); fs.appendFileSync("src/base.txt", "more\n"); }"#;
    let project = Project::for_backlog(script, "[merge]\nevidence = \"proved\"");
    let once = project.dir.join("agent/flaked");
    project.commit(
        "tests/flaky.sh",
        &format!("[ ! -e src/shaky.txt ] || [ -e {once:?} ] || {{ touch {once:?}; false; }}\n"),
    );
    ["plain", "shaky", "proved"].iter().for_each(|name| project.task(name, "Add it"));

    project.run(&["backlog", "run"]).exits(0);

    assert_eq!(project.states(), "plain done, shaky done, proved merged");
    has(&project.reason_of("plain"), "its evidence is checked, and the team asks for proved");
    has(&project.reason_of("shaky"), "the check `test` is flaky");
}

#[test]
fn the_users_uncommitted_work_is_waited_for_and_the_night_goes_on() {
    let project = Project::for_backlog("", "");
    project.write("list.txt", "mine\n");
    project.task("a", "It lists");
    project.task("b", "It needs a");
    project.task("c", "Add c");

    project.run(&["backlog", "run"]).exits(3).says("are in the way: list.txt");
    assert_eq!(
        (project.states().as_str(), project.read("list.txt").as_str()),
        ("a held, b done, c merged", "mine\n")
    );

    project.git(&["stash", "--quiet"]);
    project.until_states("a merged, b merged, c merged");
}

#[test]
fn a_base_that_the_user_has_broken_costs_no_turn() {
    let project = Project::for_backlog("", "");
    ["a", "b"].iter().for_each(|name| project.finish_fix(name, "Add it"));
    project.commit("src/base.txt", "broken\n");

    project.run(&["merge", "a", "b"]).exits(3).says("main fails `test` even without `a`");
    project.commit("src/base.txt", "base again\n");

    eventually("both are merged", || project.landed().len() == 2);
    assert_eq!(project.turn_ids().len(), 4);
}

#[test]
fn a_check_that_was_added_since_judges_the_merge() {
    let project = Project::for_backlog("", "");
    project.finish_fix("a", "Add it");
    project.finish_fix("b", "It lists");
    project.commit(
        "tripdeck.toml",
        &format!("{}short = \"! grep -q b list.txt\"\n", project.read("tripdeck.toml")),
    );

    project.run(&["merge", "a", "b"]).exits(3);
    assert_eq!(project.landed(), ["a"]);
}

#[test]
fn a_revert_is_checked_and_the_queue_does_not_undo_it() {
    let script = r#"if (turn.run === "b" && turn.task === "lead") put("tests/b.sh", "test -e src/a.txt && grep -q b src/b.txt\n");"#;
    let project = Project::for_backlog(script, "");
    project.task("a", "Add a");
    project.task("b", "It needs a");
    project.run(&["backlog", "run"]).exits(0);

    assert_eq!(project.landed(), ["a", "b"]);

    project.run(&["revert", "a"]).exits(1).says("Without `a`, main fails `test`");
    project.run(&["revert", "b"]).exits(0);
    project.run(&["revert", "b"]).exits(1).says("is not merged");

    assert_eq!(project.listing("src"), "a.txt base.txt");
    has(&project.git(&["log", "-1", "--format=%B"]), "Revert \"Add the part called b\"");
    project.run(&["backlog", "run"]).exits(3).says("Reverted");
    project.run(&["merge", "--ready"]).exits(0).says("No run is ready");
    assert_eq!(project.reason_of("b"), "It was merged, and then reverted.");
    project.run(&["merge", "b"]).exits(0);
    assert_eq!(project.states(), "a merged, b merged");
}

#[test]
fn a_task_does_not_merge_by_itself_once_what_it_comes_after_is_reverted() {
    let project = Project::for_backlog("", "");
    project.task("a", "Add a");
    project.task("b", "It waits and needs a");
    project.run(&["backlog", "run", "--detach"]).exits(0);
    project.until("b.waits");

    project.run(&["revert", "a"]).exits(0);
    project.mark("go");

    project.until_states("a held, b done");
    has(&project.reason_of("b"), "it comes after `a`, which was reverted");
}

#[test]
fn nothing_is_stacked_on_a_broken_base_and_a_task_that_began_on_one_follows_its_fix() {
    let project = Project::for_backlog("", "");
    project.task("a", "It waits");
    project.task("b", "It needs a");
    project.run(&["backlog", "run", "--detach"]).exits(0);
    project.until("a.waits");
    project.commit("src/base.txt", "broken\n");
    project.task("c", "Add c");
    project.mark("go");
    project.until_states("a held, b held, c held");
    assert_eq!(project.turns_of("b"), "");

    project.commit("src/base.txt", "base again\n");
    project.run(&["backlog", "run"]).exits(0);
    assert_eq!(project.states(), "a merged, b merged, c merged");
}

#[test]
fn a_task_that_is_taken_out_of_the_queue_does_not_join_it_again() {
    let project = Project::for_backlog("", "");
    project.write("list.txt", "mine\n");
    project.task("a", "It lists");
    project.run(&["backlog", "run"]).exits(3).says("are in the way");

    project.run(&["backlog", "unqueue", "a"]).exits(0);
    project.run(&["backlog", "unqueue", "a"]).exits(1).says("is not in the merge queue");
    project.git(&["stash", "--quiet"]);
    project.run(&["backlog", "run"]).exits(0);

    assert_eq!((project.states().as_str(), project.landed().len()), ("a done", 0));
}
