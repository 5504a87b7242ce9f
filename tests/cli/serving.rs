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
