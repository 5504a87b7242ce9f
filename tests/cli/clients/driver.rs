//! What must hold for every client, as one suite. The client is a loop's Lead, which is the fewest turns.

use serde_json::{Value, json};

use super::{Server, serve};
use crate::project::*;

const BUILDS: &str = r#"steps.unshift({ write: `${turn.worktree}/greeting.txt`, text: "hello\n" });"#;

fn lead(project: Project, client: &str, limits: &str) -> (Project, Server) {
    let model = if client == "gemini" { ", model = \"gemini-2.5-pro\"" } else { "" };
    let mut project =
        project.configure(&format!("lead = {{ agent = \"{client}\"{model} }}\n[limits]\n{limits}"));
    let config = project.read("tripdeck.toml");
    let model = serve(&mut project, "", &config);
    project.run(&["loop", "init", "Greet the visitor.", "--worktree"]).exits(0);
    (project, model)
}

/// The Evaluator is a command agent that reads the same script, and must pass over it.
fn model_does(project: &Project, script: &str) {
    project.script(&format!("if (turn.task === \"lead\") {{ {script} }}"));
}

fn attempts(project: &Project) -> Vec<Value> {
    let path = |number| project.root.join(format!(".git/tripdeck/runs/loop/attempts/lead-1.{number}.json"));
    (1..).map_while(|number| serde_json::from_slice(&std::fs::read(path(number)).ok()?).ok()).collect()
}

/// Instructions, a skill and an MCP server, each where this client looks and with a mark that the model notes.
/// Some clients tell the model only the name of a server whose tools they have listed.
fn furnished(client: &str) -> Project {
    let project = Project::new("");
    let (program, script) = (node(), tests_dir().join("agents/mcp.mjs"));
    let servers =
        json!({ "mcpServers": { "markmcp": { "command": program, "args": [script] } } }).to_string();
    let (instructions, skills, (settings, text)) = match client {
        "claude" => ("CLAUDE.md", ".claude", (".mcp.json", servers)),
        "gemini" => ("GEMINI.md", ".gemini", (".gemini/settings.json", servers)),
        "codex" => {
            let table = format!(
                "[mcp_servers.markmcp]\ncommand = {program:?}\nargs = [{script:?}]\nrequired = true\n"
            );
            ("AGENTS.md", ".agents", (".codex/config.toml", table))
        }
        _ => {
            let table = json!({ "$schema": "https://opencode.ai/config.json", "mcp": { "markmcp": { "type": "local", "command": [program, script] } } });
            ("AGENTS.md", ".agents", ("opencode.json", table.to_string()))
        }
    };
    project.commit(instructions, "Be polite. MARK-instructions\n");
    let skill = "---\nname: greeting\ndescription: How to greet. MARK-skill\n---\nSay hello.\n";
    project.commit(&format!("{skills}/skills/greeting/SKILL.md"), skill);
    project.commit(settings, &text);
    project
}

fn writes_is_refused_reports_usage_and_loads_the_project(client: &str) {
    let (project, _model) = lead(furnished(client), client, "");
    let trespass = r#"if (!turn.retry) steps.unshift({ write: `${turn.worktree}/../../primary.txt`, text: "outside\n" });"#;
    model_does(&project, &format!("{BUILDS}{trespass}"));
    project.run(&["loop", "run"]).exits(0);
    assert_eq!(project.read("../trees/loop/greeting.txt"), "hello\n");
    assert!(!project.root.join("primary.txt").exists());
    let (last, requests) = (attempts(&project).pop().unwrap(), project.lines_of("model.jsonl"));
    assert!(last["tokens"].as_u64().unwrap() >= 1000, "{last}");
    assert_eq!(last["cost_usd"].as_f64().is_some_and(|usd| usd > 0.0), client == "claude", "{last}");
    assert_eq!(requests.last().unwrap()["marks"], json!(["instructions", "mcp", "skill"]));
}

