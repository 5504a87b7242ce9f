//! `coverage` on the reports that Node.js really writes.

use super::waivers::waive;
use super::*;

const CODE: &str =
    "exports.pay = (sum) => {\n  if (sum > 0) {\n    return 'paid';\n  }\n  return 'free';\n};\n";

fn test_of(calls: &str) -> String {
    format!("require('node:test')('pays', () => {{ const {{ pay }} = require('./pay.js'); {calls} }});\n")
}

fn measured(script: &str) -> Project {
    let mut project = Project::new(script);
    project.put_first_on_path(required_variable("TRIPDECK_TEST_NODE").parent().unwrap());
    let run =
        "node --test --experimental-test-coverage --test-reporter=lcov --test-reporter-destination=lcov.info";
    project.commit("base.test.js", "require('node:test')('runs', () => {});\n");
    project
        .configure(&format!("[checks.test]\nrun = {run:?}\nproduces = ['lcov.info']"))
        .with_plugin("coverage", "minimum = 100")
}

#[test]
fn lines_that_no_test_runs_go_back_to_the_builder_like_a_failing_check() {
    let project = measured(&format!(
        r#"if (turn.task === "implement") {{
             fs.writeFileSync("pay.js", {CODE:?});
             fs.writeFileSync("pay.test.js", turn.iteration === 0 ? {:?} : {:?});
           }}"#,
        test_of("pay(0);"),
        test_of("pay(0); pay(1);")
    ));
    project.start().exits(0);
    let builds = project.turns("implement");
    assert_eq!(builds.len(), 2);
    has(
        &project.sh(&format!("git grep -h 'No test runs' trip/{NAME}")),
        "pay.js:3: No test runs the changed lines 3-4.",
    );
    assert_eq!(project.turns("review-code").len(), 1);
    project.run(&["check", NAME]).exits(0);
}

#[test]
fn a_branch_is_measured_only_with_evidence_and_never_passes_without() {
    let project = measured("");
    project.sh("git switch -qc side");
    project.commit("pay.js", CODE);
    let check = || project.run(&["check", "--base", "main", "--evidence"]);
    check().exits(1).says("pay.js:1: No coverage report names this file.");
    project.commit("pay.test.js", &test_of("pay(0); pay(1);"));
    check().exits(0);
    project.run(&["check", "--base", "main"]).exits(1).says("Coverage was not measured").says("--evidence");
}

#[test]
fn no_agent_is_paid_while_no_check_produces_a_report() {
    let project = Project::new("").configure("[checks]\ntest = 'true'").with_plugin("coverage", "");
    project.start().exits(4).says("No check produces a coverage report.");
    assert!(project.turn_ids().is_empty());
}

#[test]
fn a_ticket_is_held_to_it_too() {
    let project = measured(&format!(r#"if (turn.task === "develop") fs.writeFileSync("pay.js", {CODE:?})"#));
    project.write("tripdeck.toml", &format!("{}[limits]\nticket_cycles = 1\n", project.configuration()));
    project.run(&["ticket", "start", "SHOP-1", "Take payments", "--kind", "feature"]).exits(4);
    project.run(&["check", "SHOP-1"]).exits(1).says("pay.js:1: No coverage report names this file.");
}

#[test]
fn a_merge_without_review_measures_the_users_edit_first() {
    let project = measured("");
    project.start().exits(0);
    fs::write(project.worktree().join("pay.js"), CODE).unwrap();
    project.sh(&format!("cd {:?} && git add pay.js && git commit -qm Pay", project.worktree()));
    project.run(&["merge", NAME, "--without-review"]).exits(1).says("No coverage report names this file.");
}

/// A project whose builders leave one branch of the code untested, however often they are sent back.
fn half_tested(more: &str) -> Project {
    measured(&format!(
        r#"const builds = ["implement", "lead", "repair", "develop", "build"].includes(turn.task);
           if (builds) {{
             fs.writeFileSync("pay.js", {CODE:?});
             fs.writeFileSync("pay.test.js", {:?});
             {more}
           }}"#,
        test_of("pay(0);")
    ))
}

fn builds(project: &Project) -> usize {
    ["implement", "lead", "repair", "develop", "build"].iter().map(|task| project.turns(task).len()).sum()
}

#[test]
fn after_a_waiver_of_what_failed_the_checks_no_builder_is_paid() {
    let ticket = ["ticket", "start", NAME, "Take payments", "--kind", "feature"];
    let starts: [(&[&str], i32); 4] = [
        (&["trip", "start", NAME, "Take payments"], 0),
        (&["fix", "Take payments", "--name", NAME], 0),
        (&["workflow", "start", "secure", NAME, "Take payments"], 0),
        (&ticket, 3),
    ];
    for (start, code) in starts {
        let project = half_tested("");
        project.run(start).says("tripdeck waive greet ID");
        let before = builds(&project);
        waive(&project, "No test runs").exits(code);
        assert_eq!(builds(&project), before, "{start:?}");
        project.run(&["check", NAME]).exits(0);
    }
}

#[test]
fn a_waiver_at_the_cap_lets_the_run_go_on_and_outlasts_a_move_of_its_lines() {
    let project = half_tested(r#"fs.writeFileSync("notes.txt", `${turn.iteration}`);"#);
    project.write("tripdeck.toml", &format!("{}[limits]\ncoding_iterations = 1\n", project.configuration()));
    project.start().exits(4);
    let before = builds(&project);
    waive(&project, "No test runs").exits(0);
    assert_eq!(builds(&project), before);

    let moved = format!("// Payments\n{CODE}");
    project.script(&format!(r#"if (turn.task === "implement") fs.writeFileSync("pay.js", {moved:?})"#));
    project.run(&["followup", NAME, "constructor: Add a heading"]).exits(0);
    assert_eq!((project.committed("pay.js").trim(), builds(&project)), (moved.trim(), before + 1));
}

#[test]
fn each_entry_of_a_race_is_measured_by_its_own_checks() {
    let project = measured(&format!(
        r#"if (turn.role.startsWith("builder-")) {{
             fs.writeFileSync("pay.js", {CODE:?});
             fs.writeFileSync("pay.test.js", turn.role === "builder-b" ? {:?} : {:?});
           }}"#,
        test_of("pay(0); pay(1);"),
        test_of("pay(0);")
    ));
    project.run(&["workflow", "start", "race", NAME, "Take payments"]).exits(0).says("builder-b wins");
    let standings = project.sh(&format!("git grep -h -e 'No test runs' -e 'not measured' workflow/{NAME}"));
    assert!(standings.contains("lines 3-4") && !standings.contains("not measured"), "{standings}");
}

#[test]
fn a_waiver_answers_a_builder_that_is_stuck_at_its_finding() {
    let ticket = ["ticket", "start", NAME, "Take payments", "--kind", "feature"];
    // A loop has begun its next iteration by then, whose Lead still takes that turn.
    let starts: [(&[&str], i32, usize); 3] = [
        (&["trip", "start", NAME, "Take payments"], 0, 0),
        (&ticket, 3, 0),
        (&["loop", "start", "Take payments", "--dir", NAME, "--worktree"], 0, 1),
    ];
    for (start, code, more_builds) in starts {
        let project = half_tested(
            r#"fs.rmSync("greeting.txt");
               if (output("plan")) write("plan", plan({ shop: ["."] }, turn.iteration));"#,
        );
        project.run(start).exits(3).says("has changed nothing after a failure");
        let before = builds(&project);
        waive(&project, "No test runs").exits(code);
        assert_eq!(builds(&project), before + more_builds, "{start:?}");
        assert_ne!(project.show()["needs"], "answers");
    }
}
