//! Entries are kept apart, tried on each other's tests, and only the winner's lands.

use super::*;

/// `a` greets only Ann, `b` greets everybody, and `c` fails its own test.
pub const ENTRIES: &str = r#"const entries = {
        "builder-a": ["echo hello Ann", "Ann"],
        "builder-b": ["echo hello $1", "Bob"],
        "builder-c": ["echo bye", "Ann"],
    };
    if (turn.role in entries) {
        const [code, name] = entries[turn.role];
        put("greet.sh", `${code}\n`);
        put(`tests/${turn.role}.sh`, `test "$(sh greet.sh ${name})" = "hello ${name}"\n`);
    }
    if (output("choice")) write("choice", "WINNER: builder-b\nIt greets everybody.");"#;

#[test]
fn the_referee_sees_whose_tests_fail_on_whose_code_and_only_the_winner_lands() {
    let project = shop(ENTRIES);
    start(&project, "race").exits(0);
    let turns = project.turns("race");
    assert_eq!(turns.len(), 4, "the winner's code is taken without another turn");
    assert!(turns.iter().all(|turn| !turn["listing"].to_string().contains("greet.sh")));

    let choice = &turns[3];
    assert_eq!(choice["outputs"][0]["about"], serde_json::json!(["builder-a", "builder-b"]));
    let texts =
        choice["texts"].as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect::<String>();
    has(&texts, "- builder-a: proved\n  - It fails the tests of builder-b.");
    has(&texts, "- builder-b: proved\n  - It passes the tests of builder-a.");
    has(&texts, "- builder-c: fails its own checks");
    has(choice["prompt"].as_str().unwrap(), "+echo hello Ann");
    project.run(&["show", NAME]).says("builder-b: proved, the winner");
    project.assert_clean();

    project.run(&["merge", NAME]).exits(0);
    assert_eq!(project.git(&["show", "--format=", "--name-only", "main"]), "greet.sh\ntests/builder-b.sh");
    project.run(&["discard", NAME]).exits(0);
    assert_eq!(project.git(&["for-each-ref", "refs/tripdeck/entries"]), "");
}

#[test]
fn an_entrant_that_keeps_failing_is_left_behind() {
    let project = shop(&format!("if (turn.role === 'builder-b') process.exit(1);\n{ENTRIES}"));
    start(&project, "race").exits(0).says("is out of the race").says("builder-a wins");
    assert_eq!(project.git(&["show", &format!("workflow/{NAME}:greet.sh")]), "echo hello Ann");
}
