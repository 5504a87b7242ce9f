//! What agents are told, word for word. After a change to a template, `cargo insta review` shows what it does.

use std::collections::BTreeMap;

use crate::project::*;

/// Compares the first prompt of each task with its snapshot. Of several roles, that is the first by name.
fn assert_prompts(kind: &str, project: &Project) {
    let mut turns = project.lines_of("turns.jsonl");
    turns.sort_by_key(|turn| turn["role"].to_string());
    let mut first_of_task = BTreeMap::new();
    for turn in &turns {
        first_of_task.entry(turn["task"].as_str().unwrap()).or_insert(turn);
    }
    assert!(!first_of_task.is_empty());

    for (task, turn) in first_of_task {
        let prompt = turn["prompt"].as_str().unwrap();
        let prompt = prompt.replace(turn["cwd"].as_str().unwrap(), "[cwd]");
        let prompt = prompt.replace(turn["worktree"].as_str().unwrap(), "[worktree]");
        let prompt = prompt.replace(project.dir.to_str().unwrap(), "[project]");
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(format!("{kind}-{task}"), prompt);
        });
    }
}

#[test]
fn a_trip() {
    let project = Project::new("").configure("[checks]\ntest = \"true\"");
    project.start().exits(0);
    assert_prompts("trip", &project);
}

#[test]
fn a_loop() {
    let project = Project::new("");
    project.run(&["loop", "start", "Greet the visitor."]).exits(0);
    assert_prompts("loop", &project);
}

#[test]
fn a_ticket() {
    let project = Project::workspace("", "");
    project.ticket(&["--lane", "api"]).exits(3);
    project.run(&["approve", "T-1"]).exits(0);
    assert_prompts("ticket", &project);
}
