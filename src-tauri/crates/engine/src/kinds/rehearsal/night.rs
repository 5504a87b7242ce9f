//! The rehearsal's night: its project, its tasks, and the scene for each of their turns.

use crate::wire::{NewTask, TaskOptions};

pub(super) const PROJECT: [(&str, &str); 4] = [
    ("README.md", include_str!("../../../rehearsal/project/README.md")),
    ("tip.sh", include_str!("../../../rehearsal/project/tip.sh")),
    ("test.sh", include_str!("../../../rehearsal/night/test.sh")),
    ("tests/total.sh", "[ \"$(sh tip.sh 1000 15)\" = \"Total: 11.50\" ]\n"),
];

/// Each has a line `%% TASK TURN` above it.
const SCENES: &str = include_str!("../../../rehearsal/night/scenes.md");

/// Each task's name, its text, what it comes after, and whether it merges by itself.
const TASKS: [(&str, &str, &[&str], bool); 6] = [
    ("usual-tip", "Tip 15 percent if no percentage is given.", &[], true),
    ("percent-sign", "Accept a percentage that is written as 15%.", &[], true),
    ("split-bill", "Add a script that splits the total between friends.", &[], false),
    ("round-up", "Round the total up to a whole amount.", &["usual-tip", "percent-sign"], true),
    ("refuse-nobody", "Refuse to split a bill between nobody.", &["split-bill"], true),
    ("explain-rounding", "Explain the rounding in the README.", &["round-up"], true),
];

pub(super) fn tasks() -> Vec<NewTask> {
    let task = |(name, text, after, merge): (&str, &str, &[&str], bool)| NewTask {
        held: false,
        name: Some(name.to_owned()),
        text: text.to_owned(),
        issue: None,
        options: TaskOptions {
            after: after.iter().map(|name| (*name).to_owned()).collect(),
            merge,
            ..TaskOptions::default()
        },
    };
    TASKS.map(task).into()
}

/// A later turn of a task has the scene that names no number, if there is one.
pub(super) fn scene(run: &str, id: &str, task: &str) -> Option<&'static str> {
    let find =
        |turn: &str| SCENES.split("\n%% ").find_map(|part| part.strip_prefix(&format!("{run} {turn}\n")));
    find(id).or_else(|| find(task))
}
