//! A throw-away project and a toy kind of run, for the engine's unit tests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tripdeck_git::Repository as Git;
use tripdeck_protocol::{Access, Place, Turn};

use crate::config::{Choices, Config, ConfigSnapshot, FILE_NAME};
use crate::exec::Executor;
use crate::repository::{Control, Engine, Kind, Repository, Views};
use crate::run::store::FORMAT_VERSION;
use crate::run::{CodePlace, Descriptor, DocumentPlace, Layout, Record, Run, RunName, place};
use crate::runner::RunnerHooks;
use crate::storage::StorageHooks;
use crate::sys::Host;
use crate::turn::TurnHooks;
use crate::worktree::{Worktrees, creation};

/// The lower layers ask a protocol for little but its name, so any will do.
pub static TOY: Descriptor = Descriptor {
    protocol: &tripdeck_protocol::trip::Trip,
    roles: &["builder"],
    builder: "Builder",
    documents: DocumentPlace::Committed,
    code: CodePlace::Branch,
    prompts: &[],
    asking_tasks: &[],
    screenshot_tasks: &[],
    building_tasks: &["build"],
    judging_tasks: &[],
    layout: &ToyLayout,
};

struct ToyLayout;

impl Layout for ToyLayout {
    fn needed_roles<'a>(&self, _record: &'a Record) -> Vec<&'a str> {
        TOY.roles.to_vec()
    }
}

/// A kind that adds nothing to any layer.
pub struct NoHooks;

impl StorageHooks for NoHooks {}
impl TurnHooks for NoHooks {}
impl RunnerHooks for NoHooks {}
impl Views for NoHooks {}
impl Control for NoHooks {}

static KINDS: [&Kind; 1] =
    [&Kind { descriptor: &TOY, enter: |_| Ok(Box::new(NoHooks)), views: &NoHooks, control: &NoHooks }];

/// A turn of the builder's in the worktree, with no inputs or outputs.
pub fn turn(id: &str, access: Access) -> Turn {
    Turn {
        id: id.to_owned(),
        role: "builder".to_owned(),
        task: "build".to_owned(),
        title: "Build it".to_owned(),
        round: 1,
        iteration: 0,
        repo: None,
        place: Place::Worktree,
        access,
        commands: true,
        merges: None,
        adopts: None,
        inputs: Vec::new(),
        outputs: Vec::new(),
        brief: Default::default(),
    }
}

pub struct Shop {
    pub root: PathBuf,
    pub host: Host,
    pub git: Git,
    _folder: tempfile::TempDir,
}

impl Shop {
    /// Its first commit, on `main`, has a `README.md` and these settings.
    pub fn new(settings: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = dunce::canonicalize(folder.path()).unwrap();
        let (root, home) = (top.join("shop"), top.join("home"));
        std::fs::create_dir(&root).unwrap();
        std::fs::create_dir(&home).unwrap();
        std::fs::write(root.join("README.md"), "# Shop\n").unwrap();
        std::fs::write(root.join(FILE_NAME), settings).unwrap();
        let git = Git::create(&root, "Tests", "tests@example.invalid", "Begin").unwrap();
        Self { root, host: Host::in_folder(&home), git, _folder: folder }
    }

    /// Runs a script in the primary checkout.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        sh(&self.root, script)
    }

    pub fn repository(&self) -> Repository {
        Repository::new(&Engine::new(self.host.clone(), &KINDS, |_| {}), self.git.clone())
    }

    /// A run of [`TOY`] from the tip of `main`. Its record is stored, but it has no branch or worktree yet.
    pub fn run(&self, name: &str) -> Run {
        let worktree = place::default_dir(&self.host, &self.git).join(name);
        let record = Record {
            version: FORMAT_VERSION,
            name: RunName::parse(name).unwrap(),
            kind: TOY.protocol.name().to_owned(),
            instruction: "Add a basket".to_owned(),
            started_at: "2026-01-01T00:00:00Z".to_owned(),
            root: None,
            git_dir: Some(self.git.common_dir.clone()),
            git_dir_made: place::made_at(&self.git),
            worktree: place::recorded(&self.git, &worktree),
            branch: format!("toy/{name}"),
            in_place: false,
            adopted: false,
            quick: false,
            issue: None,
            documents: Some(format!(".toy/{name}")),
            base: self.git.refs.branch("main").unwrap(),
            base_branch: Some("main".to_owned()),
            stacked: false,
            reviews_name_base: true,
            choices: Choices::default(),
            settings: self.settings(),
            workspace: None,
            workflow: None,
        };
        let run = Run::new(&self.host, &self.git, &TOY, record);
        run.make_state_private().unwrap();
        run.store.put_record(&run.record).unwrap();
        run
    }

    /// Makes such a run with its branch and its worktree, and opens that.
    pub fn worktrees(&self, name: &str) -> Worktrees {
        let run = self.run(name);
        let lane = run.first_lane();
        creation::exclude_own_folders(&lane).unwrap();
        creation::add(&lane).unwrap();

        let executor = Arc::new(Executor::new(&run).unwrap());
        let worktrees = Worktrees::open(&executor).unwrap();
        worktrees.first().load().unwrap();
        worktrees
    }

    fn settings(&self) -> ConfigSnapshot {
        ConfigSnapshot {
            found: Vec::new(),
            revision: 0,
            config: Config::load(&self.root).unwrap(),
            language: Default::default(),
            system: Default::default(),
            prompts: Default::default(),
            roles: Default::default(),
            profile: None,
            plugins: Vec::new(),
            private_agents: Default::default(),
        }
    }
}

/// Runs a script that must succeed, and returns its output without the white space at the end.
#[track_caller]
pub fn sh(folder: &Path, script: &str) -> String {
    let mut command = Command::new("sh");
    // Under one of git's hooks, these would aim the script at the developer's own repository.
    for variable in tripdeck_git::REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    let output = command.args(["-ec", script]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}
