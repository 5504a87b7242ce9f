//! What the user and the agents are told of the checks, the verdict and the concerns.

use super::*;

#[test]
fn the_verdict_is_in_show_the_pull_request_and_the_merge_commit() {
    let project = shop(&builder(ADDS_TAX)).with_remote();
    let ground = "`unit` fails on the base's code with the new tests";
    project.start().exits(0).says("proved");
    project.run(&["show", NAME]).exits(0).says(ground);

    project.run(&["pr", NAME]).exits(0);
    let body = project.lines_of("gh.jsonl")[0]["body"].as_str().unwrap().to_owned();
    has(&body, "proved");
    has(&body, ground);

    project.fix().exits(0);
    project.run(&["merge", FIX]).exits(0);
    has(&project.git(&["log", "-1", "--format=%b"]), &format!("Evidence: proved\n- {ground}"));
}

#[test]
fn a_change_that_no_check_sees_says_so_wherever_it_says_done() {
    let project = shop("");
    project.fix().exits(0).says("unchecked");
    project.run(&["list"]).exits(0).says("unchecked");
    project.run(&["show", FIX]).exits(0).says("No check sees the change");
}

#[test]
fn a_check_that_passes_the_second_time_costs_no_turn_and_is_named_as_flaky() {
    let project = shop(&builder(ADDS_TAX));
    let mark = project.dir.join("agent/tried").display().to_string();
    let check = format!("test -e '{mark}' || {{ touch '{mark}'; exit 1; }}");
    let project = project.configure(&format!("[checks]\nunit = {check:?}"));
    project.fix().exits(0);
    assert_eq!(project.turns("lead").len(), 1);
    assert_eq!(project.shown(FIX)["evidence"]["checks"][0]["result"], "flaky");
    project.run(&["show", FIX]).exits(0).says("flaky");
}

#[test]
fn with_junit_a_new_failure_does_not_hide_behind_the_bases_and_the_builder_gets_the_tests() {
    let project = Project::new(&builder(
        r#"if (turn.iteration < 2) fs.writeFileSync("price.py", "PRICE = 2\n");
        else write("questions", "Which price?");"#,
    ));
    project.commit("price.py", "PRICE = 1\n");
    project.commit(".gitignore", "*.xml\n");
    project.commit(
        "test_shop.py",
        "import price\ndef test_price(): assert price.PRICE == 1\ndef test_old(): assert False\n\
         def test_noise(): print('noise\\n' * 300)\n",
    );
    let check = "python3 -B -m pytest -qs -p no:cacheprovider --junitxml report.xml";
    let project = project.configure(&format!("[checks.unit]\nrun = '{check}'\njunit = 'report.xml'"));
    project.begin("loop", &[]).exits(3);

    assert_eq!(project.shown("loop")["needs"], "answers");
    let told = project.turns("lead")[1].to_string();
    has(&told, "test_price");
    has(&told, "assert 2 == 1");
    assert!(!told.contains("noise\\nnoise"));
}

#[test]
fn concerns_under_an_approval_reach_the_user_and_the_next_builder() {
    let project = Project::new(
        r###"if (turn.task === "review-code") write("review", "## code\n**Decision**: Approve with observations\n**Concern**: It greets twice on Mondays.\n**Proposal**: Count.\n")"###,
    );
    project.start().exits(0);
    has(project.show()["concerns"][0]["text"].as_str().unwrap(), "It greets twice on Mondays.");
    project.run(&["show", NAME]).exits(0).says("It greets twice on Mondays.");

    let tasks =
        project.tasks_of(|| drop(project.run(&["followup", NAME, "Constructor: mind the days."]).exits(0)));
    assert_eq!(tasks, "implement review-code test");
    has(&project.turns("implement")[1]["texts"].to_string(), "It greets twice on Mondays.");
}
