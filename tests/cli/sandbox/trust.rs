//! A repository's own grants count once the user has agreed to them.

use super::*;

fn cloned(settings: &str) -> Project {
    let mut project = builder_runs("cat ~/data/a").configure(settings);
    project.write("../home/data/a", "rows\n");
    project.set("TRIPDECK_TRUST", "0");
    project
}

#[test]
fn nothing_starts_until_the_user_agrees_and_they_are_asked_again_for_more() {
    let project = cloned("[sandbox]\nreadable = [\"~/data\"]");
    project.quick_fix().exits(1).says("/home/data").says("tripdeck trust");
    project.run(&["doctor"]).says("no run starts until you agree");
    assert_eq!(project.git(&["branch", "--format=%(refname:short)"]), "main");

    project.run(&["trust"]).exits(0).says("/home/data");
    assert_eq!(project.seen(), "rows");

    let project = project.configure("[sandbox]\nenabled = false");
    project.run(&["fix", "Again"]).exits(1).says("No sandbox at all");
    project.run(&["resume", FIX, "--reload"]).exits(1).says("No sandbox at all");
    project.run(&["check", "--base", "main", "--evidence"]).exits(1).says("No sandbox at all");
    assert_eq!(project.turn_ids().len(), 2);
}

#[test]
fn a_workspaces_memory_cannot_be_a_folder_of_the_users() {
    let project = cloned("");
    project.run(&["trust"]).exits(0);
    project.write(".troika/settings.json", r#"{"memory": "~/data"}"#);
    let start = || project.run(&["ticket", "start", "T-1", "Greet", "--kind", "feature"]);
    start().exits(1).says("writing").says("/home/data");
    project.run(&["trust"]).exits(0);
    start().exits(3);
}
