//! Comments as threads: each is answered, follows its lines, and stays open until the user resolves it.

use serde_json::{Value, json};

use crate::project::*;
use crate::serving::Client;

fn threads(project: &Project, name: &str) -> Vec<Value> {
    project.run(&["threads", name, "--json"]).exits(0).json()["threads"].as_array().unwrap().clone()
}

fn authors(thread: &Value) -> Vec<&str> {
    thread["messages"].as_array().unwrap().iter().map(|message| message["author"].as_str().unwrap()).collect()
}

/// Skips the last reply in a turn's first attempt.
const FORGETFUL: &str = r#"
    const replies = turn.outputs.filter((output) => output.kind === "reply");
    if (replies.length > 0 && turn.attempt === 1) fs.rmSync(replies.at(-1).path);
"#;

#[test]
fn a_turn_that_misses_a_comment_is_sent_back_in_every_kind_of_run() {
    let starts: [(&[&str], &str, &str, &str); 3] = [
        (&["trip", "start", NAME, "Greet"], NAME, "implement", "constructor"),
        (&["fix", "Greet", "--name", NAME], NAME, "lead", "lead"),
        (&["ticket", "start", "T-1", "Greet", "--kind", "feature"], "T-1", "develop", "backend-dev"),
    ];
    for (start, name, task, builder) in starts {
        let project = Project::new(FORGETFUL).configure("[gates]\nrelease = \"auto\"");
        project.run(start).exits(0);

        project.run(&["comment", name, "greeting.txt:1", "Be warmer"]).exits(0).says("1 open thread");

        has(&project.feedback(task), "reply-1.md");
        has(project.turns(task)[1]["prompt"].as_str().unwrap(), "### Comment 1, on `greeting.txt:1`");
        let all = threads(&project, name);
        assert_eq!((authors(&all[0]), &all[0]["state"]), (vec!["user", builder], &json!("answered")));
    }
}

#[test]
fn a_thread_follows_its_lines_and_keeps_a_run_out_of_the_ready_ones_until_it_is_resolved() {
    let project = Project::new(
        r#"if (turn.id === "lead-1") sh("seq 10 40 > a.txt; sed -i 2d old.txt");
           if (turn.id === "lead-2") sh("(seq 3; cat a.txt) > b.txt; rm a.txt");
           if (turn.id === "lead-3") sh("sed -i s/^14$/fourteen/ b.txt");"#,
    );
    project.commit("old.txt", "one\ntwo\nthree\n");
    project.run(&["fix", "Count", "--name", NAME]).exits(0);
    assert_eq!(project.show()["built"]["deletions"], 1);

    project.run(&["comment", NAME, "a.txt:5", "Spell it out"]).exits(0);
    let thread = &threads(&project, NAME)[0];
    assert_eq!(thread["anchor"], json!({ "path": "b.txt", "lines": [8, 8], "is_changed": false }));
    assert_eq!(thread["comment"]["quote"], "14");

    project.run(&["threads", NAME, "--resolve", "1"]).exits(0).says("(resolved)");
    project.run(&["comment", NAME, "thread-1", "You only moved it"]).exits(0);
    has(project.turns("lead")[2]["prompt"].as_str().unwrap(), "### Comment 1, on `b.txt:8`");
    let thread = &threads(&project, NAME)[0];
    assert_eq!(authors(thread), ["user", "lead", "user", "lead"]);
    assert_eq!((&thread["anchor"]["is_changed"], &thread["state"]), (&json!(true), &json!("answered")));

    project.run(&["comment", NAME, "old.txt:2", "Why did this go?", "--deleted"]).exits(0);
    assert_eq!(threads(&project, NAME)[1]["comment"]["quote"], "two");
    project.run(&["merge", "--ready"]).exits(0).says("No run is ready");
    project.run(&["threads", NAME, "--resolve", "1", "3"]).exits(1).says("from 1 to 2");
    assert_eq!(project.show()["open_threads"], 2);
    project.run(&["threads", NAME, "--resolve", "1", "2"]).exits(0);
    project.run(&["merge", "--ready"]).exits(0).says("Merged greet");
}

