//! The sandbox must not get in the way: real builds and a browser, as a run's checks.

use crate::project::*;

/// Runs a loop whose check is `line`. The home folder moves into the repository, which is closed to a run
/// in a worktree: anywhere else below `/tmp` it would be writable as a whole.
fn passes(mut project: Project, line: &str) {
    std::fs::rename(project.dir.join("home"), project.root.join("home")).unwrap();
    project.env.push(("HOME".into(), project.root.join("home").display().to_string()));
    let project = project.configure(&format!("[checks]\nclosed = \"! touch ~/probe\"\nbuild = {line:?}"));
    project.run(&["loop", "init", "Greet.", "--worktree", "--max-iterations", "1"]).exits(0);
    let ran = project.run(&["loop", "run"]);
    let log =
        Ran::of(project.command("sh").args(["-c", "cat .git/tripdeck/runs/loop/attempts/check*.jsonl"]));
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, log.stdout);
}

#[test]
fn cargo_fetches_a_dependency_and_builds() {
    let project = Project::new("");
    let package =
        |name: &str| format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\nedition = \"2021\"\n");
    project.write("../words/Cargo.toml", &package("words"));
    project.write("../words/src/lib.rs", "pub const HELLO: &str = \"hello\";");
    Ran::of(project.command("sh").args(["-ec", "cd ../words; git init -q; git add .; git commit -qm Begin"]))
        .exits(0);
    let address = format!("file://{}/words", project.dir.display()).replace(' ', "%20");
    project.commit(
        "Cargo.toml",
        &format!("{}[workspace]\n[dependencies]\nwords = {{ git = {address:?} }}\n", package("shop")),
    );
    project.commit("src/main.rs", "fn main() { println!(\"{}\", words::HELLO); }");
    let sysroot = Ran::of(std::process::Command::new("rustc").args(["--print", "sysroot"])).exits(0).stdout;
    let line =
        format!("PATH='{}/bin':$PATH cargo run --quiet | grep hello && ls ~/.cargo/git/db", sysroot.trim());
    project.write("../home/.cargo/config.toml", "");
    passes(project, &line);
}

#[test]
fn npm_packs_installs_and_runs_a_script() {
    let project = Project::new("");
    project.commit("words/package.json", r#"{"name": "words", "version": "1.0.0"}"#);
    project.commit("words/index.js", "module.exports = 'hello';");
    project
        .commit("package.json", r#"{"name": "shop", "scripts": {"test": "node -p \"require('words')\""}}"#);
    let line = "export npm_config_offline=true npm_config_update_notifier=false npm_config_audit=false; \
                npm pack ./words && npm install --no-save ./words-1.0.0.tgz && npm test | grep -x hello && ls ~/.npm/_cacache";
    passes(project, line);
}

#[test]
fn pip_installs_into_a_virtual_environment() {
    let project = Project::new("");
    project.commit("wheel/words.py", "print('hello')\n");
    project.commit("wheel/words-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: words\nVersion: 1\n");
    project.commit(
        "wheel/words-1.dist-info/WHEEL",
        "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    );
    project.commit("wheel/words-1.dist-info/RECORD", "");
    project.commit(".gitignore", ".venv\n");
    let line = "python3 -m zipfile -c words-1-py3-none-any.whl wheel/* && python3 -m venv .venv && \
                .venv/bin/pip install --no-index --disable-pip-version-check *.whl && .venv/bin/python -m words | grep hello";
    passes(project, line);
}

#[test]
#[ignore = "needs Chromium, which `npm run test:full` installs"]
fn a_headless_browser_runs_a_page() {
    let project = Project::new("");
    project.commit("page.html", "<body><script>document.body.append(6 * 7)</script>");
    // Chromium will not start as root with its own sandbox on.
    let line = "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                --disable-component-update --disable-sync --user-data-dir=$(mktemp -d) \
                $([ $(id -u) = 0 ] && echo --no-sandbox) --dump-dom page.html | grep 42";
    passes(project, line);
}
