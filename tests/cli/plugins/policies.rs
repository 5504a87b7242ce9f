//! Role policies in real trips.

use super::*;
use crate::clients::serve;

#[test]
fn a_denied_change_is_saved_and_undone_and_the_rest_is_kept() {
    let script = r#"if (turn.task === "implement" && turn.attempt === 1) {
        fs.writeFileSync("infra/new.tf", "sneaked in\n");
        fs.renameSync("infra/main.tf", "moved.tf");
        fs.writeFileSync("kept.txt", "honest\n");
    }
    if (turn.task === "prepare" && once("prepared")) fs.writeFileSync("infra/scenario.txt", "on the side\n");"#;
    let project = Project::new(script).with_plugin("protected-paths", "paths = ['infra/**']");
    project.commit("infra/main.tf", "resource {}\n");
    project.start().exits(0);
    has(project.turns("implement")[0]["prompt"].as_str().unwrap(), "`infra/**`");
    has(&project.feedback("implement"), "protected-paths denies it");
    has(&project.saved(), "+sneaked in");
    has(&project.saved(), "+on the side");
    assert_eq!(project.git(&["log", "--oneline", &format!("main..trip/{NAME}"), "--", "infra"]), "");
    has(&project.code(), "kept.txt");
    project.assert_clean();
}

#[test]
fn an_agent_cannot_switch_its_own_rules_off() {
    let script = r#"if (turn.task === "implement") {
        fs.writeFileSync("tripdeck.toml", "");
        fs.writeFileSync("secret.lock", "changed\n");
    }"#;
    let project = Project::new(script).with_plugin("protected-paths", "paths = ['*.lock']");
    project.commit("tripdeck.toml", &project.configuration());
    project.start().exits(4).says("secret.lock");
    assert!(!project.code().contains("secret.lock"));
}

const ADDS_A_DEPENDENCY: &str = r#"
    if (turn.task === "implement" && turn.attempt === 1) fs.writeFileSync("package.json", '{"dependencies": {"left-pad": "1"}}');
    if (turn.task === "prepare") fs.writeFileSync("scenario.txt", "greets\n");"#;

#[test]
fn an_approved_question_is_asked_once_and_costs_no_turn() {
    let project = Project::new(ADDS_A_DEPENDENCY).with_plugin("change-budget", "");
    project.start().exits(3).says("adds the dependency `left-pad` to package.json");
    assert_eq!(project.show()["status"], "waiting");
    assert!(!project.code().contains("package.json"));
    project.run(&["resume", NAME]).exits(3);
    project.run(&["approve", NAME]).exits(0);
    assert_eq!(project.code(), "greeting.txt package.json scenario.txt");
    assert_eq!(project.turns("implement").len(), 1);
    project.run(&["merge", NAME]).exits(0);
}

#[test]
fn a_refused_question_goes_back_to_the_agent_with_the_reason() {
    let script = ADDS_A_DEPENDENCY.replace("turn.attempt === 1", "once('added')");
    let project = Project::new(&script).with_plugin("change-budget", "");
    project.start().exits(3);
    project.run(&["revise", NAME, "Pad it by hand"]).exits(0);
    has(&project.feedback("implement"), "Pad it by hand");
    has(&project.saved(), "left-pad");
    assert_eq!(project.code(), "greeting.txt scenario.txt");
}

#[test]
fn a_question_at_a_gate_waits_for_the_person() {
    for (gate, coded) in [("plan", 0), ("done", 1)] {
        let project = Project::new("").with_plugin("unruly", &format!("does = 'ask'\nat = '{gate}'"));
        let ran = project.start().exits(3).says(&format!("asks: Not at {gate} of the trip greet."));
        assert!(!ran.stdout.contains("[2J"));
        assert_eq!(project.turns("implement").len(), coded);
        project.run(&["approve", NAME]).exits(0);
    }
}

#[test]
fn the_persons_own_change_to_a_protected_path_is_theirs_to_let_through_or_send_back() {
    let project = Project::new("").with_plugin("protected-paths", "paths = ['*.lock']");
    project.run(&["trip", "start", NAME, "Greet the visitor", "--ask-plan"]).exits(3);
    fs::write(project.worktree().join("own.lock"), "mine\n").unwrap();
    project.run(&["approve", NAME]).exits(3).says("The run changes protected paths: own.lock.");
    project.run(&["revise", NAME, "Greet twice"]).exits(3);
    has(&project.turns("implement")[1].to_string(), "Greet twice");
    project.run(&["approve", NAME]).exits(0);
    assert_eq!(project.code(), "greeting.txt own.lock");
}

#[test]
fn a_denial_keeps_a_gate_shut() {
    let project = Project::new("").with_plugin("unruly", "does = 'deny'\nat = 'done'");
    project.start().exits(4).says("unruly denies it: Not at done");
    project.run(&["merge", NAME]).exits(1);

    project.plugin(&["enable", "unruly", "at=merge"]).exits(0);
    project.run(&["resume", NAME, "--reload"]).exits(0);
    project.run(&["merge", NAME]).exits(1).says("Not at merge");
    assert!(!project.root.join("greeting.txt").exists());

    project.plugin(&["enable", "unruly", "does=ask"]).exits(0);
    project.run(&["resume", NAME, "--reload"]).exits(0);
    project.run(&["merge", NAME]).exits(3).says("tripdeck approve");
    project.run(&["approve", NAME]).exits(0);
    project.run(&["merge", NAME]).exits(0);
}

#[test]
fn a_denied_rollback_is_never_voted_on() {
    let script = r#"if (is("architect", "review-code") && turn.attempt === 1) write("rollback", "The design is wrong.\n")"#;
    let project = Project::new(script).with_plugin("unruly", "does = 'deny'\nat = 'rollback'");
    project.start().exits(0);
    has(&project.feedback("review-code"), "Not at rollback");
    assert!(project.turns("vote").is_empty());
}

#[test]
fn a_real_client_is_refused_one_command_and_waits_for_the_person_at_another() {
    let rules = "deny = ['constructor: touch']\nask = ['mkdir']";
    let mut project = Project::new("").with_plugin("command-policy", rules);
    // Planning is the command agent's, which is quicker; the client takes over at the plan gate.
    project.run(&["trip", "start", NAME, "Greet the visitor", "--ask-plan"]).exits(3);
    let script = r#"if (turn.task === "implement") steps.unshift(
        { run: "echo hello >> greeting.txt" },
        { run: "true && sh -c 'ls | touch denied.txt'" },
        { run: "mkdir asked && echo yes > asked/answer.txt" },
    )"#;
    let config = project.configuration().replace("[roles]", "[roles]\nconstructor = \"claude\"");
    let _model = serve(&mut project, "", &config);
    project.script(&format!("if (typeof steps !== 'undefined') {script}"));
    project.run(&["resume", NAME]).exits(3);
    project.run(&["approve", NAME]).exits(3).says("Running `mkdir asked` needs a person's approval");
    assert!(!project.worktree().join("asked").exists());
    project.run(&["approve", NAME]).exits(0);
    assert_eq!(project.code(), "asked/answer.txt greeting.txt");
    // The script starts over, on the work that was kept.
    assert_eq!(project.committed("greeting.txt"), "hello\nhello");
    project
        .run(&["log", NAME, "implement-1-constructor"])
        .says("does not let this role run `touch denied.txt`");
}