#[test]
fn a_comment_on_a_line_that_one_commit_added_and_another_deleted_stays_with_its_file() {
    let project = Project::new(
        r#"if (turn.id === "lead-1") sh("echo passing >> old.txt; echo kept >> old.txt");
           if (turn.id === "lead-2") sh("sed -i /passing/d old.txt");"#,
    );
    project.commit("old.txt", "one\n");
    project.run(&["fix", "Count", "--name", NAME]).exits(0);
    let (mut client, folder) = (Client::of(&project), &project.root);
    let first = client.call("changes", json!({ "folder": folder, "run": NAME, "scope": { "kind": "all" } }));
    project.run(&["followup", NAME, "Shorten it"]).exits(0);

    let comment = json!({ "on": "old.txt", "lines": [2, 2], "deleted": true, "at": first["result"]["to"], "text": "Why?" });
    let request = json!({ "kind": "changes", "text": "", "comments": [comment] });
    let answer = client.call("ask", json!({ "folder": folder, "run": NAME, "request": request }));

    assert_eq!(answer["error"], Value::Null);
    eventually("the comment is answered", || {
        project.show()["status"] == "done" && project.turns("lead").len() == 3
    });
    let thread = &threads(&project, NAME)[0];
    assert_eq!(thread["anchor"], json!({ "path": "old.txt", "lines": null, "is_changed": false }));
    assert_eq!(thread["comment"]["quote"], "passing");
}

#[test]
fn the_author_of_a_plan_answers_a_comment_on_it() {
    let project = Project::new(FORGETFUL).configure("[gates]\nplan = \"ask\"");
    project.start().exits(3);
    project.run(&["ticket", "start", "T-1", "Greet", "--kind", "feature"]).exits(3);

    project.run(&["comment", NAME, "design-v1", "Use no cookies"]).exits(3);
    project.run(&["comment", "T-1", "plan", "Use no cookies"]).exits(3);

    has(&project.feedback("respond"), "reply-1.md");
    assert_eq!(authors(&threads(&project, NAME)[0]), ["user", "constructor"]);
    assert_eq!(authors(&threads(&project, "T-1")[0]), ["user", "architect"]);
    project.run(&["comment", NAME, "thread-1", "Nor local storage"]).exits(3);
    assert_eq!(authors(&threads(&project, NAME)[0]).len(), 4);
}

#[test]
fn an_answer_whose_change_a_hook_refuses_is_not_shown() {
    let project = Project::new("").configure("[limits]\nattempts = 1");
    project.start().exits(0);
    project.executable(".git/hooks/pre-commit", "! git diff --cached --name-only | grep -q refused.txt");
    project.script(r#"if (turn.task === "implement") sh("echo no > refused.txt")"#);

    project.run(&["comment", NAME, "greeting.txt:1", "Be warmer"]).exits(4);

    assert_eq!(threads(&project, NAME)[0]["state"], "unanswered");
}

#[test]
fn each_author_answers_a_comment_on_the_plan_of_a_finished_trip() {
    let project = Project::new("");
    project.start().exits(0);

    for part in ["direction-v1", "model-v1", "design-v1"] {
        project.run(&["comment", NAME, part, "Why no cookies?"]).exits(0);
    }

    let all = threads(&project, NAME);
    let answered_by: Vec<&str> = all.iter().map(|thread| authors(thread)[1]).collect();
    assert_eq!(answered_by, ["planner", "architect", "constructor"]);
    assert_eq!(project.show()["status"], "done");
}

#[test]
fn a_comment_commits_no_secret_and_names_only_lines_that_there_are() {
    let project = Project::new("");
    project.commit(".gitignore", ".env\n");
    project.write(".env", "API_KEY=zq8Xk2mP4vR7tY1wB5nC\n");
    project.start().exits(0);

    for place in ["greeting.txt:0", "greeting.txt:2-1", "greeting.txt:999"] {
        project.run(&["comment", NAME, place, "Here"]).exits(1).says("that file has 1 line");
    }
    project.run(&["comment", NAME, "greeting.txt:1", "Here", "--deleted"]).exits(1).says("before the change");
    project.run(&["comment", NAME, "greeting.txt:1", "Do not print zq8Xk2mP4vR7tY1wB5nC"]).exits(0);

    let history = project.git(&["log", "-p", "--all"]);
    has(&history, "Do not print [masked]");
    assert!(!history.contains("zq8Xk2"));
}
