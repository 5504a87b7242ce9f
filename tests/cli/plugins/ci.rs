//! `tripdeck check --base` where the rules are committed: whose rules apply, waivers, and what a CI is told.

use serde_json::json;

use super::*;

const NO_PRINT: &str = "[[rule]]\nname = 'no-print'\nforbid = 'print'\nmessage = 'Use the logger.'\n";

/// On a branch whose base has these settings, and the rule `no-print`.
fn team(settings: &str) -> Project {
    let project = Project::new("");
    project.commit(".tripdeck/rules.toml", NO_PRINT);
    project.commit("tripdeck.toml", settings);
    project.plugin(&["sync", "--yes"]).exits(0);
    project.git(&["checkout", "--quiet", "-b", "feature"]);
    project
}

fn check(project: &Project) -> Ran {
    project.run(&["check", "--base", "main"])
}

fn findings(project: &Project) -> Vec<Value> {
    project.run(&["check", "--base", "main", "--json"]).json()["findings"].as_array().unwrap().clone()
}

#[test]
fn a_branch_cannot_change_the_rules_that_it_is_held_against() {
    let project = team("[plugins.rules]\n");
    project.commit("app.py", "print(1)\n");
    project.commit(".tripdeck/rules.toml", "");
    check(&project).exits(1).says("error: app.py:1: Use the logger.");
    check(&project).says("warning: .tripdeck/rules.toml: This branch changes the rules.");
    project.run(&["check", "--base", "main", "--rules", "HEAD"]).exits(0);

    project.commit("tripdeck.toml", "not even TOML");
    check(&project).exits(1).says("Use the logger.").says("warning: tripdeck.toml: This branch changes");
    project.git(&["rm", "--quiet", "tripdeck.toml"]);
    project.git(&["commit", "--quiet", "--message", "No rules"]);
    check(&project).exits(1).says("Use the logger.");
}

#[test]
fn a_plugin_file_is_the_bases_even_if_the_branchs_was_installed() {
    let project = Project::new("");
    let commit_plugin = |name: &str| {
        fs::copy(component(name), project.root.join("own.wasm")).unwrap();
        project.git(&["add", "own.wasm"]);
        project.git(&["commit", "--quiet", "--message", name]);
    };
    project.commit("tripdeck.toml", "[plugins.unruly]\nsource = './own.wasm'\nat = 'diff'\ndoes = 'fail'\n");
    commit_plugin("unruly");
    project.git(&["checkout", "--quiet", "-b", "feature"]);
    commit_plugin("unruly-mended");

    project.plugin(&["sync", "--yes"]).exits(0).says("Installed unruly 2.0.0");
    check(&project).exits(4).says("tripdeck plugin sync --base main");
    project.plugin(&["sync", "--base", "main", "--yes"]).exits(0).says("Installed unruly 1.0.0");
    check(&project).exits(4).says("the moon is wrong");
}

#[test]
fn a_role_policy_applies_and_what_needs_an_agent_is_named() {
    let budget = "[plugins.change-budget]\nlines = 1\n[plugins.command-policy]\ndeny = ['rm']\n";
    let project = team(budget);
    project.commit("app.py", "one\ntwo\n");
    let ran = check(&project).exits(0).says("warning: The run changes more than 1 line.");
    ran.says("Skipped, since no agent runs here: whatever `change-budget` and `command-policy` may say on commands");

    let project = team(&format!("[ci]\nask = 'error'\n{budget}"));
    project.commit("app.py", "one\ntwo\n");
    check(&project).exits(1);
    assert_eq!(findings(&project)[0]["source"], "ask");
}

