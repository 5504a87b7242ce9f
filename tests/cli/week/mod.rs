//! A run among people: the person, their colleagues and a base that moves.

mod comments;
mod edits;
mod given;
mod monorepo;
mod moving_base;
mod own_settings;
mod publishing;
mod quick_fix;
mod rescue;
mod trying;

use serde_json::Value;

use crate::project::*;

/// A run of each kind, with its name and its worktree.
const KINDS: [(&str, &str); 3] =
    [("greet", "../trees/greet"), ("loop", "../trees/loop"), ("T-1", "../trees/shop-T-1")];
pub const RELEASES: &str = "[gates]\nrelease = \"auto\"";

/// For steps that the window's tests take with a trip: the slowest kind comes up here only in `npm run test:full`.
fn trip_only_in_full<Case>(cases: impl IntoIterator<Item = Case>) -> impl Iterator<Item = Case> {
    cases.into_iter().skip(if std::env::var_os("TRIPDECK_FULL").is_some() { 0 } else { 1 })
}

impl Project {
    /// Starts the run that has this name in [`KINDS`], or a trip.
    pub fn begin(&self, name: &str, options: &[&str]) -> Ran {
        let (detach, others): (Vec<&str>, Vec<&str>) =
            options.iter().partition(|option| **option == "--detach");
        match name {
            "loop" => {
                let made =
                    self.run(&[&["loop", "init", "Greet the visitor.", "--worktree"], &others[..]].concat());
                if made.code == 0 { self.run(&[&["loop", "run"], &detach[..]].concat()) } else { made }
            }
            "T-1" => self.run(
                &[&["ticket", "start", name, "Greet the visitor", "--kind", "feature"], options].concat(),
            ),
            _ => self.run(&[&["trip", "start", name, "Greet the visitor"], options].concat()),
        }
    }

    /// A bare remote with `main` on it, which is `team/shop` on the mock forge.
    pub fn with_remote(self) -> Self {
        let project = self.with_gh();
        let address = project.on_forge("../remote.git", "team/shop");
        project.sh(&format!(
            "git clone --quiet --bare . ../remote.git; git remote add origin {address}; git fetch --quiet"
        ));
        project
    }

    /// Somebody else pushes a file to a branch of the remote.
    pub fn colleague_pushes(&self, branch: &str, path: &str, text: &str) {
        self.sh(&format!(
"rm -rf ../theirs; git clone --quiet -b {branch} ../remote.git ../theirs; cd ../theirs; printf '{text}' > {path}; git add .; git commit -qm Theirs; git push -q"
));
    }

    pub fn on_remote(&self, arguments: &[&str]) -> String {
        self.git(&[&["-C", "../remote.git"], arguments].concat())
    }

    pub fn host(&self, state: &Value) {
        self.write("../agent/host.json", &state.to_string());
    }

    /// The tasks of the turns that `act` leads to.
    pub fn tasks_of(&self, act: impl FnOnce()) -> String {
        let before = self.lines_of("turns.jsonl").len();
        act();
        let mut tasks: Vec<String> = self.lines_of("turns.jsonl")[before..]
            .iter()
            .map(|turn| turn["task"].as_str().unwrap().to_owned())
            .collect();
        // Review and tests of a ticket run side by side.
        tasks.sort();
        tasks.join(" ")
    }
}
