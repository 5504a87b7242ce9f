//! The set-up and the checks that a project's files call for. Nothing is run to find them.
//!
//! What the project says itself, in its CI, its scripts or its tools' settings, comes before a guess from a manifest.

mod ci;
mod compiled;
mod jvm;
pub mod manners;
mod node;
mod project;
mod python;
mod ruby;
mod tasks;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde::{Deserialize, Serialize};
use tripdeck_git::{ObjectId, Objects};
use tripdeck_protocol::pattern;
use tripdeck_protocol::system::Detection;

use super::CheckTable;
use crate::sys::files;
use ci::Said;
use project::{Files, Project};

type Ecosystem = fn(&Project, &[Said]) -> Found;

const ECOSYSTEMS: [Ecosystem; 7] =
    [node::find, python::find, compiled::cargo, compiled::go, compiled::cmake, jvm::find, ruby::find];

#[derive(Debug, Default)]
pub struct Found {
    /// The steps of the set-up, each with the file that calls for it.
    steps: Vec<(String, String)>,
    pub checks: Vec<FoundCheck>,
    /// What a task of the project's needs before it, to find the tools that the set-up installs.
    activation: Option<&'static str>,
}

#[derive(Debug)]
pub struct FoundCheck {
    pub name: String,
    pub table: CheckTable,
    pub source: Source,
    is_test: bool,
}

/// The file that a command comes from.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// It only shows which tool the project uses.
    Guess(String),
    Settings(String),
    Ci(String),
}

/// One line of a configuration that nobody wrote.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FoundCommand {
    /// The key that it would have, as in `checks.test`.
    pub key: String,
    pub command: String,
    pub source: String,
}

impl Source {
    fn file(&self) -> &str {
        let (Self::Guess(file) | Self::Settings(file) | Self::Ci(file)) = self;
        file
    }
}

impl FoundCheck {
    fn new(name: &str, run: impl Into<String>, source: Source) -> Self {
        let table = CheckTable { run: run.into(), ..CheckTable::default() };
        Self { name: name.replace([':', '/', '.'], "-"), table, source, is_test: false }
    }

    fn of_tests(name: &str, run: impl Into<String>, source: Source) -> Self {
        Self { is_test: true, ..Self::new(name, run, source) }
    }

    fn with_report(mut self, path: &str) -> Self {
        self.table.junit = Some(path.to_owned());
        self
    }
}

impl Found {
    fn installing(step: impl Into<String>, file: &str) -> Self {
        Self { steps: vec![(step.into(), file.to_owned())], ..Self::default() }
    }

    pub fn setup(&self) -> Option<String> {
        let steps: Vec<&str> = self.steps.iter().map(|(step, _)| step.as_str()).collect();
        (!steps.is_empty()).then(|| steps.join(" && "))
    }

    /// The set-up, and then the checks.
    pub fn commands(&self) -> Vec<FoundCommand> {
        let files: Vec<&str> = self.steps.iter().map(|(_, file)| file.as_str()).collect();
        let setup = self.setup().map(|command| FoundCommand {
            key: "worktree.setup".to_owned(),
            command,
            source: files.join(", "),
        });
        let checks = self.checks.iter().map(|check| FoundCommand {
            key: format!("checks.{}", check.name),
            command: check.table.line(),
            source: check.source.file().to_owned(),
        });
        setup.into_iter().chain(checks).collect()
    }

    fn add(&mut self, other: Self) {
        self.steps.extend(other.steps);
        self.activation = self.activation.or(other.activation);
        other.checks.into_iter().for_each(|check| self.add_check(check));
    }

    fn add_check(&mut self, mut check: FoundCheck) {
        let stem = check.name.clone();
        for number in 2.. {
            if self.checks.iter().all(|other| other.name != check.name) {
                break;
            }
            check.name = format!("{stem}-{number}");
        }
        self.checks.push(check);
    }

    /// As seen from the root, for a project that lies in a folder.
    fn below(mut self, folder: &str) -> Self {
        for (step, file) in &mut self.steps {
            *step = format!("(cd {} && {step})", project::quoted([folder]));
            *file = format!("{folder}/{file}");
        }
        for check in &mut self.checks {
            check.name = format!("{}-{}", folder.replace('.', "-"), check.name);
            check.table.cwd = Some(folder.to_owned());
            check.source = Source::Settings(format!("{folder}/{}", check.source.file()));
        }
        self
    }
}

/// In a commit's files, which are all that a clean checkout has.
pub fn in_commit(objects: &Objects, commit: &ObjectId) -> Found {
    find(&Project::new(Files::Commit(objects, commit), &is_installed))
}

/// The install for manifests that have just changed, so it may not insist on the lock file as it is.
pub fn suggested_setup(root: &Path) -> Option<String> {
    let setup = find(&Project::new(Files::Folder(root), &is_installed)).setup()?;
    Some(setup.replace("npm ci", "npm install").replace(" --frozen-lockfile", "").replace(" --immutable", ""))
}

/// Whether the project exists to configure machines.
pub fn system(root: &Path) -> Detection {
    let entry = |path: &std::path::PathBuf| files::name_of(path) + if path.is_dir() { "/" } else { "" };
    Detection::of(&files::name_of(root), &files::readable_entries(root).iter().map(entry).collect::<Vec<_>>())
}

fn is_installed(program: &str) -> bool {
    which::which(program).is_ok()
}

/// A folder in the root may be a project, as `backend` is. That counts if CI works there, or the root has no tests.
fn find(root: &Project) -> Found {
    let mut found = in_folder(root);
    let has_tests = found.checks.iter().any(|check| check.is_test);
    let in_ci = ci::folders(root);
    let is_aside = pattern!(
        r"^(?:\..*|docs?|(?:web)?site|examples?|samples?|demos?|bench\w*|fuzz|tests?|e2e|fixtures|templates?|scripts|tools|vendor|third.?party|node_modules|venv)$"
    );
    let may_count = |name: &&String| !is_aside.is_match(name) && (!has_tests || in_ci.contains(name));
    for folder in root.names("").iter().filter(may_count) {
        let inside = in_folder(&root.inside(folder));
        if !inside.checks.is_empty() {
            found.add(inside.below(folder));
        }
    }
    found
}

fn in_folder(project: &Project) -> Found {
    let said = ci::commands(project);
    let mut found = Found::default();
    ECOSYSTEMS.iter().for_each(|ecosystem| found.add(ecosystem(project, &said)));
    tasks::prefer(project, &said, &mut found);
    found
}

/// Whether a script or a task with this name judges the code, and is quick enough to do that at every change.
fn is_check_name(name: &str) -> bool {
    let judges = pattern!(
        r"^(?:run[_-])?(?:tests?|unit|spec|lint|checks?|verify|ci|vet|type-?check|types|tsc|build|(?:format|fmt|prettier)[:_-]check)(?:[:_-].+)?$"
    );
    let is_something_else = pattern!(
        r"perf|bench|watch|fix|e2e|size|release|dev|update|browser|integration|docs|docker|debug|smoke|fuzz|:ui"
    );
    judges.is_match(name) && !is_something_else.is_match(name)
}
