//! Adding tasks and changing them, and a night with each kind.

use crate::project::*;

#[test]
fn each_kind_starts_after_what_it_needs_and_lands_once() {
    let project = Project::for_backlog("", "[gates]\nrelease = \"auto\"");
    project.task("one", "Add one");
    project.add_task("two", "Add two that needs one", &["--merge", "--kind", "loop"]);
    project.add_task("three", "Add three that needs two", &["--merge", "--kind", "trip"]);
    project.add_task("T-4", "Add four that needs one", &["--merge", "--kind", "ticket"]);
    project.add_task("five", "Add five", &[]);
    assert_eq!(project.states(), "one queued, two queued, three queued, T-4 queued, five queued");

    project.run(&["backlog", "run"]).exits(0).says("4 landed, 1 waiting for you");

    assert_eq!(project.states(), "one merged, two merged, three merged, T-4 merged, five done");
    assert_eq!(project.listing("src"), "T-4.txt base.txt one.txt three.txt two.txt");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(project.git(&["rev-list", "--count", "main"]), "6");
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 2, "only `five` still has one");
    eventually("the dispatcher ends", || project.backlog()["pid"].is_null());
    let turns = project.turn_ids().len();
    project.run(&["backlog", "run"]).exits(0);
    assert_eq!(project.turn_ids().len(), turns);
}

#[test]
fn a_fix_that_fails_its_checks_gets_further_iterations_before_it_asks() {
    let project = Project::for_backlog("", "");
    project.task("first", "It claims");
    project.task("yields", "It claims and needs first");
    project.task("stubborn", "It insists and needs first");

    project.run(&["backlog", "run"]).exits(3);

    assert_eq!(project.states(), "first merged, yields merged, stubborn held");
    assert_eq!(project.turns_of("stubborn").matches("lead").count(), 3);
}

#[test]
fn what_cannot_be_a_task_is_refused_and_nothing_is_stored() {
    let project = Project::for_backlog("", "");
    project.task("one", "Add one");
    project.task("two", "Add two that needs one");
    let before = project.backlog();
    for (arguments, words) in [
        (&["add", "Three", "--after", "on"][..], "Did you mean `one`?"),
        (&["add", "Three", "--name", "ONE"], "taken by another task"),
        (&["add", " "], "blank"),
        (&["add", "Three", "--kind", "trips"], "Did you mean `trip`?"),
        (&["add", "Three", "--kind", "trip", "--name", "Three"], "cannot name a trip"),
        (&["add", "Three", "--name", "../three"], "cannot name a run"),
        (&["add", "Three", "--agent", "nobody"], "no agent `nobody`"),
        (&["edit", "one", "--after", "two"], "`one` comes after `two` comes after `one`"),
        (&["drop", "one"], "`two` would lose a dependency"),
        (&["hold", "two", "three"], "no task `three`"),
        (&["run", "--until", "7"], "is not a time"),
        (&["run", "--parallel", "0"], "no task could start"),
    ] {
        project.run(&[&["backlog"], arguments].concat()).exits(1).says(words);
    }
    assert_eq!(project.backlog(), before);
}

#[test]
fn tasks_are_imported_edited_reordered_held_and_dropped() {
    let project = Project::for_backlog("", "");
    project.write("../night.md", "\u{feff}# Tonight\r\n\r\n1. [x] Old\r\n2. Add one\r\n3. Add two (after 2)\r\n4. Add two, again\r\n5. ???\r\n");
    project
        .run(&["backlog", "import", "../night.md", "--merge"])
        .exits(0)
        .says("Added 4 tasks")
        .says("1 item marked as done");
    project.run(&["backlog", "import", "../night.md"]).exits(0).says("4 items in the backlog already");
    assert_eq!(project.backlog()["tasks"][1]["after"][0], "add-one");

    project
        .run(&["backlog", "edit", "add-two", "--text", "Add two that needs add-one", "--budget", "2"])
        .exits(0);
    project.write("../night.md", "## First\n- Add one\n  - Quickly\n## Then\n- Add two");
    project
        .run(&["backlog", "import", "../night.md"])
        .exits(0)
        .says("Added 0 tasks")
        .says("a different text for `add-one` and `add-two`");
    project.run(&["backlog", "move", "task"]).exits(0);
    project.run(&["backlog", "drop", "add-two-again"]).exits(0);
    project.run(&["backlog", "hold", "add-one"]).exits(0);
    project.run(&["backlog", "run"]).exits(3);
    assert_eq!(project.states(), "task merged, add-one held, add-two held");
    assert_eq!(project.reason_of("add-two"), "It comes after `add-one`, which is held.");

    project.run(&["backlog", "release", "add-one"]).exits(0);
    project.run(&["backlog", "run"]).exits(0);
    assert_eq!(project.landed(), ["task", "add-one", "add-two"]);
    project.run(&["backlog", "edit", "task", "--text", "Other"]).exits(1).says("has started");
    project.run(&["discard", "task"]).exits(0);
    project.run(&["backlog", "drop", "--merged"]).exits(0).says("Dropped 3 tasks");
}

#[test]
fn an_agents_proposal_is_held_until_the_user_accepts_it() {
    let script = r#"if (turn.task === "tasks") {
        write("usage", '{"cost_usd": 0.25}');
        write("tasks", turn.attempt === 1 ? "1. Add one (after 2)\n2. Add two" : "1. Add one\n2. Add two that needs add-one (after 1)");
    }"#;
    let project = Project::for_backlog(script, "");
    project.write("draft.txt", "Mine.");

    project
        .run(&["backlog", "plan", "Count to two", "--merge"])
        .exits(0)
        .says("(after add-one)")
        .says("$0.50");

    let turns = project.turns("tasks");
    has(turns[0]["prompt"].as_str().unwrap(), "> Count to two");
    assert!(
        !turns[0]["listing"].to_string().contains("draft.txt")
            && turns[0]["listing"].to_string().contains("check.sh")
    );
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
    project.run(&["backlog", "run"]).exits(3).says("you have not accepted it yet");
    project.run(&["backlog", "accept"]).exits(0);
    project.run(&["backlog", "run"]).exits(0).says("$0.50");
    assert_eq!(project.landed().len(), 2);
}

#[test]
fn what_would_stop_every_task_is_said_in_the_evening() {
    let mut project = Project::for_backlog("", "[sandbox]\nhosts = [\"example.invalid\"]");
    project.set("TRIPDECK_TRUST", "0");
    project.task("one", "Add one");
    project.run(&["backlog", "run", "--at", "5h", "--detach"]).exits(1).says("you have not agreed");
    assert!(project.backlog()["night"].is_null());
}
