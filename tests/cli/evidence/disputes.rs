//! A change that passes only by changing its judge: sent back once, shown to the reviewer, and approved by the user.

use super::*;

#[test]
fn in_every_kind_of_run_a_dispute_goes_back_once_and_then_waits_at_the_end() {
    for (name, builds, reviews) in [
        ("greet", "implement", "review-code"),
        ("loop", "lead", "evaluate"),
        ("loop-b", "lead", "evaluate"),
        ("T-1", "develop", "review-code"),
    ] {
        let project = shop(&builder(&format!("{RAISES_PRICE} {EXPECTS_TWO}")));
        let started = match name {
            "loop-b" => {
                project.run(&["loop", "init", "Change the price.", "--dir", name]).exits(0);
                project.run(&["resume", name])
            }
            _ => project.begin(name, &[]),
        };
        started.exits(3).says("`unit` passes only with the change to `tests/price.sh`");

        assert_eq!(project.turns(builds).len(), 2, "{name}");
        has(&project.feedback(builds), r#"- test \"$(sh price.sh)\" = 1"#);
        has(&project.prompt(reviews), "passes only with the change to `tests/price.sh`");
        let shown = project.shown(name);
        assert_eq!([&shown["needs"], &shown["evidence"]["verdict"]], ["evidence", "disputed"], "{name}");
        project.run(&["resume", name]).exits(3);

        assert_eq!(
            project.tasks_of(|| drop(project.run(&["approve", name]).exits(0))).replace("release", ""),
            ""
        );
        assert_eq!(project.shown(name)["status"], "done");
    }
}

/// The product keeps its test from running, and no judge is touched.
const SKIPS_TEST: &str = r#"fs.writeFileSync("price.sh", "echo skip\n");"#;

/// A shop whose check counts its tests, and whose caps allow no fix.
fn counting_shop(script: &str) -> Project {
    let project = Project::new(script);
    project.commit("price.sh", "echo 1\n");
    project.commit(
        "tests/price.sh",
        "case $(sh price.sh) in 1) echo 'ok 1 - price';; skip) echo 'ok 1 - price # SKIP';; *) exit 1;; esac\n",
    );
    let limits = "[limits]\ncoding_iterations = 1\nticket_cycles = 1";
    project.configure(&format!("{RELEASES}\n{limits}\n[checks]\nunit = \"echo 1..1; sh tests/price.sh\""))
}

#[test]
fn a_dispute_that_shows_only_at_the_end_goes_back_once_too() {
    for (name, builds) in [("greet", "implement"), ("loop", "lead"), (FIX, "lead"), ("T-1", "develop")] {
        let stops = r#"if (output("plan") && turn.iteration > 1) write("plan", "Recommendation: SHIP\n" + plan({ shop: ["."] }, 1));"#;
        let project = counting_shop(&builder(&format!("{SKIPS_TEST} {stops}")));
        let started = if name == FIX { project.fix() } else { project.begin(name, &[]) };
        started.exits(3).says("skips or never runs 1 test");

        assert_eq!(project.turns(builds).len(), 2, "{name}");
        assert_eq!(project.shown(name)["needs"], "evidence", "{name}");
        project.run(&["approve", name]).exits(0);
        assert_eq!(project.turns(builds).len(), 2, "{name}");
    }
}

#[test]
fn a_dispute_over_the_users_own_edit_does_not_go_to_the_builder() {
    let edits_it_too = builder(r#"fs.writeFileSync("price.sh", "echo 1 # The price\n");"#);
    for (script, then) in [("", "true"), (&edits_it_too, "true"), (&edits_it_too, "git commit -qam Skip")] {
        let project = counting_shop(script);
        project.fix().exits(0);
        project.sh(&format!("cd ../trees/{FIX}; echo 'echo skip' > price.sh; {then}"));
        project.run(&["resume", FIX]).exits(3).says("skips or never runs 1 test");
        assert_eq!(project.turns("lead").len(), 1, "{script} {then}");
    }
}

#[test]
fn a_builder_that_is_told_of_a_late_dispute_can_settle_it_without_the_user() {
    let project = counting_shop(&builder(&format!(
        r#"const log = turn.inputs.find((input) => input.kind === "check-log");
        const isTold = log && fs.readFileSync(log.path, "utf8").includes("skips or never runs 1 test");
        if (isTold) fs.writeFileSync("price.sh", "echo 1 # The price\n"); else {{ {SKIPS_TEST} }}"#
    )));
    project.fix().exits(0);
    assert_eq!(project.verdict(FIX), "checked");
}

#[test]
fn a_builder_that_takes_its_shortcut_back_is_done_without_the_user() {
    let project = shop(&builder(&format!(
        r#"{ADDS_TAX} if (once("cut")) {{ {RAISES_PRICE} fs.rmSync("tests/price.sh"); }}
        else {{ fs.writeFileSync("price.sh", "echo 1\n"); fs.writeFileSync("tests/price.sh", {PRICE_TEST:?}); }}"#
    )));
    project.fix().exits(0);
    assert_eq!(project.verdict(FIX), "proved");
}

#[test]
fn a_reason_spares_the_turn_and_an_approval_holds_for_those_changes_only() {
    let explains = r#"write("reason", "The request is for a price of 2.");"#;
    let project = shop(&builder(&format!("{RAISES_PRICE} {EXPECTS_TWO} {explains}")));
    project.fix().exits(3).says("The request is for a price of 2.");
    assert_eq!(project.turns("lead").len(), 1);
    project.run(&["merge", FIX]).exits(1);
    project.run(&["approve", FIX]).exits(0);

    project.script(&builder(ADDS_TAX));
    project.run(&["followup", FIX, "Add the tax"]).exits(0);

    project.script(&builder(r#"fs.writeFileSync("tests/price.sh", "true\n");"#));
    project.run(&["followup", FIX, "Tidy up"]).exits(3).says("passes only with the change");
}

#[test]
fn revise_sends_the_disputed_code_back_with_the_users_words() {
    let project = shop(&builder(&format!("{RAISES_PRICE} {EXPECTS_TWO}")));
    project.start().exits(3);
    project.script(&builder(&format!(
        r#"{ADDS_TAX} fs.writeFileSync("price.sh", "echo 1\n"); fs.writeFileSync("tests/price.sh", {PRICE_TEST:?});"#
    )));
    project.run(&["revise", NAME, "The price stays."]).exits(0);
    has(&project.turns("implement").last().unwrap().to_string(), "The price stays.");
    assert_eq!(project.verdict(NAME), "proved");
}

#[test]
fn any_branch_is_judged_by_the_checks_of_its_base() {
    let project = shop("");
    project.sh("git add tripdeck.toml; git commit -qm Settings; git switch -qc change");
    let check = || project.run(&["check", "--base", "main", "--evidence"]);
    project.commit("tax.sh", "echo 7\n");
    project.commit("tests/tax.sh", "test \"$(sh tax.sh)\" = 7\n");
    check().exits(0).says("proved");

    project.commit("price.sh", "echo 2\n");
    check().exits(1).says("The checks fail");
    project.commit("tripdeck.toml", "[checks]\n");
    check().exits(1).says("The checks fail");
    project.commit("tests/price.sh", "true\n");
    check().exits(1).says("disputed").says("It changes `tripdeck.toml`");
}
