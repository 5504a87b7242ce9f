//! `tripdeck mcp`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::project::*;

struct Client(Child);

impl Client {
    fn of(project: &Project) -> Self {
        let mut client =
            Self(project.tripdeck(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let greeting = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "tests", "version": "1" } });
        assert_eq!(client.ask("initialize", &greeting)["result"]["serverInfo"]["name"], "tripdeck");
        client.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: &Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        serde_json::from_str(
            &BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap(),
        )
        .unwrap()
    }

    /// The tool's text, or that of its refusal.
    fn call(&mut self, tool: &str, arguments: &Value) -> Result<String, String> {
        let answer = self.ask("tools/call", &json!({ "name": tool, "arguments": arguments }));
        let text = answer["result"]["content"][0]["text"]
            .as_str()
            .or(answer["error"]["message"].as_str())
            .unwrap()
            .to_owned();
        if answer["result"]["isError"] == false { Ok(text) } else { Err(text) }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends.
        let _ = self.0.wait();
    }
}

#[test]
fn a_chat_agent_queues_tasks_and_reads_results_and_can_merge_nothing() {
    let project = Project::for_backlog("", "");
    let mut client = Client::of(&project);
    let tools = client.ask("tools/list", &json!({}));
    let mut names: Vec<&str> = tools["result"]["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["name"].as_str().unwrap())
        .collect();
    names.sort_unstable();
    assert_eq!(
        names.join(" "),
        "add_tasks diff hold_task list_backlog list_runs run_backlog show_run summary"
    );

    has(
        &client.call("add_tasks", &json!({ "tasks": [{ "text": "Add it", "merge": true }] })).unwrap_err(),
        "unknown field `merge`",
    );
    client.call("merge", &json!({ "name": "a" })).unwrap_err();
    client.call("add_tasks", &json!({ "tasks": [{ "text": "Add it", "name": "a" }] })).unwrap();
    client.call("run_backlog", &json!({})).unwrap();
    project.until_states("a done");
    has(&client.call("diff", &json!({ "name": "a" })).unwrap(), "+a lead-1");
    has(&client.call("summary", &json!({})).unwrap(), "It waits for your review.");
    client.call("show_run", &json!({ "name": project.shown("a")["path"] })).unwrap_err();

    eventually("the night ends", || project.backlog()["night"]["ended_at"].is_string());
    project.task("b", "Add it");
    has(&client.call("run_backlog", &json!({})).unwrap_err(), "`b` would merge automatically");
    assert_eq!(project.landed(), [""; 0]);
}

#[test]
fn a_chat_agent_gets_no_new_budget() {
    let project = Project::for_backlog(r#"write("usage", '{"cost_usd": 1}');"#, "");
    project.add_task("a", "Add it", &[]);
    project.run(&["backlog", "run", "--budget", "3"]).exits(0);

    let mut client = Client::of(&project);
    client.call("add_tasks", &json!({ "tasks": [{ "text": "Add it", "name": "b" }] })).unwrap();
    client.call("run_backlog", &json!({})).unwrap();

    eventually("the night ends", || project.backlog()["night"]["ended_at"].is_string());
    assert_eq!(project.turns_of("b"), "lead-1");
    has(&client.call("run_backlog", &json!({})).unwrap_err(), "reaches its budget");
}

#[test]
fn an_agent_inside_a_run_reaches_neither_the_server_nor_the_backlog() {
    let script = r#"if (turn.task === "lead") {
        const tries = ["mcp </dev/null", "backlog add Mine", `-C '${process.env.ROOT}' backlog add Mine`];
        const lines = tries.map((words, index) => `${index ? "env -u TRIPDECK_RUN" : ""} '${process.env.PROGRAM}' ${words} 2>&1 || true`);
        mark("said", lines.map(sh).join(""));
    }"#;
    let mut project = Project::for_backlog(script, &format!("[sandbox]\nreadable = [{:?}]", program()));
    project.set("PROGRAM", program());
    project.set("ROOT", project.root.clone());
    project.task("a", "Add it");
    project.run(&["backlog", "run"]).exits(0);

    has(&project.marked("said"), "cannot be driven from inside one of its runs");
    assert_eq!(project.marked("said").matches("error:").count(), 3, "{}", project.marked("said"));
    assert_eq!(project.states(), "a merged");
}
