//! Pull requests and their CI, with the real `gh` and `glab` against the mock in `tests/forge`.

mod backlog;
mod branches;
mod ci;
mod forks;
mod gitlab;
mod other_remotes;
mod reading;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::project::*;

const PULL_REQUEST: &str = "https://example.invalid/team/shop/pull/1";
const TICKET_BRANCH: &str = "T-1-greet";

/// The mock's process, which ends with its project.
pub struct Mock(Child);

impl Drop for Mock {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends.
        let _ = self.0.wait();
    }
}

impl Project {
    fn wait_briefly_for_ci(&self) {
        self.write(
            "tripdeck.toml",
            &self.read("tripdeck.toml").replace("[limits]", "[limits]\nci_timeout = \"2s\""),
        );
    }

    /// Starts the mock, and puts the real `gh` on the `PATH`. `tests/forge/state.mjs` lists the files that steer it.
    pub fn with_gh(self) -> Self {
        self.with_mock(&[])
    }

    /// Also puts the real `glab` there, logged in to `lab.invalid`.
    fn with_glab(self) -> Self {
        self.with_mock(&["gitlab"])
    }

    fn with_mock(self, options: &[&str]) -> Self {
        let mut project = self.with_own_programs();
        let mut command = Command::new(node());
        command.arg(tests_dir().join("forge/server.mjs"));
        command.args(["agent", "home", "bin"].map(|folder| project.dir.join(folder))).args(options);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        project.forge = Some(Mock(child));
        assert_eq!(line, "ready\n", "the mock did not start");
        project.shorten_wait_for_ci();
        project
    }

    /// A ticket would otherwise wait a minute for more checks.
    fn shorten_wait_for_ci(&self) {
        let mut config = self.read("tripdeck.toml");
        if !config.contains("[limits]\n") {
            config += "[limits]\n";
        }
        self.write("tripdeck.toml", &config.replace("[limits]\n", "[limits]\nci_start = \"1ms\"\n"));
    }

    /// Makes a bare repository the mock's `OWNER/NAME`, and returns its address.
    pub fn on_forge(&self, bare: &str, name: &str) -> String {
        let link = self.dir.join(format!("agent/forge/{name}.git"));
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.root.join(bare), link).unwrap();
        format!("git@example.invalid:{name}.git")
    }

    /// Clones the repository to `../OWNER.git`, which is the mock's `OWNER/shop`, and returns its address.
    fn copy_for(&self, owner: &str) -> String {
        let bare = format!("../{owner}.git");
        self.git(&["clone", "--quiet", "--bare", ".", &bare]);
        self.on_forge(&bare, &format!("{owner}/shop"))
    }

    /// A clone of `team/shop`, whose tickets release by themselves.
    fn clone_of_team(script: &str) -> Self {
        let project = Self::new(script).configure("[gates]\nrelease = \"auto\"").with_gh();
        project.git(&["remote", "add", "origin", &project.copy_for("team")]);
        project.git(&["fetch", "--quiet"]);
        project
    }

    fn git_of(&self, owner: &str, arguments: &[&str]) -> String {
        self.git(&[&["-C", &format!("../{owner}.git")], arguments].concat())
    }

    fn branches_of(&self, owner: &str) -> String {
        self.git_of(owner, &["branch", "--format=%(refname:short)"]).replace('\n', " ")
    }

    /// Somebody commits a file on top of `start`, and pushes that to a branch of `OWNER/shop`.
    fn somebody_pushes(&self, owner: &str, start: &str, branch: &str, file: &str) {
        self.sh(&format!(
            "rm -rf ../theirs; git clone --quiet -b {start} ../{owner}.git ../theirs; cd ../theirs
             echo {owner} > {file}; git add .; git commit -qm Theirs; git push -q origin HEAD:refs/heads/{branch}"
        ));
    }

    fn steer(&self, file: &str, value: &Value) {
        self.write(&format!("../agent/{file}"), &format!("{value}\n"));
    }

    fn start_ticket(&self) -> Ran {
        self.run(&["ticket", "start", "T-1", "Greet", "--kind", "feature"])
    }

    /// A quick fix, which is the shortest run, and is published as one commit.
    fn finished_fix(&self) -> String {
        self.run(&["fix", "Greet"]).exits(0);
        self.run(&["list", "--json"]).json()["runs"][0]["name"].as_str().unwrap().to_owned()
    }
}
