//! The backlog and the merge queue. `tests/agents/backlog.js` says what the words in a task make its agent do.

mod going_on;
mod limits;
mod mcp;
mod morning;
mod notices;
mod queue;
mod soak;
mod stacks;
mod tasks;

use serde_json::Value;

use crate::project::*;

const CHECK: &str = r#"for test in tests/*.sh; do sh "$test" || { echo "$test FAILS"; exit 1; }; done
[ "$(ls claims 2>/dev/null | wc -l)" -le 1 ] || { echo "claims FAILS:" $(ls claims); exit 1; }
"#;

impl Project {
    /// `script` runs after the agent's usual part, and `settings` begin in `[checks]`.
    pub fn for_backlog(script: &str, settings: &str) -> Self {
        let usual = std::fs::read_to_string(tests_dir().join("agents/backlog.js")).unwrap();
        let project = Self::new(&format!("{usual}\n{script}"))
            .configure(&format!("[checks]\ntest = \"sh check.sh\"\n{settings}"));
        project.write("check.sh", CHECK);
        project
            .sh("mkdir src tests; echo base > src/base.txt; echo 'grep -q base src/base.txt' > tests/base.sh
            echo first > list.txt; git add .; git commit -qm Prepare");
        project
    }

    /// Adds a task that merges by itself.
    pub fn task(&self, name: &str, text: &str) {
        self.add_task(name, text, &["--merge"]);
    }

    /// It comes after each task that its text says it needs.
    pub fn add_task(&self, name: &str, text: &str, options: &[&str]) {
        let words: Vec<&str> = text.split(' ').collect();
        let after = words.windows(2).filter(|pair| pair[0] == "needs").flat_map(|pair| ["--after", pair[1]]);
        self.run(&[&["backlog", "add", text, "--name", name], options, &after.collect::<Vec<_>>()].concat())
            .exits(0);
    }

    pub fn backlog(&self) -> Value {
        self.run(&["backlog", "list", "--json"]).exits(0).json()
    }

    /// As in `a merged, b held`.
    pub fn states(&self) -> String {
        let state =
            |task: &Value| format!("{} {}", task["name"].as_str().unwrap(), task["state"].as_str().unwrap());
        self.backlog()["tasks"].as_array().unwrap().iter().map(state).collect::<Vec<_>>().join(", ")
    }

    pub fn reason_of(&self, name: &str) -> String {
        let backlog = self.backlog();
        let task = backlog["tasks"].as_array().unwrap().iter().find(|task| task["name"] == name).unwrap();
        task["reason"].as_str().unwrap_or_default().to_owned()
    }

    #[track_caller]
    pub fn until_states(&self, expected: &str) {
        eventually(expected, || self.states() == expected);
    }

    /// The tasks whose commits are on `main`, oldest first.
    pub fn landed(&self) -> Vec<String> {
        let subjects = self.git(&["log", "--reverse", "--format=%s", "main"]);
        subjects
            .lines()
            .filter_map(|subject| subject.strip_prefix("Add the part called "))
            .map(str::to_owned)
            .collect()
    }

    /// The ids of the turns that a run's agent was started for.
    pub fn turns_of(&self, name: &str) -> String {
        let turns = self.lines_of("turns.jsonl");
        turns
            .iter()
            .filter(|turn| turn["run"] == name)
            .map(|turn| turn["id"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Finishes a quick fix outside the backlog.
    pub fn finish_fix(&self, name: &str, text: &str) {
        self.run(&["fix", text, "--name", name]).exits(0);
    }
}
