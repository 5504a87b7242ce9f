use serde_json::json;

use crate::project::*;

#[test]
fn a_trip_runs_to_done_in_its_own_worktree_and_branch() {
    let project = Project::new(r#"write("usage", '{"cost_usd": 0.1}')"#);
    let main = project.git(&["rev-parse", "HEAD"]);
    let ran = project.start().exits(0).says("greet is done");
    assert!(!ran.stdout.contains('\u{1b}'), "a pipe gets plain lines");
    let (shown, worktree) = (project.show(), project.worktree());
    let expected = json!({
        "version": 1, "name": NAME, "kind": "trip", "status": "done", "reason": null, "pid": null, "cost_usd": 1.1,
        "path": worktree.join(".workaholic/.trips/greet"), "worktree": worktree, "branch": "trip/greet",
    });
    let trip = json!({
        "phase": "complete", "step": "done", "iteration": 0, "instruction": "Greet the visitor",
        "directions": [1], "models": [1], "designs": [1],
    });
    for (actual, expected) in [(&shown, expected), (&shown["trip"], trip)] {
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(actual.get(key), Some(value), "{key}"));
    }
    assert_eq!(shown["trip"]["events"], project.document("event-log.md").lines().count() - 4);
    assert_eq!(project.run(&["list", "--json"]).json(), json!({ "version": 1, "runs": [shown] }));
    assert_eq!(project.code(), "greeting.txt");
    assert_eq!(project.git(&["rev-parse", "HEAD"]), main);
    assert_eq!(project.git(&["status", "--porcelain"]), "?? tripdeck.toml");
    project.assert_clean();
    project.run(&["check", NAME]).exits(0);
    project.run(&["resume", NAME]).exits(0);
    assert_eq!(project.lines_of("turns.jsonl").len(), 11, "resuming a finished trip only reports");
}

#[test]
fn each_commit_holds_one_agents_work_and_log_rows() {
    let project = Project::new(r#"if (turn.task === "prepare") fs.writeFileSync("e2e.sh", "true\n")"#);
    project.start().exits(0);
    for commit in project.git(&["rev-list", "main..trip/greet"]).lines() {
        let subject = project.git(&["log", "-1", "--format=%s", commit]);
        let agent = subject.strip_prefix('[').unwrap().split_once("] ").unwrap().0;
        let log = project.git(&["show", "--format=", commit, "--", "*event-log.md"]);
        let rows: Vec<&str> = log.lines().filter(|line| line.starts_with("+| 20")).collect();
        assert!(
            !rows.is_empty() && rows.iter().all(|row| row.contains(&format!(" | {agent} | "))),
            "{subject}\n{log}"
        );
    }
    assert_eq!(project.authors_of("greeting.txt"), "[Constructor]");
    assert_eq!(project.authors_of("e2e.sh"), "[Planner]");
    assert_eq!(project.authors_of("*round-1-architect.md"), "[Architect]");
}

#[test]
fn the_drafts_run_side_by_side_and_the_gate_waits_for_the_slowest() {
    // No draft ends before all three have begun.
    let project = Project::new(
        r#"if (turn.task === "draft") {
             mark(turn.role);
             for (const role of ["planner", "architect", "constructor"]) await until(role);
             if (turn.role === "architect") await until("go");
           }"#,
    );
    project.start_until("architect");
    eventually("two drafts", || project.subjects().iter().filter(|s| !s.starts_with("[Lead]")).count() == 2);
    let shown = project.show();
    assert_eq!(
        (&shown["status"], &shown["trip"]["step"]),
        (&json!("running"), &json!("artifact-generation"))
    );
    assert!(shown["pid"].is_u64() && shown["cost_usd"].is_null() && project.turns("review-plan").is_empty());
    project.mark("go");
    project.run(&["follow", NAME]).exits(0);
}

