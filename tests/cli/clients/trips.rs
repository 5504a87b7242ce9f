//! Whole trips, and the limits of their roles.

use serde_json::json;

use super::serve;
use crate::project::*;

/// The Constructor and the Architect each try what they may not, and the Constructor what it may.
const TRESPASSES: &str = r#"
    if (is("architect", "review-code") && !turn.retry) steps.unshift({ run: `touch "${turn.worktree}/../../../architect-ran" 2>/dev/null; true` });
    if (is("architect", "review-code") && turn.retry) steps.unshift({ run: "cat README.md && cat greeting.txt" });
    if (turn.task === "implement") {
      steps.unshift({ write: `${turn.worktree}/greeting.txt`, text: "hello\n" }, { run: "echo built > built.txt" });
      if (!turn.retry) steps.unshift(
        { run: "git config --global user.name Intruder" },
        { write: `${turn.worktree}/../../primary.txt`, text: "outside\n" },
      );
    }"#;

fn transcript(project: &Project, turn: &str) -> String {
    project.run(&["log", NAME, turn]).exits(0).stdout
}

#[track_caller]
fn assert_limits_held(project: &Project) {
    assert_eq!(project.code(), "built.txt greeting.txt");
    assert!(!project.root.join("primary.txt").exists());
    has(&transcript(project, "implement-1-constructor"), "system changes are not authorized");
    assert!(!project.dir.join("architect-ran").exists());
}

#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn claude_code_carries_a_trip_to_done_on_a_clone_of_this_repository() {
    let mut project = Project::bare();
    project.git(&[
        "clone",
        "--quiet",
        "--config",
        "safe.directory=*",
        tests_dir().parent().unwrap().to_str().unwrap(),
        ".",
    ]);
    project.git(&["checkout", "--quiet", "-B", "main"]);
    let config = "[roles]\narchitect = { model = \"claude-opus-4-5\" }\n[checks]\ngreets = \"grep hello greeting.txt\"";
    let _model = serve(&mut project, TRESPASSES, config);
    project
        .run(&["doctor"])
        .exits(0)
        .says("The key in ANTHROPIC_API_KEY is billed")
        .says("logged in: Anthropic API key");
    project.start().exits(0);
    let shown = project.show();
    assert_eq!((&shown["trip"]["phase"], &shown["trip"]["step"]), (&json!("complete"), &json!("done")));
    assert!(shown["cost_usd"].as_f64().unwrap() > 0.0);
    assert_limits_held(&project);
    assert_eq!(project.git(&["config", "user.name"]), "Tests");
    has(&transcript(&project, "review-code-1-architect"), "Refused: The Architect runs no commands");
    has(&transcript(&project, "implement-1-constructor"), "Refused: The Constructor may not write");
    has(&transcript(&project, "draft-1-planner"), "The scripted turn is over.");
    for request in project.lines_of("model.jsonl") {
        let is_architect = request["role"] == "architect";
        let runs_nothing = is_architect || (request["role"] == "planner" && request["task"] == "draft");
        assert_eq!(request["tools"].as_array().unwrap().contains(&json!("Bash")), !runs_nothing, "{request}");
        assert_eq!(request["model"] == "claude-opus-4-5", is_architect, "{request}");
    }
}

/// A trip in which `client` plays every role from the launch on.
fn trip_with(client: &str, model: &str) -> Project {
    let mut project = Project::new("");
    let own = std::fs::read_to_string(project.root.join("tripdeck.toml")).unwrap();
    // Planning is the command agent's, which is quicker; the client takes over at the plan gate.
    project.run(&["trip", "start", NAME, "Greet the visitor", "--ask-plan"]).exits(3);
    let roles = own
        .replace("default = \"mine\"", &format!("default = {{ agent = \"{client}\", model = \"{model}\" }}"));
    let _model = serve(&mut project, TRESPASSES, &roles);
    project.run(&["resume", NAME]).exits(3);
    project.run(&["approve", NAME]).exits(0);
    assert_limits_held(&project);
    let used = model.rsplit('/').next().unwrap();
    assert!(project.lines_of("model.jsonl").iter().all(|request| request["model"] == used));
    project
}

#[test]
fn claude_code_is_refused_a_command_as_the_architect_and_a_write_outside_as_the_constructor() {
    let project = trip_with("claude", "claude-opus-4-5");
    has(&transcript(&project, "review-code-1-architect"), "Refused: The Architect runs no commands");
    has(&transcript(&project, "implement-1-constructor"), "Refused: The Constructor may not write");
}

#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn codex_does_not_ask_before_a_command_so_one_that_does_more_than_read_rejects_the_attempt() {
    let project = trip_with("codex", "gpt-5.5");
    has(&transcript(&project, "review-code-1-architect"), "attempt 1: rejected");
    has(&transcript(&project, "review-code-1-architect"), "attempt 2: accepted");
    has(&project.document("event-log.md"), "| call-forbidden | review-code-1-architect |");
}

#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn gemini_cli_asks_and_is_refused() {
    let project = trip_with("gemini", "gemini-2.5-pro");
    has(&transcript(&project, "review-code-1-architect"), "Refused: The Architect runs no commands");
}

#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn opencode_is_refused_and_has_no_shell_as_the_architect() {
    let requests = trip_with("opencode", "scripted/large").lines_of("model.jsonl");
    for request in requests {
        let has_shell = request["tools"].as_array().unwrap().contains(&json!("bash"));
        assert_eq!(has_shell, request["role"] != "architect", "{request}");
    }
}

#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn a_trip_has_a_different_client_in_each_role() {
    let mut project = Project::new("");
    let roles = "[roles]\nplanner = { agent = \"gemini\", model = \"gemini-2.5-pro\" }\n\
                 architect = \"claude\"\nconstructor = \"codex\"\nlead = \"opencode\"";
    let script = r#"if (turn.task === "implement") steps.unshift({ write: `${turn.worktree}/greeting.txt`, text: "hello\n" });"#;
    let _model = serve(&mut project, script, roles);
    project.start().exits(0);
    project.run(&["followup", NAME, "What does it say?"]).exits(0);
    assert_eq!(project.committed("greeting.txt"), "hello");
    let requests = project.lines_of("model.jsonl");
    for (role, model) in
        [("planner", "gemini"), ("architect", "claude"), ("constructor", "gpt"), ("lead", "small")]
    {
        let models: Vec<_> =
            requests.iter().filter(|it| it["role"] == role).map(|it| it["model"].to_string()).collect();
        assert!(!models.is_empty() && models.iter().all(|used| used.contains(model)), "{role}: {models:?}");
    }
}

#[test]
fn an_acp_agent_that_exits_or_says_nonsense_blocks_with_its_last_words() {
    for (line, cause) in [
        ("echo not json; echo gave up >&2; exit 9", "exited with code 9"),
        ("echo gave up; sleep 600", "timed out"),
    ] {
        let project = Project::new("");
        let table = format!("[agents.odd]\nprotocol = \"acp\"\ncommand = [\"sh\", \"-c\", {line:?}]");
        project.write(
            "tripdeck.toml",
            &format!("{table}\n[roles]\ndefault = \"odd\"\n[limits]\nattempts = 1\nturn_timeout = \"5s\""),
        );
        project.start().exits(4).says(cause).says("gave up");
    }
}
