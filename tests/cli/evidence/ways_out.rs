//! A builder that cannot pass honestly reaches the user, and no turn is repeated in vain.

use super::*;

const BUILDERS: [(&str, &str); 3] = [("greet", "implement"), ("loop", "lead"), ("T-1", "develop")];

#[test]
fn a_builder_that_says_a_test_is_wrong_reaches_the_user_and_keeps_its_code() {
    for (name, task) in BUILDERS {
        let project = shop(&builder(&format!(
            r#"if (once("asked")) {{ {RAISES_PRICE} write("questions", "The test expects the old price."); }}
            else {{ mark("price", sh("cat price.sh")); {EXPECTS_TWO} write("reason", "As the user said."); }}"#
        )));
        project.begin(name, &[]).exits(3).says("The test expects the old price.");
        assert_eq!(project.shown(name)["needs"], "answers");

        project.run(&["answer", name, "Change the test."]).exits(3).says("passes only with the change");
        has(&project.prompt(task), "Change the test.");
        assert_eq!(project.marked("price"), "echo 2\n", "{name}");
    }
}

#[test]
fn a_turn_that_changes_nothing_after_a_failure_is_not_repeated() {
    for (name, task) in BUILDERS {
        let project = shop(&builder(&format!(r#"{RAISES_PRICE} write("report", "The check is wrong.");"#)));
        project
            .begin(name, &[])
            .exits(3)
            .says("has changed nothing after a failure")
            .says("The check is wrong.");
        assert_eq!(project.turns(task).len(), 2, "{name}");
        // The commit, once more in case it is flaky, and the base.
        assert_eq!(project.marked("ran"), "unit\nunit\nunit\n", "{name}");
    }
}

#[test]
fn a_retry_gets_its_rejected_text() {
    let project = Project::new(
        r#"if (turn.task === "evaluate" && once("vague")) write("verdict", "Looks fine to me.")"#,
    );
    project.fix().exits(0);
    let retry = &project.turns("evaluate")[1];
    let place =
        retry["inputs"].as_array().unwrap().iter().position(|input| input["kind"] == "rejected").unwrap();
    assert_eq!(retry["texts"][place], "Looks fine to me.");
}
