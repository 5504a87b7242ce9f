//! A role's tests are its own.

use super::*;

const PREPARES: &str = r#"if (turn.task === "prepare") {
    fs.mkdirSync("e2e");
    fs.writeFileSync("e2e/price.sh", 'test "$(sh price.sh)" = 1\n');
    write("report", "**E2E command**: `sh e2e/price.sh`\nIt asks for the price.\n");
}"#;

#[test]
fn the_constructor_cannot_change_the_planners_scenarios() {
    let empties = builder(
        r#"fs.appendFileSync("price.sh", `# ${turn.attempt}\n`);
        if (turn.iteration && once("emptied")) fs.writeFileSync("e2e/price.sh", "");"#,
    );
    let objects = r#"if (turn.task === "review-code" && once("objected")) objectTo("code");"#;
    let project = shop(&format!("{PREPARES}\n{empties}\n{objects}"));
    project.start().exits(0);

    has(&project.feedback("implement"), "Only its author may change e2e/price.sh");
    has(&project.committed("e2e/price.sh"), "= 1");
}

#[test]
fn the_command_named_at_prepare_runs_whatever_the_report_says() {
    let lies = r#"if (turn.task === "test") write("test-report", "**Result**: Pass\n**E2E command**: `true`\nAll is well.\n");"#;
    let project = Project::new(&format!("{PREPARES}\n{lies}\n{}", builder(RAISES_PRICE)));
    project.commit("price.sh", "echo 1\n");
    project.start().exits(4);
    has(
        &project.feedback("test"),
        "when Tripdeck ran `sh e2e/price.sh` in a clean checkout it exited with code 1",
    );
}

#[test]
fn a_bug_ticket_needs_a_test_that_fails_on_the_base() {
    let start = ["ticket", "start", "T-1", "The tax is missing", "--kind", "bug"];
    let only_fixes = r#"fs.appendFileSync("tax.sh", "echo 7\n");"#;
    let project = shop(&builder(&format!("if (once('untested')) {{ {only_fixes} }} else {{ {ADDS_TAX} }}")));
    project.run(&start).exits(0);
    has(&project.turns("develop")[1].to_string(), "No test fails on the base's code");
    assert_eq!(project.verdict("T-1"), "proved");

    let project = shop(&builder(only_fixes));
    project.run(&start).exits(3).says("No test fails on the base's code");
    assert_eq!(project.shown("T-1")["needs"], "evidence");
}
