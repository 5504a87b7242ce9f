//! What is far larger or deeper than any real work is refused, with the limit.

use crate::project::*;

#[test]
fn a_document_that_is_too_large_goes_back_with_the_limit() {
    let project = Project::new(
        r#"if (turn.task === "lead" && turn.attempt === 1) write("report", "x".repeat(4 * 2 ** 20 + 1))"#,
    );
    project.run(&["loop", "init", "Greet."]).exits(0);
    project.run(&["loop", "run"]).exits(0);
    has(&project.feedback("lead"), "larger than 4 MB");
}

#[test]
fn a_transcript_is_cut_and_keeps_its_end_and_an_endless_message_fails_the_attempt() {
    let project = Project::new(
        r#"if (turn.task === "lead") await new Promise((done) =>
             spawn("sh", ["-c", "yes $(seq -s - 999) | head -c 70000000; echo the end"], { stdio: "inherit" }).on("exit", done));"#,
    );
    project.run(&["loop", "init", "Greet."]).exits(0);
    project.run(&["loop", "run"]).exits(0);
    let transcript = project.read(".git/tripdeck/runs/loop/attempts/lead-1.1.jsonl");
    let last = transcript.lines().last().unwrap();
    assert!(transcript.len() < 65 << 20 && last.contains("passed 64 MB") && last.contains("the end"));

    let agent = "[agents.odd]\nprotocol = \"acp\"\ncommand = [\"sh\", \"-c\", \"head -c 20000000 /dev/zero; sleep 600\"]";
    project.write("tripdeck.toml", &format!("{agent}\n[roles]\ndefault = \"odd\"\n[limits]\nattempts = 1"));
    project.run(&["loop", "init", "Wave.", "--dir", "loop-b", "--worktree"]).exits(0);
    project.run(&["loop", "run", "--dir", "loop-b"]).exits(4).says("a message of more than 16 MB");
}

#[test]
fn a_prompt_that_is_longer_than_any_argument_reaches_the_agent_whole() {
    let project = Project::new("");
    let long = "Be polite. ".repeat(30_000);
    project.write(".tripdeck/prompts/loop/tasks/evaluate.md", &long);
    project.run(&["loop", "init", "Greet.", "--worktree"]).exits(0);
    project.run(&["loop", "run"]).exits(0);
    assert!(project.turns("evaluate")[0]["prompt"].as_str().unwrap().contains(&long));
}
