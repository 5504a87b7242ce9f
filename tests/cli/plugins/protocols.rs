//! The same plugins in a loop and a ticket.

use super::*;

fn leaks_once(task: &str) -> String {
    let key = fake_key();
    format!(
        r#"if (turn.task === "{task}") fs.writeFileSync("greeting.txt", once("leaked") ? "{key}" : "hello\n")"#
    )
}

#[test]
fn a_loop_mends_a_finding_and_waits_at_its_gate() {
    let project = Project::new(&leaks_once("lead")).with_plugin("secret-scan", "");
    let project = project.with_plugin("unruly", "does = 'ask'\nat = 'ship'");
    project.run(&["loop", "init", "Greet the visitor", "--dir", NAME]).exits(0);
    project.run(&["loop", "run", "--dir", NAME]).exits(3).says("Not at ship of the loop greet.");
    has(&project.feedback("lead"), "greeting.txt:1: This line holds a secret");
    project.run(&["approve", NAME]).exits(0);
    assert_eq!(project.show()["loop"]["status"], "SHIP");
    assert!(!project.git(&["log", "--patch"]).contains(&fake_key()));
}

#[test]
fn in_the_persons_own_checkout_a_denied_change_is_left_for_them() {
    let project = Project::new("").with_plugin("protected-paths", "paths = ['greeting.txt']");
    project.run(&["loop", "init", "Greet the visitor", "--dir", NAME]).exits(0);
    project.run(&["loop", "run", "--dir", NAME]).exits(3).says("protected-paths denies it");
    assert!(project.root.join("greeting.txt").exists());
    assert_eq!(project.git(&["log", "--oneline", "--", "greeting.txt"]), "");
}

#[test]
fn a_ticket_mends_a_finding_and_is_not_released_past_a_denial() {
    let project = Project::new(&leaks_once("develop")).configure("[gates]\nrelease = 'auto'");
    let project =
        project.with_plugin("secret-scan", "").with_plugin("unruly", "does = 'deny'\nat = 'release'");
    let start = ["ticket", "start", "SHOP-1", "Greet the visitor", "--kind", "feature"];
    project.run(&start).exits(4).says("Not at release of the ticket SHOP-1.");
    has(&project.feedback("develop"), "greeting.txt:1: This line holds a secret");
    project.plugin(&["disable", "unruly"]).exits(0);
    project.run(&["resume", "SHOP-1", "--reload"]).exits(0);
    project.run(&["check", "SHOP-1"]).exits(0);
    assert!(!project.git(&["log", "--patch", "--branches"]).contains(&fake_key()));
}
