//! What a workflow's file may say.

use tripdeck_protocol::workflow::{self, LoadError, SHIPPED};

use crate::table::*;

const BUILD: &str = "build: role = 'builder'";
const REVIEW: &str = "review: judges = ['security']";

#[test]
fn an_unsound_workflow_is_refused_at_the_line_that_is_wrong() {
    let cases: [(&[&str], &str, &str); 20] = [
        (&[BUILD, "r: judges = ['security']; paths = []"], "paths = []", "cannot be reached"),
        (&[BUILD, "r: judges = ['security']; paths = ['!a']"], "paths = ['!a']", "cannot be reached"),
        (&["b: role = 'builder'; paths = ['src']"], "paths = ['src']", "cannot be reached"),
        (
            &["d: role = 'writer'", "r: judges = ['style']; paths = ['src/**']"],
            "paths = ['src/**']",
            "cannot be reached",
        ),
        (&[BUILD, "r: judges = ['security']; max = 0"], "max = 0", "without a cap"),
        (&[BUILD, "c: run = 'checks'; max = -1"], "max = -1", "without a cap"),
        (&[BUILD, "c: run = 'checks'; max = 1000000"], "max = 1000000", "without a cap"),
        (&[BUILD, "b: role = 'builder'; on_fail = 'build'"], "on_fail = 'build'", "no cap"),
        (&[BUILD, REVIEW, "docs: role = 'writer'"], "name = 'docs'", "after the last judge"),
        (&[BUILD, "r: judges = ['style']; on_fail = 'r'"], "on_fail = 'r'", "on the same code"),
        (&[BUILD, "c: run = 'checks'; on_fail = 'review'", REVIEW], "on_fail = 'review'", "would skip `c`"),
        (&[BUILD, "c: run = 'checks'; on_fail = 'biuld'"], "on_fail = 'biuld'", "no step `biuld`"),
        (&[BUILD, "r: judges = ['safety']"], "judges = ['safety']", "no role `safety`"),
        (&[BUILD, "r: judges = []"], "judges = []", "0 roles"),
        (&[BUILD, "r: role = 'builder'; ask = 'Go?'"], "name = 'r'", "exactly one thing"),
        (&[REVIEW, BUILD], "name = 'review'", "no earlier step"),
        (&["plan: role = 'planner'"], "name = 'plan'", "no step writes"),
        (&[BUILD, "red: run = 'checks'; expect = 'fail'"], "name = 'red'", "no later step"),
        (&["r: race = ['builder', 'writer']"], "race = ['builder', 'writer']", "exactly one judge"),
        (&["../b: role = 'builder'"], "name = '../b'", "cannot name a step"),
    ];
    for (steps, at, expected) in cases {
        let text = with_steps(steps);
        let Err(LoadError::Unsound { line, cause, .. }) = workflow::load(&text) else {
            panic!("{steps:?} loads")
        };
        assert_eq!(text.lines().nth(line - 1), Some(at), "{cause}");
        assert!(cause.contains(expected), "{steps:?}: {cause}");
    }
}

#[test]
fn no_text_can_name_a_command() {
    let error = workflow::load(&with_steps(&[BUILD, "c: run = 'rm -rf .'"])).unwrap_err();
    assert!(matches!(error, LoadError::Toml(error) if error.message().contains("expected `checks`")));
}

fn ways_back(steps: &[&str]) -> String {
    let nodes = workflow::nodes(&workflow::load(&with_steps(steps)).unwrap());
    let words = nodes
        .iter()
        .map(|node| node.on_fail.iter().fold(node.name.clone(), |name, to| format!("{name}>{to}")));
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_checks_are_added_where_a_workflow_lacks_them_and_a_failure_goes_back_to_the_builder() {
    assert_eq!(ways_back(&[BUILD, REVIEW]), "build checks>build review>build");
    assert_eq!(
        ways_back(&["plan: role = 'planner'", "ok: ask = 'Go?'", BUILD, "docs: role = 'writer'", REVIEW]),
        "plan ok>plan build docs checks>build review>build"
    );
    assert_eq!(
        ways_back(&[
            BUILD,
            "checks: run = 'checks'; paths = ['a']",
            "sum: role = 'planner'",
            "q: ask = 'Go?'; on_fail = 'sum'"
        ]),
        "build checks2>build checks>build sum q>sum"
    );
}

#[test]
fn the_builder_of_tests_first_may_write_all_but_what_its_test_writer_may() {
    assert!(SHIPPED.iter().all(|(_, text)| workflow::load(text).is_ok()));
    let roles = Table::shipped("tests-first").facts.workflow.definition.roles;
    let tests = [
        "tests/a.rs",
        "api/test/a.js",
        "src/a.test.ts",
        "a_test.go",
        "test_a.py",
        "conftest.py",
        "src/ATest.java",
        "test.js",
    ];
    let code = ["src/a.rs", "src/latest.js", "contest/a.py", "package.json"];
    for path in tests.into_iter().chain(code) {
        assert_eq!(roles["test-writer"].writes.matches(path), tests.contains(&path), "{path}");
        assert_eq!(roles["builder"].writes.matches(path), code.contains(&path), "{path}");
    }
}
