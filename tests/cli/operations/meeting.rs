//! Two commands on one run at once. Each is carried out or refused.

use super::*;

#[test]
fn of_two_follow_ups_at_once_each_that_was_accepted_is_delivered() {
    let project = Project::new(r#"if (turn.task === "followup") await until("go");"#);
    project.start().exits(0);
    let texts = ["Use tabs", "Use British spelling"];
    let commands = texts.map(|text| begin(&project, &["followup", NAME, text, "--detach"]));
    let codes = commands.map(|command| outcome(command).code);
    project.mark("go");
    project.run(&["follow", NAME]).exits(0);

    let requests = project.git(&["grep", "-h", "^> ", "trip/greet", "--", "*request-*"]);
    assert_eq!(project.turns("followup").len(), codes.iter().filter(|code| **code == 0).count());
    assert!(codes.contains(&0), "{codes:?}");
    for (text, code) in texts.iter().zip(codes) {
        assert_eq!(requests.contains(text), code == 0, "{text} exited with {code}");
    }
}

#[test]
fn two_redos_at_once_both_reach_the_agent() {
    let project = Project::new(r#"if (turn.task === "lead") { mark("begun"); await until("go"); }"#);
    project.run(&["fix", "x", "--detach"]).exits(0);
    project.until("begun");
    let notes = ["Use tabs", "Use British spelling"];
    for command in notes.map(|note| begin(&project, &["redo", FIX, note, "--detach"])) {
        outcome(command).exits(0);
    }
    project.mark("go");
    project.run(&["follow", FIX]).exits(0);
    let prompt = project.turns("lead").last().unwrap()["prompt"].to_string();
    notes.iter().for_each(|note| has(&prompt, note));
}

#[test]
fn a_command_waits_a_while_for_a_merge_and_is_then_refused() {
    let project = with_fix();
    let merge = begin_slow_merge(&project);
    let others = [&["followup", FIX, "More"][..], &["update", FIX], &["remove", FIX]]
        .map(|arguments| begin(&project, arguments));
    for command in others {
        outcome(command).exits(5).says("The merge of `fix-x` is still in progress");
    }

    let update = begin(&project, &["update", FIX]);
    project.mark("go");
    outcome(merge).exits(0);
    outcome(update).exits(1).says("is merged into main already");
    assert_eq!(project.sh("ls .git/tripdeck/runs/fix-x/requests 2>/dev/null || true").trim(), "");
}

#[test]
fn an_update_that_races_a_removal_is_carried_out_or_refused() {
    let project = with_fix();
    project.commit("other.txt", "x\n");
    let [update, remove] = [["update", FIX], ["remove", FIX]].map(|arguments| begin(&project, &arguments));
    outcome(update).exits(0);
    assert!([0, 5].contains(&outcome(remove).code));
    assert_eq!(project.git(&["show", "loop/fix-x:other.txt"]), "x");
}

#[test]
fn a_follow_up_behind_an_update_is_carried_out_although_the_run_is_no_longer_done() {
    let project = with_fix();
    project.commit("other.txt", "The base has moved.\n");
    slow_hook(&project, "pre-commit");
    project.run(&["update", FIX, "--detach"]).exits(0);
    project.until("hooked");
    project.run(&["followup", FIX, "Use tabs", "--detach"]).exits(0);
    project.mark("go");
    project.run(&["follow", FIX]).exits(0);
    has(project.turns("lead")[1]["prompt"].as_str().unwrap(), "Use tabs");
}
