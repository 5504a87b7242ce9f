use serde_json::json;

use crate::project::*;

#[test]
fn rejected_output_goes_back_with_the_reason_and_is_never_published() {
    let project = Project::new(
        r#"if (is("planner", "review-plan")) {
             const good = fs.readFileSync(output("review").path, "utf8");
             const faults = [["with observations", ""], [/\*\*Concern.*/g, ""], [/\*\*Proposal.*/g, ""], ["", ""]];
             write("review", good.replace(...faults[turn.attempt - 1]));
           }"#,
    );
    let project = project.configure("[limits]\nattempts = 4");
    project.start().exits(0).says("Sent back:");
    let turns: Vec<_> =
        project.turns("review-plan").into_iter().filter(|turn| turn["role"] == "planner").collect();
    for (turn, reason) in turns[1..].iter().zip(["bare approval", "raises no concern", "has no proposal"]) {
        has(turn["feedback"][0].as_str().unwrap(), reason);
        has(turn["prompt"].as_str().unwrap(), reason);
        assert_eq!(turn["stale"], json!([]), "outputs start absent");
    }
    assert_eq!((turns.len(), project.authors_of("*round-1-planner.md").as_str()), (4, "[Planner]"));
}

/// The Architect's draft goes wrong as `fault` says; the run blocks, and goes on once it is mended.
#[track_caller]
fn blocks_and_resumes(fault: &str, limits: &str, cause: &str) {
    let script =
        format!(r#"if (is("architect", "draft")) {{ console.log("\x1b[31mmy last words"); {fault} }}"#);
    let project = Project::new(&script).configure(&format!("[limits]\nattempts = 2\n{limits}"));
    project.start().exits(4).says(cause).says("\n  my last words").says("tripdeck resume greet");
    let shown = project.show();
    assert_eq!((&shown["status"], &shown["trip"]["models"]), (&json!("blocked"), &json!([])));
    has(shown["reason"].as_str().unwrap(), "my last words");
    project.script("");
    let project = project.configure("");
    project.run(&["resume", NAME]).exits(0);
    let drafts = project.turns("draft");
    assert_eq!(drafts.iter().rfind(|turn| turn["role"] == "architect").unwrap()["attempt"], 1);
    assert_eq!(project.authors_of("*design-v1.md").matches("[Constructor]").count(), 1);
}

#[test]
fn an_agent_that_crashes_blocks_the_run_with_its_last_words() {
    blocks_and_resumes("process.exit(7)", "", "exited with code 7");
}

#[test]
fn an_agent_that_hangs_blocks_the_run_with_its_last_words() {
    blocks_and_resumes("await sleep(600000)", "turn_timeout = \"8s\"", "timed out after 8s");
}

#[test]
fn an_agent_that_keeps_writing_invalid_output_blocks_the_run_with_its_last_words() {
    blocks_and_resumes(r#"write("model", " \n")"#, "", "missing or blank");
}

#[test]
fn a_crashed_turns_partial_code_is_saved_and_its_colleagues_are_not_paid_twice() {
    let project = Project::new(
        r#"if (turn.task === "prepare") fs.writeFileSync("e2e.sh", "true\n");
           if (turn.task === "implement" && !marked("mended")) { fs.writeFileSync("half.txt", "half done\n"); process.exit(1); }"#,
    );
    project.start().exits(4);
    has(&project.saved(), "+half done");
    project.assert_clean();
    project.mark("mended");
    project.run(&["resume", NAME]).exits(0);
    assert_eq!(
        (project.code().as_str(), project.committed("greeting.txt").as_str()),
        ("e2e.sh greeting.txt", "hello 0")
    );
    assert_eq!((project.turns("prepare").len(), project.turns("discover").len()), (1, 1));
}

#[test]
fn no_turn_starts_past_the_budget() {
    let project =
        Project::new(r#"write("usage", '{"cost_usd": 1}')"#).configure("[limits]\nbudget_usd = 2.5");
    project.start().exits(4).says("$3.00").says("--budget USD");
    assert!(project.turns("review-plan").is_empty());
    let project = project.configure("[limits]\nbudget_usd = 50");
    project.run(&["resume", NAME]).exits(0);
    assert_eq!(project.show()["cost_usd"], 11.0);
}

#[test]
fn prose_in_the_wrong_script_is_sent_back_unless_claude_md_allows_it() {
    let script = r#"if (is("planner", "draft") && turn.attempt === 1) write("direction", "訪問者に挨拶を表示する方針です。")"#;
    let english = Project::new(script);
    english.start().exits(0);
    has(&english.feedback("draft"), "in English");
    let japanese = Project::new(script);
    japanese.commit("CLAUDE.md", "Documents in `.workaholic/` are written in Japanese.\n");
    japanese.start().exits(0);
    has(&japanese.document("directions/direction-v1.md"), "訪問者");
    assert!(japanese.subjects().concat().is_ascii());
}
