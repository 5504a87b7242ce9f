//! The person's own edits: takeover, handback, and a merge on their word.

use super::*;

#[test]
fn edits_are_committed_as_the_persons_and_only_the_judging_is_repeated() {
    for ((name, worktree), tasks) in trip_only_in_full(KINDS.into_iter().zip([
        "review-code test",
        "evaluate",
        "qa release review-code test",
    ])) {
        let project =
            Project::new("").configure(&format!("{RELEASES}\n[checks]\nlogs = \"cat greeting.txt\""));
        project.begin(name, &[]).exits(0);
        project
            .run(&["takeover", name])
            .exits(0)
            .says(&worktree.replace("../trees", project.trees().to_str().unwrap()));
        project.write(&format!("{worktree}/greeting.txt"), "by hand\n");
        assert_eq!(project.shown(name)["taken_over"], true);
        for refused in [&["resume", name][..], &["followup", name, "More"], &["update", name]] {
            project.run(refused).exits(1).says(&format!("tripdeck handback {name}"));
        }
        assert_eq!(
            project.tasks_of(|| drop(project.run(&["handback", name]).exits(0).says("kept as the user's"))),
            tasks
        );
        project.run(&["merge", name]).exits(0);
        assert_eq!(project.read("greeting.txt"), "by hand\n");
    }
}