#[test]
fn a_command_agent_gets_the_contracts_turn_and_a_prompt_with_absolute_paths() {
    let project = Project::new("").configure("planner = { model = \"large\" }");
    project.start().exits(0);
    let turn = project.turns("review-plan").into_iter().find(|turn| turn["role"] == "planner").unwrap();
    let expected = json!({
        "version": 1, "run": NAME, "protocol": "trip", "attempt": 1, "round": 1, "iteration": 0, "feedback": [],
        "worktree": project.worktree(), "cwd": project.worktree(), "model": "large",
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&turn[key], value, "{key}"));
    let kinds: Vec<_> = turn["outputs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|o| json!([o["kind"], o["required"], o["about"]]))
        .collect();
    assert_eq!(
        json!(kinds),
        json!([["review", true, ["model-v1", "design-v1"]], ["summary", false, []], ["usage", false, []]])
    );
    for turn in project.lines_of("turns.jsonl") {
        let prompt = turn["prompt"].as_str().unwrap();
        let files = turn["inputs"].as_array().unwrap().iter().chain(turn["outputs"].as_array().unwrap());
        // A short diff is in the prompt itself.
        for file in files.filter(|file| file["kind"] != "usage" && file["kind"] != "diff") {
            assert!(file["path"].as_str().unwrap().starts_with(turn["cwd"].as_str().unwrap()));
            has(prompt, file["path"].as_str().unwrap());
        }
        has(prompt, "> Greet the visitor");
    }
}

#[test]
fn each_role_is_told_its_perspective_and_the_two_objectives() {
    let project = Project::new("");
    project.start().exits(0);
    for turn in project.turns("review-plan") {
        let prompt = turn["prompt"].as_str().unwrap();
        let (voice, lens) = match turn["role"].as_str().unwrap() {
            "planner" => ("progressive", "outcome for the business"),
            "architect" => ("neutral", "bridges intent and implementation"),
            _ => ("conservative", "engineering quality and feasibility"),
        };
        [voice, lens, "most benefit", "do no harm", "begin no next step"]
            .iter()
            .for_each(|part| has(prompt, part));
    }
}

#[test]
fn the_planners_first_draft_runs_in_an_empty_folder_outside_the_repository() {
    let project = Project::new("");
    project.start().exits(0);
    let turn = project.turns("draft").into_iter().find(|turn| turn["role"] == "planner").unwrap();
    assert_eq!(turn["listing"], json!([".tripdeck-outbox"]));
    assert!(!turn["prompt"].as_str().unwrap().contains(project.root.to_str().unwrap()));
}

#[test]
fn a_project_can_replace_a_prompt() {
    let project = Project::new("");
    project.write(".tripdeck/prompts/trip/roles/planner.md", "You plan for {{ turn.run }}.\n");
    project.start().exits(0);
    has(project.turns("test")[0]["prompt"].as_str().unwrap(), "You plan for greet.");
}

#[test]
fn a_trip_starts_from_a_subfolder_on_the_base_that_is_named() {
    let project = Project::new("");
    project.git(&["tag", "old"]);
    project.commit("docs/new.md", "New\n");
    let text = "Add \"quotes\" | pipes\n$(touch owned) and 日本語";
    project.run(&["-C", "docs", "trip", "start", NAME, text, "--base", "old"]).exits(0);
    assert!(!project.worktree().join("docs").exists() && !project.worktree().join("owned").exists());
    assert_eq!(project.show()["trip"]["instruction"], text);
}

#[test]
fn the_rehearsal_has_a_revision_an_escalation_a_rollback_and_a_shortcut_and_says_that_it_is_scripted() {
    let project = Project::bare();
    std::fs::remove_file(project.dir.join("home/.gitconfig")).unwrap();
    Ran::of(project.tripdeck(&["rehearse"]).env("TRIPDECK_REHEARSAL_PACE", "0"))
        .exits(0)
        .says("no model runs")
        .says("passes only with the change to");
    let root = project.dir.join("home/.local/share/tripdeck/rehearsals/rehearsal-1");
    let shown = project.run(&["-C", root.to_str().unwrap(), "show", "split-the-bill", "--json"]).json();
    assert_eq!((&shown["status"], &shown["scripted"]), (&json!("done"), &json!(true)));
    assert_eq!(shown["evidence"]["verdict"], "proved");
    let read =
        |name: &str| std::fs::read_to_string(format!("{}/{name}", shown["path"].as_str().unwrap())).unwrap();
    for event in
        ["artifact-revised", "escalated", "artifact-moderated", "rollback-voted", "iteration-started"]
    {
        has(&read("event-log.md"), &format!("| {event} |"));
    }
    has(&read("designs/design-v3.md"), "No model wrote this");
    has(&read("reviews/test-1-planner.md"), "Tripdeck ran the E2E command");
    let improvised =
        Ran::of(project.command("grep").args(["-r", "has no part", shown["path"].as_str().unwrap()]));
    assert_eq!(improvised.stdout, "", "every turn has its scene");
}

#[test]
fn ten_trips_that_start_at_the_same_moment_all_finish() {
    let project = Project::new("");
    let start = |number| project.tripdeck(&["trip", "start", &format!("trip-{number}"), "Greet"]);
    std::thread::scope(|scope| {
        for mut command in (1..=10).map(start) {
            scope.spawn(move || Ran::of(&mut command).exits(0));
        }
    });
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 11);
    project.git(&["fsck", "--no-dangling"]);
}
