//! Writing a plugin: `new`, `build` and `test`, far from this checkout.

use std::collections::BTreeMap;

use super::*;

/// Gives the throw-away home a Rust that compiles to WebAssembly, and the dependencies already built.
fn with_toolchain(mut project: Project) -> Project {
    let env: BTreeMap<String, String> =
        serde_json::from_slice(&fs::read(built("env.json")).unwrap()).unwrap();
    project.env.extend(env);
    project
}

#[test]
fn a_new_plugin_builds_passes_its_cases_and_checks_a_colleagues_branch() {
    let project = with_toolchain(Project::new(""));
    project.run(&["-C", "..", "plugin", "new", "no-marks"]).exits(0).says("tripdeck plugin test");
    project.plugin(&["test", "../no-marks"]).exits(0).says("3 of 3 cases passed");
    project
        .plugin(&["install", "../no-marks/no-marks.wasm", "--yes"])
        .exits(0)
        .says("a validator and a role policy");
    project
        .plugin(&["enable", "no-marks"])
        .exits(0)
        .says("Commit tripdeck.toml and .tripdeck/plugins/no-marks.wasm");
    project.sh("git add tripdeck.toml .tripdeck/plugins && git commit -qm 'Add our plugin'");

    let colleague = Project::bare();
    colleague.git(&["clone", "--quiet", project.root.to_str().unwrap(), "."]);
    colleague.plugin(&["sync", "--yes"]).exits(0).says("Installed no-marks");
    colleague.commit("pay.rs", "fn pay() {}\n// FIXME\n");
    colleague.run(&["check", "--base", "HEAD~"]).exits(1).says("pay.rs:2: `FIXME` is left in the code.");

    let source = project.dir.join("no-marks/src/lib.rs");
    let text = fs::read_to_string(&source).unwrap();
    fs::write(&source, text.replacen("texts(\"words\").iter()", "texts(\"wrods\").iter()", 1)).unwrap();
    project.plugin(&["test", "../no-marks"]).exits(1).says("FAILED").says("declares no setting `wrods`");
    fs::write(&source, text + "nonsense").unwrap();
    project.plugin(&["build", "../no-marks"]).exits(1).says("src/lib.rs:").says("does not build");
}

#[test]
fn new_and_build_say_what_stands_in_their_way() {
    let project = Project::new("");
    project.plugin(&["new", "My Rules"]).exits(1).says("lower-case letters");
    project.plugin(&["new", "."]).exits(1).says("not empty");
    project.plugin(&["build"]).exits(1).says("has no Cargo.toml");
    project.plugin(&["new", "rules"]).exits(0);
    project.executable("../bin/rustc", "echo /nowhere");
    let mut build = project.tripdeck(&["plugin", "build", "rules"]);
    Ran::of(build.env("PATH", project.dir.join("bin")))
        .exits(1)
        .says("rustup target add wasm32-unknown-unknown");
}

#[track_caller]
fn passes_its_cases(folder: &str, name: &str) {
    let folder = checkout().join(folder).join(name).display().to_string();
    Project::bare().plugin(&["test", &folder, "--component", &component(name)]).exits(0).says("ok  ");
}

#[test]
fn each_first_party_plugin_passes_its_cases() {
    let folders = fs::read_dir(checkout().join("plugins")).unwrap().map(|entry| entry.unwrap().path());
    let plugins: Vec<PathBuf> = folders.filter(|folder| folder.join("src/lib.rs").exists()).collect();
    let offered = Project::bare().plugin(&["list"]).exits(0).stdout;
    for folder in plugins.iter().filter(|folder| !folder.ends_with("sdk") && !folder.ends_with("web-time")) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        has(&offered, name);
        passes_its_cases("plugins", name);
    }
}

#[test]
fn the_guide_shows_its_example_as_it_is_built_and_tested() {
    let read = |path: &str| fs::read_to_string(checkout().join(path)).unwrap();
    has(&read("docs/writing-plugins.md"), &read("plugins/examples/second-opinion/src/lib.rs"));
    passes_its_cases("plugins/examples", "second-opinion");
}

#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn the_python_example_passes_its_cases() {
    passes_its_cases("plugins/examples", "no-print");
}
