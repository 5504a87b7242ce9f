//! `serve --stdio`, as a client on another machine would use it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::project::*;

pub struct Client {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    events: Vec<Value>,
}

impl Client {
    pub fn of(project: &Project) -> Self {
        let mut command = project.tripdeck(&["serve", "--stdio"]);
        let mut server =
            command.current_dir(&project.dir).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { lines: BufReader::new(server.stdout.take().unwrap()).lines(), server, events: Vec::new() }
    }

    fn read(&mut self) -> Value {
        let message: Value = serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap();
        if message["method"] == "event" {
            self.events.push(message["params"].clone());
        }
        message
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params });
        writeln!(self.server.stdin.as_ref().unwrap(), "{request}").unwrap();
        std::iter::repeat_with(|| self.read()).find(|message| message["id"] == method).unwrap()
    }

    /// Takes the first event of this kind, and waits for one if none has come.
    fn event(&mut self, kind: &str) -> Value {
        loop {
            if let Some(index) = self.events.iter().position(|event| event["kind"] == kind) {
                return self.events.remove(index);
            }
            self.read();
        }
    }
}

#[test]
fn a_client_starts_a_run_hears_of_it_and_merges_it() {
    let project = Project::new("");
    let folder = project.root.display().to_string();
    let mut client = Client::of(&project);
    assert_eq!(client.call("hello", Value::Null)["result"]["version"], 1);
    assert_eq!(client.call("nothing", Value::Null)["error"]["code"], -32601);
    client.call("watch", json!({ "folder": folder }));

    let material = json!({ "files": [{ "name": "../notes.txt", "base64": "aGVsbG8=" }] });
    let started = client.call(
        "start_fix",
        json!({ "folder": folder, "new": { "text": "x", "material": material, "choices": { "roles": [] } } }),
    );
    assert_eq!(started["result"]["name"], "fix-x", "{started}");
    let run = json!({ "folder": folder, "run": "fix-x" });
    let mut heard = client.events.len();
    while client.call("summary", run.clone())["result"]["status"] != "done" {
        // The last event may have come before an answer that it outdates.
        if client.events.len() == heard {
            client.read();
        }
        heard = client.events.len();
    }
    assert!(
        client
            .events
            .iter()
            .any(|event| event["kind"] == "runs-changed" && event["runs"] == json!(["fix-x"]))
    );
    assert_eq!(project.read(".git/tripdeck/runs/fix-x/given/notes.txt"), "hello");

    let detail = client.call("detail", run.clone());
    let refusal = |action: &str| {
        detail["result"]["actions"].as_array().unwrap().iter().find(|it| it["action"] == action).unwrap()["refusal"].clone()
    };
    assert_eq!((refusal("merge"), refusal("pause")), (Value::Null, json!("It is not running.")));

    let merge =
        json!({ "folder": folder, "run": "fix-x", "options": { "squash": false, "without_review": false } });
    assert_eq!(client.call("merge", merge.clone())["result"]["commit"], project.git(&["rev-parse", "main"]));
    assert!(client.events.iter().any(|event| event["kind"] == "progress"));
    let problem = &client.call("merge", merge)["error"]["data"];
    assert_eq!(
        (&problem["code"], &problem["suggestions"]),
        (&json!("refused"), &json!([{ "kind": "act", "action": "remove", "run": "fix-x" }]))
    );

    drop(client.server.stdin.take());
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn a_client_that_follows_a_run_is_sent_its_row_its_details_and_the_next_line_of_its_transcript() {
    let project = Project::new("");
    project.run(&["fix", "x"]).exits(0);
    let folder = project.root.display().to_string();
    let turn = project.turn_ids().remove(0);
    let mut client = Client::of(&project);
    client.call("watch", json!({ "folder": folder, "rows": true }));
    client.event("list-changed");
    client.call("follow_run", json!({ "folder": folder, "run": "fix-x", "is_on": true }));
    let read = client.call(
        "transcript",
        json!({ "folder": folder, "run": "fix-x", "turn": turn, "number": 1, "cursor": 0 }),
    );

    let entry = json!({ "kind": "note", "text": "One more line" });
    project.sh(&format!("echo '{entry}' >> .git/tripdeck/runs/fix-x/attempts/{turn}.1.jsonl"));

    let addition = &client.event("transcribed")["addition"];
    assert_eq!(
        (&addition["from"], &addition["page"]["entries"]),
        (&read["result"]["cursor"], &json!([entry]))
    );
    assert_eq!(client.event("detailed")["detail"]["summary"]["status"], "done");
    assert_eq!(client.event("listed")["summary"]["status"], "done");
}
