//! Runs beside an ordinary git life: nothing of the user's is lost, and only what was reviewed lands.

mod discarding;
mod history;
mod junk;
mod landing;
mod merged;
mod model;
mod moving;
mod own_files;
mod removal;

use crate::project::*;

/// The name of the quick fix, which is the shortest run.
const FIX: &str = "fix";
/// A run of each way of keeping code.
const KINDS: [&str; 3] = [NAME, FIX, "T-1"];

impl Project {
    /// Takes a run of [`KINDS`] to its end.
    fn finish(&self, name: &str) {
        match name {
            FIX => self.run(&["fix", "Greet the visitor", "--name", FIX]).exits(0),
            "T-1" => {
                self.begin(name, &[]).exits(3);
                self.run(&["approve", name]).exits(0)
            }
            _ => self.begin(name, &[]).exits(0),
        };
    }

    /// Resumes a run, and approves a ticket's release.
    #[track_caller]
    fn go_on(&self, name: &str) {
        match self.run(&["resume", name]) {
            ran if ran.code == 3 => self.run(&["approve", name]).exits(0),
            ran => ran.exits(0),
        };
    }

    fn with_fix(self) -> Self {
        self.finish(FIX);
        self
    }

    /// Runs a shell script in a run's worktree.
    #[track_caller]
    fn in_worktree(&self, name: &str, script: &str) -> String {
        self.sh(&format!("cd {}; {script}", self.shown(name)["worktree"]))
    }

    /// Has the submodule `lib`, with a README.md.
    fn with_submodule(self) -> Self {
        self.sh("git config --global protocol.file.allow always; git clone -q . ../library
             git submodule -q add \"${PWD%/*}/library\" lib; git commit -qm 'Add the library'");
        self
    }

    fn files_on_main(&self) -> String {
        self.git(&["ls-tree", "-r", "--name-only", "main"]).replace('\n', " ")
    }
}
