//! What plugins see of real runs and branches.

use super::*;

/// As the fixture has it.
const ASKS: &str = "base-files checks check-files commits actors";
const CHECK: &str = "[checks.test]\nrun = 'cat greeting.txt > seen.out; echo ran'\nproduces = ['seen.out']";

#[test]
fn the_last_gate_sees_the_checks_their_files_the_evidence_the_commits_and_the_turns() {
    let project = Project::new(r#"if (turn.task === "implement") fs.writeFileSync("greeting.txt", "Hi")"#)
        .configure(&format!("architect = {{ model = 'large' }}\n{CHECK}"))
        .with_plugin("onlooker", "at = 'done'");
    project.start().exits(3);
    let seen = project.show()["reason"].as_str().unwrap().to_owned();
    for part in [
        r#"base ["README.md"]"#,
        r#"check test Ending::Passed "ran""#,
        r#"file seen.out "Hi""#,
        "evidence ",
        r#") ["greeting.txt"]"#,
        "earlier constructor review-plan mine None builds=false judges=false",
        "earlier constructor implement mine None builds=true judges=false",
        r#"earlier architect review-code mine Some("large") builds=false judges=true"#,
        "now nobody",
    ] {
        has(&seen, part);
    }
}

#[test]
fn a_merge_is_the_users_act() {
    let project = Project::new("").with_plugin("onlooker", "at = 'merge'");
    project.start().exits(0);
    project.run(&["merge", NAME]).says("now the user");
}

#[test]
fn a_branch_shows_its_commits_and_with_evidence_its_checks() {
    let project = Project::new("").configure(CHECK).with_plugin("onlooker", "at = 'diff'");
    project.sh("git switch -qc side");
    project.commit("greeting.txt", "Hi");
    // As a forge's own merge of a pull request, whose first parent is the base.
    project.sh("git switch -q --detach main && git merge -q --no-ff --no-edit side");
    let plain = project.run(&["check", "--base", "main"]).exits(0).stdout;
    assert_eq!(plain.matches(r#"commit None ["greeting.txt"]"#).count(), 2, "{plain}");
    assert!(!plain.contains("check test"), "{plain}");
    let checked = project.run(&["check", "--base", "main", "--evidence"]);
    checked.says("check test Ending::Passed").says(r#"file seen.out "Hi""#).says("warning: evidence ");
}

#[test]
fn each_capability_is_shown_for_consent_and_refused_unless_it_is_asked_for() {
    let project = Project::new("");
    let offer = project.plugin(&["install", &component("onlooker")]).exits(1).stdout;
    let all = ["base-files", "checks", "check-files", "commits", "actors"];
    let bytes = fs::read(component("onlooker")).unwrap();
    let list = bytes.windows(ASKS.len()).position(|part| part == ASKS.as_bytes()).unwrap();
    for capability in all {
        has(&offer, &format!("{capability}: "));
        let mut without = bytes.clone();
        without[list..][..ASKS.len()]
            .copy_from_slice(ASKS.replace(capability, &" ".repeat(capability.len())).as_bytes());
        fs::write(project.root.join("bad.wasm"), without).unwrap();
        let refusal = format!("imports `{capability}`, which is not granted");
        project.plugin(&["install", "bad.wasm", "--yes"]).exits(1).says(&refusal);
    }
}

#[test]
fn a_plugin_with_no_new_capability_is_not_asked_about_turns() {
    let project = Project::new("").with_plugin("unruly", "does = 'deny'\nat = 'turn'");
    let project = project.with_plugin("onlooker", "at = 'turn'");
    project.run(&["loop", "init", "Greet the visitor", "--dir", NAME]).exits(0);
    project.run(&["loop", "run", "--dir", NAME]).exits(3).says("now lead lead mine None builds=true");
    assert!(project.turns("lead").is_empty());
    project
        .run(&["approve", NAME])
        .exits(3)
        .says("now evaluator evaluate mine None builds=false judges=true");
}