#[test]
fn a_takeover_lets_the_turn_finish_and_nothing_starts_until_the_handback() {
    let project = Project::new(r#"if (turn.task === "review-code" && once("begun")) await until("go")"#);
    project.start_until("begun");
    let mut takeover = project.tripdeck(&["takeover", NAME]).spawn().unwrap();
    eventually("it is asked to pause", || project.show()["taken_over"] == true);
    project.run(&["handback", NAME]).exits(5).says("still finishing");
    project.mark("go");
    assert!(takeover.wait().unwrap().success());
    assert_eq!((project.show()["status"].as_str(), project.turns("test").len()), (Some("paused"), 0));
    project.write("../trees/greet/mine.txt", "by hand\n");
    assert_eq!(project.tasks_of(|| drop(project.run(&["handback", NAME]).exits(0))), "review-code test");
    assert_eq!(project.authors_of("mine.txt"), "[Person]");
}

#[test]
fn an_edit_made_while_a_turn_waits_for_its_provider_is_the_persons_however_the_wait_ends() {
    for ending in ["by itself", "stop", "kill"] {
        let limit = r#"write("usage", JSON.stringify({limited_until: "2099-01-01T00:00:00Z"}))"#;
        let project = Project::new(&format!(r#"if (turn.task === "lead" && once("limited")) {limit}"#));
        project.begin("loop", &["--detach"]).exits(0);
        eventually("it waits", || {
            project.shown("loop")["reason"].as_str().is_some_and(|reason| reason.contains("limit"))
        });
        project.write("../trees/loop/mine.txt", "by hand\n");
        match ending {
            "stop" => drop(project.run(&["stop", "loop"]).exits(0)),
            "kill" => project.kill_runner("loop"),
            _ => {}
        }
        project.sh("rm -r ../home/.local/share/tripdeck/holds");
        project.run(&[if ending == "by itself" { "follow" } else { "resume" }, "loop"]).exits(0);
        assert_eq!(
            project.git(&["log", "--format=%s", "loop/loop", "--", "mine.txt"]),
            "Keep the changes made by hand in the worktree"
        );
    }
}

#[test]
fn an_edit_made_while_reviewers_wait_is_the_persons_and_what_a_hook_leaves_is_not() {
    let limit = r#"write("usage", JSON.stringify({limited_until: "2099-01-01T00:00:00Z"}))"#;
    let project = Project::new(&format!(r#"if (turn.task === "review-plan" && !marked("free")) {limit}"#));
    project.executable(".git/hooks/post-commit", "date +%N > from-hook.txt");
    project.begin(NAME, &["--detach"]).exits(0);
    eventually("they wait", || {
        project.show()["reason"].as_str().is_some_and(|reason| reason.contains("limit"))
    });
    project.write("../trees/greet/mine.txt", "by hand\n");
    project.run(&["pause", NAME]).exits(0);
    eventually("it pauses", || project.show()["status"] == "paused");
    assert_eq!(project.read("../trees/greet/mine.txt"), "by hand\n");
    project.mark("free");
    project.sh("rm -r ../home/.local/share/tripdeck/holds");
    project.run(&["resume", NAME]).exits(0);
    assert_eq!(project.code(), "greeting.txt mine.txt");
}

#[test]
fn an_edit_made_while_the_checks_wait_for_a_place_is_the_persons() {
    let script = r#"if (turn.task === "lead") { mark("begun"); await until("go"); }"#;
    let project = Project::new(script).configure("[checks]\nsays = \"grep hello greeting.txt\"");
    project.own_settings("[limits]\nprocesses = 1");
    project.begin("loop", &["--detach"]).exits(0);
    project.until("begun");
    let place = std::fs::File::open(project.dir.join("home/.local/share/tripdeck/places/0")).unwrap();
    // The commit between the turn and the checks waits until the place is ours.
    project.executable(
        ".git/hooks/pre-commit",
        &format!("until [ -e '{}/agent/taken' ]; do sleep 0.05; done", project.dir.display()),
    );
    project.mark("go");
    place.lock().unwrap();
    project.mark("taken");
    eventually("they wait", || {
        project.shown("loop")["reason"].as_str().is_some_and(|reason| reason.contains("slots"))
    });
    project.write("../trees/loop/mine.txt", "by hand\n");
    drop(place);
    project.run(&["follow", "loop"]).exits(0);
    assert_eq!(
        project.git(&["log", "--format=%s", "loop/loop", "--", "mine.txt"]),
        "Keep the changes made by hand in the worktree"
    );
}

#[test]
fn a_merge_without_a_new_review_is_logged_and_still_checked() {
    for (name, worktree) in KINDS {
        let project =
            Project::new("").configure(&format!("{RELEASES}\n[checks]\nsays = \"grep hello greeting.txt\""));
        project.begin(name, &[]).exits(0);
        let edit = |text: &str| {
            project.write(&format!("{worktree}/greeting.txt"), text);
            (name == "T-1").then(|| project.git(&["-C", worktree, "commit", "-qam", "Mine"]));
        };
        edit("goodbye\n");
        project.run(&["merge", name]).exits(1).says("--without-review");
        project.run(&["merge", name, "--without-review"]).exits(1).says("fails `says`");
        edit("hello by hand\n");
        assert_eq!(project.tasks_of(|| drop(project.run(&["merge", name, "--without-review"]).exits(0))), "");
        assert_eq!(project.read("greeting.txt"), "hello by hand\n");
        has(&project.git(&["log", "-1", "--format=%B"]), "merged without a new review");
        let shown = project.shown(name);
        assert_eq!(
            (shown["status"].as_str(), shown["merged"]["into"].as_str()),
            (Some("done"), Some("main"))
        );
        has(
            &project.sh(&format!("grep -rh 'without a new review' '{}'", shown["path"].as_str().unwrap())),
            "The user asked",
        );
    }
}

#[test]
fn only_a_review_can_be_waived_and_the_persons_checkout_needs_no_takeover() {
    let project = Project::new("").configure("[gates]\nplan = \"ask\"");
    project.start().exits(3);
    project.run(&["merge", NAME, "--without-review"]).exits(1).says("is not done");
    project.run(&["loop", "init", "Greet."]).exits(0);
    for verb in ["takeover", "update"] {
        project.run(&[verb, "loop"]).exits(1).says("your own checkout");
    }
}

#[test]
fn a_takeover_after_a_crash_clears_the_agents_half_away_first_and_keeps_the_persons_edits() {
    let project = Project::new(
        r#"if (turn.task === "implement" && once("begun")) { fs.writeFileSync("half.txt", "half"); once("written"); await until("never"); }"#,
    );
    project.start_until("written");
    project.kill_runner(NAME);
    project.run(&["takeover", NAME]).exits(0);
    assert!(!project.root.join("../trees/greet/half.txt").exists());
    project.write("../trees/greet/mine.txt", "by hand\n");
    project.run(&["handback", NAME]).exits(0);
    assert_eq!(project.authors_of("mine.txt"), "[Person]");
}
