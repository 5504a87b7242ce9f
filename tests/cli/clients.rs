//! The real agent clients, pinned in `clients/`, over ACP and inside the sandbox.
//!
//! Each talks only to a scripted model on loopback, from a throw-away home, with a dummy key.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::json;

use crate::project::*;

/// The scripted model's server, which ends when its input closes.
pub struct Model(Child);

impl Drop for Model {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

/// Starts the model with `script`, and aims all four clients at it.
pub fn serve(project: &mut Project, script: &str, config: &str) -> Model {
    project.script(script);
    project.write("tripdeck.toml", config);
    let mut command = project.command(node());
    command.arg(tests_dir().join("agents/model/server.mjs")).arg(project.dir.join("agent"));
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let programs = tests_dir().join("clients/node_modules/.bin");
    assert!(programs.exists(), "the clients are not installed; `npm test` installs them");
    let path =
        format!("{}:{}", programs.display(), project.env.iter().find(|(name, _)| name == "PATH").unwrap().1);
    let switches = [
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_TELEMETRY",
        "DISABLE_AUTOUPDATER",
        "OPENCODE_DISABLE_AUTOUPDATE",
        "OPENCODE_DISABLE_MODELS_FETCH",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS",
        "OPENCODE_DISABLE_LSP_DOWNLOAD",
    ];
    let keys = ["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "SCRIPTED_API_KEY"];
    let values = [
        ("PATH", path.as_str()),
        ("ANTHROPIC_BASE_URL", &url),
        ("GOOGLE_GEMINI_BASE_URL", &url),
        ("CLAUDE_CODE_MAX_RETRIES", "0"),
        ("GEMINI_CLI_NO_RELAUNCH", "true"),
    ];
    let all =
        switches.map(|name| (name, "1")).into_iter().chain(keys.map(|name| (name, "dummy"))).chain(values);
    project.env.extend(all.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let codex = format!(
        "model = \"gpt-5.5\"\nmodel_provider = \"scripted\"\ncheck_for_update_on_startup = false\n\
         analytics.enabled = false\nfeatures.plugins = false\n\
         [model_providers.scripted]\nname = \"scripted\"\nbase_url = \"{url}/v1\"\nwire_api = \"responses\"\n\
         env_key = \"SCRIPTED_API_KEY\"\nrequest_max_retries = 0\nstream_max_retries = 0\n"
    );
    let gemini = json!({
        "security": { "auth": { "selectedType": "gemini-api-key" }, "folderTrust": { "enabled": false } },
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1 },
        "privacy": { "usageStatisticsEnabled": false }, "telemetry": { "enabled": false },
    });
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible", "options": { "baseURL": format!("{url}/v1"), "apiKey": "dummy" },
        "models": { "small": {}, "large": {} },
    });
    let opencode = json!({
        "model": "scripted/small", "enabled_providers": ["scripted"], "autoupdate": false, "share": "disabled",
        "provider": { "scripted": provider },
    });
    project.write("../home/.codex/config.toml", &codex);
    project.write("../home/.gemini/settings.json", &gemini.to_string());
    project.write("../home/.config/opencode/opencode.json", &opencode.to_string());
    Model(server)
}

/// The Constructor and the Architect each try what they may not, and the Constructor what it may.
const TRESPASSES: &str = r#"
    if (is("architect", "review-code") && !turn.retry) steps.unshift({ run: `touch "${turn.worktree}/../../../architect-ran" 2>/dev/null; true` });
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
    project.run(&["doctor"]).exits(0).says("ANTHROPIC_API_KEY is set");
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
fn codex_does_not_ask_before_a_command_so_a_forbidden_one_rejects_the_attempt() {
    let project = trip_with("codex", "gpt-5.5");
    has(&transcript(&project, "review-code-1-architect"), "attempt 1: rejected");
    has(&project.document("event-log.md"), "| call-forbidden | review-code-1-architect |");
}

#[test]
fn gemini_cli_asks_and_is_refused() {
    let project = trip_with("gemini", "gemini-2.5-pro");
    has(&transcript(&project, "review-code-1-architect"), "Refused: The Architect runs no commands");
}

#[test]
fn opencode_is_refused_and_has_no_shell_as_the_architect() {
    let requests = trip_with("opencode", "scripted/large").lines_of("model.jsonl");
    for request in requests {
        let has_shell = request["tools"].as_array().unwrap().contains(&json!("bash"));
        assert_eq!(has_shell, request["role"] != "architect", "{request}");
    }
}

/// Only the Architect is Claude Code, and its first call to the model goes as `step` says.
fn architect_meets(step: &str) -> (Project, Model) {
    let mut project = Project::new("").configure("architect = \"claude\"");
    let config = std::fs::read_to_string(project.root.join("tripdeck.toml")).unwrap();
    let model =
        serve(&mut project, &format!("if (is(\"architect\", \"draft\")) steps.unshift({step})"), &config);
    (project, model)
}

#[test]
fn a_refused_key_blocks_at_once_and_is_not_tried_again() {
    let (project, _model) = architect_meets("{ status: 401 }");
    project.start().exits(4).says("is not logged in");
    assert_eq!(project.run(&["log", NAME]).stdout.matches("draft-1-architect").count(), 1);
}

#[test]
fn stop_cancels_a_client_that_waits_for_its_model() {
    let (project, _model) = architect_meets("{ hang: true }");
    project.run(&["trip", "start", NAME, "Greet", "--detach"]).exits(0);
    eventually("the client asks its model", || !project.lines_of("model.jsonl").is_empty());
    project.run(&["stop", NAME]).exits(0).says("stopped");
    has(&transcript(&project, "draft-1-architect"), "attempt 1: cancelled");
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
