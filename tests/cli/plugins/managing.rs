//! Installing, switching on, upgrading and removing.

use std::io::Write;
use std::process::Stdio;

use super::*;

#[test]
fn nothing_is_installed_without_consent_to_what_it_asks_for() {
    let project = Project::new("");
    project.plugin(&["install", "test-guard"]).exits(1).says("Read the tracked files").says("--yes");
    project.plugin(&["list"]).exits(0).says("No plugin is installed").says("secret-scan and test-guard");
    let program = project.tripdeck(&[]).get_program().to_str().unwrap().to_owned();
    for (answer, installed) in [("\n", 0), ("y\n", 1)] {
        let mut terminal = project.command("script");
        terminal.args([
            "--quiet",
            "--command",
            &format!("'{program}' plugin install test-guard"),
            "/dev/null",
        ]);
        let mut terminal = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        // The input stays open until the program has ended.
        let mut keys = terminal.stdin.take().unwrap();
        keys.write_all(answer.as_bytes()).unwrap();
        has(&String::from_utf8_lossy(&terminal.wait_with_output().unwrap().stdout), "Install it? [y/N]");
        assert_eq!(project.plugins().len(), installed);
    }
}

#[test]
fn inspect_shows_the_manifest_without_its_escapes_and_installs_nothing() {
    let (project, file) = (Project::bare(), component("unruly"));
    let shown = project.plugin(&["inspect", &file, "--json"]).exits(0).json();
    assert_eq!(shown["digest"], project.digest_of(&file));
    assert_eq!(shown["manifest"]["description"], "Misbehaves on request");
    assert!(project.plugins().is_empty());
}

#[test]
fn enabling_and_disabling_keep_the_rest_of_the_file_as_it_was_saved() {
    let (project, own) = (Project::new(""), "\u{feff}# Ours\r\n[limits]\r\nattempts = 2 # few\r\n");
    project.write("tripdeck.toml", own);
    project.plugin(&["enable", "change-budget"]).exits(1).says("is not installed");
    project.plugin(&["install", "change-budget", "--yes"]).exits(0).says("tripdeck plugin enable");
    project.plugin(&["enable", "change-budget", "files=many"]).exits(1).says("`files` is not a whole number");
    assert_eq!(project.configuration(), own);

    project.plugin(&["enable", "change-budget", "files=5"]).exits(0);
    project.plugin(&["enable", "change-budget", "ignore=['docs/']"]).exits(0);
    let table = "\r\n[plugins.change-budget]\r\nfiles = 5\r\nignore = [\"docs/\"]\r\n";
    assert_eq!(project.configuration(), format!("{own}{table}"));
    project.plugin(&["disable", "change-budget"]).exits(0);
    assert_eq!(project.configuration(), own);
}

#[test]
fn an_upgrade_asks_again_only_when_it_wants_more() {
    let project = Project::new("").with_plugin("unruly", "");
    let version = || project.plugins()[0]["installed"]["manifest"]["version"].clone();
    let upgrade = ["upgrade", "unruly", &component("unruly-mended")];
    project.plugin(&upgrade).exits(1).says("It replaces 1.0.0, and asks for more: tracked-files");
    project
        .plugin(&["upgrade", "unruly", "secret-scan"])
        .exits(1)
        .says("is the plugin `secret-scan`, not `unruly`");
    assert_eq!(version(), "1.0.0");
    project.plugin(&[&upgrade[..], &["--yes"]].concat()).exits(0);
    assert_eq!(version(), "2.0.0");
    project.plugin(&["upgrade", "unruly", &component("unruly")]).exits(0).says("nothing more");
    assert_eq!(version(), "1.0.0");
}

#[test]
fn a_plugin_that_was_removed_or_altered_is_missing_and_never_a_pass() {
    let project = Project::new("").with_plugin("secret-scan", "");
    let check = || project.run(&["check", "--base", "main"]);
    let digest = project.digest_of(&component("secret-scan"));
    fs::copy(component("unruly"), project.data().join(format!("plugins/secret-scan/{digest}.wasm"))).unwrap();
    check().exits(4).says("`secret-scan` is switched on, but not installed");
    project.plugin(&["sync", "--yes"]).exits(0);
    check().exits(0);
    project.plugin(&["remove", "secret-scan"]).exits(0).says("It is still on here");
    project.plugin(&["list"]).exits(0).says("blocks");
    check().exits(4);
}

#[test]
fn a_run_without_plugins_never_starts_the_host() {
    let project = Project::new("");
    project.start().exits(0);
    project.run(&["check", NAME]).exits(0);
    let cache = project.data().join("compiled-plugins");
    assert!(!cache.exists());
    project.plugin(&["inspect", "secret-scan"]).exits(0);
    assert!(cache.exists());
}
