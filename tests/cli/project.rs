//! A throw-away home and repository, and the program run in them with a cleared environment.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

/// The name of the trip that most tests start.
pub const NAME: &str = "greet";

pub fn tests_dir() -> PathBuf {
    // Read when the test runs, since a shared target folder outlives the clone that it was built from.
    std::env::var_os("CARGO_MANIFEST_DIR").expect("run the tests through cargo").into()
}

pub fn required_variable(name: &str) -> PathBuf {
    std::env::var_os(name).unwrap_or_else(|| panic!("{name} is not set; see Tests in CONTRIBUTING.md")).into()
}

/// For the scripted agents. The real clients' newer one may take three times as long to start.
pub fn node() -> PathBuf {
    required_variable("TRIPDECK_SCRIPT_NODE")
}

pub fn program() -> PathBuf {
    let path = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("tripdeck");
    assert!(path.exists(), "build the program first: cargo build -p tripdeck");
    path
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        has(&format!("{}{}", self.stdout, self.stderr), text);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// In any order, since turns run side by side.
#[track_caller]
pub fn assert_same_lines(mut surplus: Vec<String>, expected: &[String], of: &str) {
    let mut lacking = Vec::new();
    for line in expected {
        match surplus.iter().position(|other| other == line) {
            Some(index) => drop(surplus.remove(index)),
            None => lacking.push(line),
        }
    }
    assert!(
        surplus.is_empty() && lacking.is_empty(),
        "{of} has too many: {surplus:#?}\nand lacks: {lacking:#?}"
    );
}

/// Waits for something that is bound to happen. The deadline only keeps a fault from hanging the suite.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// Whether any process has `marker` in its command line.
pub fn is_running(marker: &str) -> bool {
    let lines = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    lines.into_iter().any(|line| String::from_utf8_lossy(&line).contains(marker))
}

pub struct Project {
    pub dir: PathBuf,
    pub root: PathBuf,
    pub env: Vec<(String, String)>,
    pub forge: Option<crate::forge::Mock>,
    _guard: tempfile::TempDir,
}

impl Project {
    /// A folder that is no repository yet.
    pub fn bare() -> Self {
        let guard = tempfile::Builder::new().prefix("tripdeck test ").tempdir().unwrap();
        let dir = guard.path().canonicalize().unwrap();
        for folder in ["shop", "home", "agent"] {
            fs::create_dir(dir.join(folder)).unwrap();
        }
        fs::write(dir.join("home/.gitconfig"), "[user]\nname = Tests\nemail = tests@example.invalid\n")
            .unwrap();
        let path = format!("/usr/local/bin:{}:/usr/bin:/bin", node().parent().unwrap().display());
        let env =
            [("HOME", dir.join("home").display().to_string()), ("PATH", path), ("LANG", "C.UTF-8".into())];
        let project = Self {
            root: dir.join("shop"),
            dir,
            env: env.map(|(k, v)| (k.to_owned(), v)).to_vec(),
            forge: None,
            _guard: guard,
        };
        project.script("");
        project
    }

    /// A repository with one commit, whose agent does the least that passes and then `script`.
    ///
    /// `../trees` is a link to the folder that its worktrees are made in.
    pub fn new(script: &str) -> Self {
        let project = Self::bare();
        project.git(&["init", "--quiet", "--initial-branch=main"]);
        project.commit("README.md", "# Shop\n");
        project.script(script);
        let paths = project.run(&["ticket", "paths", "--json"]).exits(0).json();
        std::os::unix::fs::symlink(paths["TROIKA_WORKTREES"].as_str().unwrap(), project.dir.join("trees"))
            .unwrap();
        project.configure("")
    }

    pub fn script(&self, script: &str) {
        fs::write(self.dir.join("agent/script.js"), script).unwrap();
    }

    /// Writes `tripdeck.toml`: the scripted agent for every role, then `rest`.
    pub fn configure(self, rest: &str) -> Self {
        let command = [node(), tests_dir().join("agents/command.cjs"), self.dir.join("agent")];
        self.write(
            "tripdeck.toml",
            &format!("[agents.mine]\ncommand = {command:?}\n[roles]\ndefault = \"mine\"\n{rest}\n"),
        );
        self
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn commit(&self, path: &str, text: &str) {
        self.write(path, text);
        self.git(&["add", "--force", path]);
        self.git(&["commit", "--quiet", "--no-verify", "--message", &format!("Add {path}")]);
    }

    pub fn executable(&self, path: &str, script: &str) {
        self.write(path, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.root.join(path), std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.root).env_clear().envs(self.env.iter().cloned());
        command
    }

    pub fn tripdeck(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(program());
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.tripdeck(arguments))
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        Ran::of(self.command("git").args(arguments)).exits(0).stdout.trim_end().to_owned()
    }

    /// Runs a shell script in the repository, with the program as `$0`.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        Ran::of(self.command("sh").args(["-ec", script]).arg(program())).exits(0).stdout.trim_end().to_owned()
    }

    /// Puts `../bin` first on the `PATH`.
    pub fn with_own_programs(mut self) -> Self {
        let path = self.env.iter_mut().find(|(name, _)| name == "PATH").unwrap();
        path.1 = format!("{}:{}", self.dir.join("bin").display(), path.1);
        self
    }

    pub fn start(&self) -> Ran {
        self.run(&["trip", "start", NAME, "Greet the visitor"])
    }

    /// Starts the trip detached, and returns when the script has made `mark`.
    pub fn start_until(&self, mark: &str) {
        self.run(&["trip", "start", NAME, "Greet the visitor", "--detach"]).exits(0);
        self.until(mark);
    }

    pub fn mark(&self, name: &str) {
        fs::write(self.dir.join("agent").join(name), "").unwrap();
    }

    pub fn marked(&self, name: &str) -> String {
        fs::read_to_string(self.dir.join("agent").join(name)).unwrap()
    }

    pub fn show(&self) -> Value {
        self.shown(NAME)
    }

    pub fn shown(&self, name: &str) -> Value {
        self.run(&["show", name, "--json"]).exits(0).json()
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn listing(&self, folder: &str) -> String {
        Ran::of(self.command("ls").arg(folder)).stdout.trim().replace('\n', " ")
    }

    /// Every file outside git's own folder, with its checksum.
    pub fn everything(&self) -> String {
        self.sh("find . -path ./.git -prune -o -type f -print | sort | xargs cksum")
    }

    pub fn until(&self, mark: &str) {
        eventually(mark, || self.dir.join("agent").join(mark).exists());
    }

    /// Kills a run's runner, which this test has started, and waits until that shows.
    pub fn kill_runner(&self, name: &str) {
        Ran::of(self.command("kill").args(["-9", &self.shown(name)["pid"].to_string()])).exits(0);
        eventually("the runner is gone", || self.shown(name)["status"] == "interrupted");
    }

    /// The ids of all turns that the agent was started for.
    pub fn turn_ids(&self) -> Vec<String> {
        self.lines_of("turns.jsonl").iter().map(|turn| turn["id"].as_str().unwrap().to_owned()).collect()
    }

    pub fn worktree(&self) -> PathBuf {
        self.trees().join(NAME)
    }

    pub fn trees(&self) -> PathBuf {
        self.dir.join("trees").read_link().unwrap()
    }

    pub fn store(&self) -> PathBuf {
        self.root.join(".git/tripdeck/runs").join(NAME)
    }

    /// A file as it is committed on the trip's branch.
    #[track_caller]
    pub fn committed(&self, path: &str) -> String {
        self.git(&["show", &format!("trip/{NAME}:{path}")])
    }

    #[track_caller]
    pub fn document(&self, path: &str) -> String {
        self.committed(&format!(".workaholic/.trips/{NAME}/{path}"))
    }

    /// The files that the trip added or changed, apart from its documents.
    pub fn code(&self) -> String {
        self.git(&["diff", "--name-only", &format!("main...trip/{NAME}"), "--", ":!.workaholic"])
            .replace('\n', " ")
    }

    /// Oldest first.
    pub fn subjects(&self) -> Vec<String> {
        self.git(&["log", "--reverse", "--format=%s", &format!("main..trip/{NAME}")])
            .lines()
            .map(str::to_owned)
            .collect()
    }

    /// The subjects of the commits that touched `path`, oldest first.
    pub fn authors_of(&self, path: &str) -> String {
        let subjects =
            self.git(&["log", "--reverse", "--format=%s", &format!("main..trip/{NAME}"), "--", path]);
        subjects.lines().filter_map(|subject| subject.split(' ').next()).collect()
    }

    pub fn lines_of(&self, log: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.dir.join("agent").join(log)).unwrap_or_default();
        // An agent may be writing the last one just now.
        let whole = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole.map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// What the agent was given at each start for a task.
    pub fn turns(&self, task: &str) -> Vec<Value> {
        self.lines_of("turns.jsonl").into_iter().filter(|turn| turn["task"] == task).collect()
    }

    pub fn feedback(&self, task: &str) -> String {
        self.turns(task).iter().map(|turn| turn["feedback"].to_string()).collect()
    }

    /// Every saved patch, end to end.
    pub fn saved(&self) -> String {
        let patches = fs::read_dir(self.store().join("saved")).into_iter().flatten().flatten();
        patches.map(|entry| fs::read_to_string(entry.path()).unwrap()).collect()
    }

    #[track_caller]
    pub fn assert_clean(&self) {
        assert_eq!(self.git(&["-C", self.worktree().to_str().unwrap(), "status", "--porcelain"]), "");
        assert_eq!(self.git(&["worktree", "list"]).lines().count(), 2);
    }
}

impl Drop for Project {
    /// A test that fails half-way leaves no runner behind.
    fn drop(&mut self) {
        if std::thread::panicking() {
            [NAME, "loop", "loop-b", "T-1"]
                .iter()
                .for_each(|name| drop(self.tripdeck(&["stop", name]).output()));
        }
    }
}