#[test]
fn a_waiver_on_a_branch_counts_only_where_the_base_allows_it_and_only_for_its_own_content() {
    let project = team("[plugins.secret-scan]\n");
    let line = format!("key = '{}'\n", fake_key());
    project.commit("app.py", &line);
    project.write("staged.txt", "staged\n");
    project.git(&["add", "staged.txt"]);
    let id = findings(&project)[0]["id"].as_str().unwrap().to_owned();
    let reason = format!("{} is from the manual.", fake_key());
    project.run(&["waive", "--base", "main", &id[..6], "--reason", &reason]).exits(0).says("no effect until");
    assert_eq!(project.git(&["diff", "--cached", "--name-only"]), "staged.txt");
    has(&project.git(&["log", "-1"]), "Reason: [masked] is from the manual.");

    let allowing = "[plugins.secret-scan]\n[ci]\nwaivers = true\n";
    project.commit("tripdeck.toml", allowing);
    check(&project).exits(1).says("was not honoured");
    project.git(&["checkout", "--quiet", "main"]);
    project.commit("tripdeck.toml", allowing);
    project.git(&["rebase", "--quiet", "main", "feature"]);
    check(&project).exits(0).says("waived: app.py:1:");

    project.commit("app.py", &format!("import os\n{line}"));
    check(&project).exits(0).says("waived: app.py:2:");
    project.commit("app.py", &line.repeat(2));
    check(&project).exits(1).says("waived: app.py:1:").says("error: app.py:2:");
    project.commit("app.py", &line.replace("I8", "I9"));
    check(&project).exits(1).says("is not used");

    project.commit("app.py", &line);
    project.run(&["waive", "--base", "main", &id, "--withdraw"]).exits(0);
    check(&project).exits(1).says("error: app.py:1:");
}

#[test]
fn the_workflow_to_copy_fails_a_branch_in_a_fresh_clone() {
    let project = team("[plugins.rules]\n");
    project.commit("a b,c.py", "\nprint(1)\n");
    project.commit("tripdeck.toml", "");
    fs::remove_dir_all(project.data()).unwrap();
    project.git(&["clone", "--quiet", ".", "../ci"]);

    let workflow = fs::read_to_string(checkout().join("docs/examples/tripdeck.yml")).unwrap();
    let steps = workflow.lines().filter_map(|line| line.trim().strip_prefix("run: tripdeck "));
    let run = |arguments: &str| {
        let mut step = project.command("bash");
        step.args(["-e", "-c", &format!("\"$0\" {arguments}")])
            .arg(program())
            .current_dir(project.dir.join("ci"));
        Ran::of(step.env("BASE", "origin/main").env("RUNNER_TEMP", &project.dir))
    };
    let Ok([sync, check]) = <[Ran; 2]>::try_from(steps.map(run).collect::<Vec<_>>()) else {
        panic!("{workflow}")
    };
    sync.exits(0).says("Installed rules");
    check.exits(1).says("\n::error title=rules ").says(",file=a b%2Cc.py,line=2::Use the logger.");

    let sarif: Value = serde_json::from_str(&project.read("../tripdeck.sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        json!([
            sarif["version"],
            result["ruleId"],
            result["level"],
            place["artifactLocation"]["uri"],
            place["region"]
        ]),
        json!(["2.1.0", "rules", "error", "a%20b%2Cc.py", { "startLine": 2 }])
    );
}

#[test]
fn a_key_that_a_failing_check_prints_is_published_nowhere() {
    let key = ["ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].concat();
    let project = Project::new("").configure("[checks]\ntest = '! cat key.txt'");
    project.sh("git switch -qc side");
    project.commit("key.txt", &format!("'{key}' is not None\n"));
    let ran = project.run(&["check", "--base", "main", "--evidence", "--annotations", "--sarif", "out"]);
    let printed = ran.exits(1).says("is not None").stdout;
    let sarif = project.read("out");
    assert!(!printed.contains(&key) && !sarif.contains("is not None"), "{printed}{sarif}");
    has(&sarif, "exited with code 1");
}

#[test]
fn a_rule_that_asks_is_one_finding_on_its_line() {
    let project = Project::new("").configure("[ci]\nask = 'error'");
    let rule = "[[rule]]\nname = 'drop'\nforbid = 'DROP'\nseverity = 'ask'\nmessage = 'It drops.'\n";
    project.commit(".tripdeck/rules.toml", rule);
    let project = project.with_plugin("rules", "");
    project.sh("git switch -qc side");
    project.commit("a.sql", "BEGIN;\nDROP TABLE a;\n");
    let printed = check(&project).exits(1).says("error: a.sql:2: It drops.").stdout;
    assert_eq!(printed.matches("It drops.").count(), 1, "{printed}");
}
