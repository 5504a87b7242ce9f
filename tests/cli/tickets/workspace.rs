use serde_json::json;

use crate::project::*;

#[test]
fn paths_is_fit_for_eval_and_a_repository_alone_is_a_workspace() {
    let project = Project::new("");
    project.write("sub/file", "");
    let printed = project.run(&["-C", "sub", "ticket", "paths"]).exits(0).stdout;
    let names: Vec<_> =
        printed.lines().map(|line| line.split('=').next().unwrap().replace("export TROIKA_", "")).collect();
    assert_eq!(names, ["WORKSPACE", "PROFILE", "SCRATCHPAD", "WORKTREES", "MEMORY"]);
    let said =
        Ran::of(project.command("sh").args(["-c", &format!("{printed}printf %s \"$TROIKA_MEMORY\"")])).stdout;
    assert_eq!(said, project.root.join(".troika/memory").to_str().unwrap());
    assert!(!project.root.join(".troika").exists());
    project.run(&["ticket", "paths", "--ensure"]).exits(0);
    assert_eq!(project.listing(".troika"), "memory scratchpad");
    assert!(project.trees().is_dir());
}

#[test]
fn the_nearest_settings_count_and_then_the_variable() {
    let mut project = Project::bare();
    project.run(&["ticket", "paths"]).exits(1).says("--init");
    project.run(&["ticket", "paths", "--init", "w"]).exits(0).says("wrote ").says("workspace ");
    assert!(!project.run(&["ticket", "paths", "--init", "w"]).exits(0).stdout.contains("wrote"));
    let settings =
        "\u{feff}{\r\n\"memory\": \"~/it's\", \"scratchpad\": \"../pad\", \"worktrees\": \"/elsewhere\"}";
    project.write("w/.troika/settings.json", settings);
    project.write("w/a/b/file", "");
    let expected = json!({
        "TROIKA_WORKSPACE": project.root.join("w"),
        "TROIKA_PROFILE": project.root.join("w/.troika/PROFILE.md"),
        "TROIKA_SCRATCHPAD": project.root.join("w/../pad"),
        "TROIKA_WORKTREES": "/elsewhere",
        "TROIKA_MEMORY": project.dir.join("home/it's"),
    });
    assert_eq!(project.run(&["ticket", "paths", "--json", "--from", "w/a/b"]).exits(0).json(), expected);
    project.env.push(("TROIKA_WORKSPACE".into(), project.root.join("w").display().to_string()));
    assert_eq!(project.run(&["ticket", "paths", "--json"]).exits(0).json(), expected);
}

#[test]
fn bad_input_is_named_and_nothing_is_made() {
    let project = Project::new("");
    project.run(&["ticket", "start", "../T", "x", "--kind", "bug"]).exits(1).says("cannot name a ticket");
    project.run(&["ticket", "start", "T-1", " ", "--kind", "bug"]).exits(1).says("blank");
    project.ticket(&["--lane", "nope"]).exits(1).says("no repository `nope`").says("are: shop.");
    project.ticket(&["--lane", "shop:chef"]).exits(1).says("no dev role `chef`");
    project.ticket(&["--lane", "shop", "--lane", "."]).exits(1).says("named twice");
    assert!(!project.root.join(".troika").exists());
    for (settings, cause) in [
        ("{", "not JSON"),
        ("[]", "not an object"),
        ("{\"Memory\": \"m\"}", "unknown key `Memory`"),
        ("{\"memory\": 3}", "`memory` is empty"),
    ] {
        project.write(".troika/settings.json", settings);
        project.ticket(&[]).exits(1).says("settings.json").says(cause);
        assert_eq!(project.run(&["ticket", "paths"]).exits(1).stdout, "");
    }
    assert_eq!(project.git(&["branch", "--format=%(refname:short)"]), "main");
}
