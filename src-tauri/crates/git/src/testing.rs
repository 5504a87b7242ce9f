//! A throw-away repository for this crate's tests.

use std::path::PathBuf;
use std::process::Command;

use crate::{Objects, Repository, TreeId};

pub(crate) struct Shop {
    pub root: PathBuf,
    pub git: Repository,
    pub objects: Objects,
    _folder: tempfile::TempDir,
}

impl Shop {
    /// Its first commit has the files that `script` makes.
    pub fn new(script: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("shop");
        std::fs::create_dir(&root).unwrap();
        sh(&root, script);
        let git = Repository::create(&root, "Tests", "tests@example.invalid", "Begin").unwrap();
        Self { objects: git.objects.clone(), root, git, _folder: folder }
    }

    pub fn sh(&self, script: &str) -> String {
        sh(&self.root, script)
    }

    /// Commits what `script` changes on top of `parent`, and returns the tree.
    pub fn tree(&self, parent: &str, script: &str) -> TreeId {
        TreeId::new(self.sh(&format!(
            "git read-tree --reset -u {parent}; git clean -qfd; {script}; git add --all; git write-tree"
        )))
    }
}

#[track_caller]
fn sh(folder: &std::path::Path, script: &str) -> String {
    let output = Command::new("sh").args(["-ec", script]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}