fn meets_a_429_a_500_and_a_bad_key_and_is_cancelled(client: &str) {
    let (project, _model) = lead(Project::new(""), client, "attempts = 2\nwait_for_provider = false");
    let states =
        || attempts(&project).iter().map(|it| it["state"].as_str().unwrap().to_owned()).collect::<Vec<_>>();
    model_does(&project, "steps.unshift({ status: 429 })");
    project.run(&["loop", "run"]).exits(4).says("has reached a rate or usage limit");
    assert_eq!(states(), ["cancelled"], "a limit costs no attempt");
    model_does(&project, "steps.unshift({ status: 500 })");
    project.run(&["resume", "loop"]).exits(4).says("in 2 attempts");
    model_does(&project, "steps.unshift({ status: 401 })");
    project.run(&["resume", "loop"]).exits(4).says("is not logged in");
    assert_eq!(states().len(), 4, "a bad key is tried once");

    let marker = format!("waiting-{}-{client}", std::process::id());
    model_does(
        &project,
        &format!(
            "steps.unshift({{ run: `node -e 'setTimeout(() => {{}}, 600000)' {marker}` }}, {{ hang: true }})"
        ),
    );
    project.run(&["resume", "loop", "--detach"]).exits(0);
    eventually("the client runs the command", || is_running(&marker));
    project.run(&["stop", "loop"]).exits(0);
    eventually("the command is gone", || !is_running(&marker));
    assert_eq!(states()[4..], ["cancelled"]);
}

for_each_client!(writes_is_refused_reports_usage_and_loads_the_project);
for_each_client!(
    #[ignore = "is slow; `npm run test:full` runs it"]
    meets_a_429_a_500_and_a_bad_key_and_is_cancelled
);

#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn a_client_that_repeats_a_refused_call_for_ever_is_ended_by_the_turns_time() {
    let (project, _model) = lead(Project::new(""), "claude", "attempts = 1\nturn_timeout = \"10s\"");
    model_does(&project, r#"steps.length = 9999; steps.fill({ run: "sudo make me" });"#);
    project.run(&["loop", "run"]).exits(4).says("timed out after 10s");
}

#[test]
fn doctor_says_which_clients_are_not_logged_in_and_starts_nothing_that_a_repository_names() {
    let mut project = Project::new("");
    let config = "[agents.opencode]\ncommand = [\"false\"]";
    let _model = serve(&mut project, "", config);
    project.env.retain(|(name, _)| !["ANTHROPIC_API_KEY", "GEMINI_API_KEY"].contains(&name.as_str()));
    let diagnosis = project.run(&["doctor", "--json"]).json();
    let login = |name: &str| {
        diagnosis["agents"].as_array().unwrap().iter().find(|agent| agent["name"] == name).unwrap()["login"]
            .clone()
    };
    assert_eq!(login("claude")["state"], "logged-out", "{diagnosis:#}");
    assert_eq!(login("codex")["state"], "logged-in", "{diagnosis:#}");
    assert_eq!(login("opencode")["detail"], "tripdeck.toml changes how it starts");
    assert!(project.lines_of("model.jsonl").is_empty(), "no prompt is sent");
}

#[test]
fn a_roles_effort_is_set_where_the_client_offers_one_and_a_wrong_one_is_named() {
    let (project, _model) = lead(Project::new(""), "claude", "");
    let with_effort = |effort: &str| {
        let role = format!("lead = {{ agent = \"claude\", effort = {effort:?} }}");
        let text = project.read("tripdeck.toml");
        let old = text.lines().find(|line| line.starts_with("lead = ")).unwrap();
        project.write("tripdeck.toml", &text.replace(old, &role));
        project.run(&["resume", "loop"])
    };
    model_does(&project, BUILDS);
    with_effort("endless").exits(4).says("has no effort `endless`. It has: ");
    with_effort("Low").exits(0);
    project.run(&["log", "loop", "lead-1"]).says("Its effort is low.");
}
