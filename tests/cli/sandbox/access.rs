//! A failure after a refusal is the user's question, and each answer works.

use super::network::local_service;
use super::*;

/// A project whose builder fails unless it can fetch from `docs.example`, and has one attempt.
fn needs_docs() -> (Project, Server) {
    let script = r#"if (turn.task === "lead" && !turn.feedback.length) sh("curl -fsS http://docs.example/")"#;
    let mut project = Project::of_ordinary_user(script).configure("[limits]\nattempts = 1");
    let server = internet(&mut project, &["docs.example"], &[]);
    project.write("../agent/site/docs.example/index.html", "docs\n");
    project
        .quick_fix()
        .exits(3)
        .says("The sandbox refused the host docs.example.")
        .says("tripdeck grant fix-greet --repository");
    assert_eq!(project.shown(FIX)["needs"], "access");
    (project, server)
}

#[test]
fn an_approval_grants_it_for_that_run_alone() {
    let (project, _internet) = needs_docs();
    project.run(&["resume", FIX]).exits(3);
    project.run(&["approve", FIX]).exits(0);
    assert!(!project.run(&["show", FIX]).stdout.contains("Refused"));
    project.run(&["fix", "Again"]).exits(3);
}

#[test]
fn a_refusal_goes_to_the_agent_with_its_reason_and_is_not_asked_again() {
    let (project, _internet) = needs_docs();
    project.script(r#"if (turn.task === "lead") sh("curl -fsS http://docs.example/")"#);
    project.run(&["revise", FIX, "Use the copy in docs/"]).exits(4).says("did not finish");
    has(
        &project.feedback("lead"),
        "The user does not allow the host docs.example, so do without it: Use the copy in docs/",
    );
    assert!(project.hosts_reached().is_empty());
}

#[test]
fn a_grant_lasts_for_the_repository_or_for_always() {
    let (project, _internet) = needs_docs();
    project.run(&["grant", FIX, "other.example"]).exits(1).says("Name one of these: docs.example.");
    project.run(&["grant", FIX, "--repository"]).exits(0).says("is done");
    project.run(&["fix", "Again"]).exits(0);

    project.run(&["trust", "--forget"]).exits(0);
    project.run(&["fix", "Third", "--name", "third"]).exits(3);
    project.run(&["grant", "third", "docs.example", "--always"]).exits(0);
    has(&project.read("../home/.config/tripdeck/config.toml"), "hosts = [\"docs.example\"]");
    project.run(&["fix", "Fourth"]).exits(0);
}

#[test]
fn a_path_a_port_and_a_variable_are_each_named_and_cost_no_iteration() {
    let port = local_service();
    let mut project = builder_runs("");
    project.write("../home/my data/rows.csv", "1\n");
    project.write("../reports/keep", "");
    project.set("TEST_TOKEN", "made-up-token");
    let (data, reports) = (project.dir.join("home/my data/rows.csv"), project.dir.join("reports"));
    project.commit(
        "check.sh",
        &format!("set -eu; curl -fsS http://localhost:{port}/; echo $TEST_TOKEN; echo 1 > {reports:?}/out"),
    );
    let project = project
        .configure("[worktree]\nsetup = 'cat ~/\"my data\"/rows.csv'\n[checks]\nunit = \"sh check.sh\"");

    project
        .quick_fix()
        .exits(3)
        .says(&format!("refused reading {}. Then the set-up command", data.display()));
    project
        .run(&["approve", FIX])
        .exits(3)
        .says(&format!("refused this machine's port {port}. Then the check `unit`"));
    project.run(&["approve", FIX]).exits(3).says("refused the variable TEST_TOKEN.");
    project.run(&["approve", FIX]).exits(3).says(&format!("refused writing {}.", reports.display()));
    project.run(&["approve", FIX]).exits(0);
    assert_eq!(project.turn_ids(), ["lead-1", "evaluate-1"]);
}

#[test]
fn what_a_roles_limits_forbid_is_no_question() {
    let project = Project::of_ordinary_user("").configure("[limits]\nattempts = 1");
    project.script(&format!(r#"fs.writeFileSync({:?}, "mine")"#, project.root.join("planted")));
    project.quick_fix().exits(4).says("did not finish");
}
