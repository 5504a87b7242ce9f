//! Loops, in the person's checkout and in worktrees of their own.

mod course;
mod mailboxes;
mod own_checkout;

use crate::project::*;

/// The Evaluator gives these first lines in turn, and then SHIP.
fn verdicts(lines: &[&str]) -> String {
    format!(
        r#"const line = {lines:?}[turn.iteration - 1];
           if (turn.task === "evaluate" && line && turn.id === `evaluate-${{turn.iteration}}`)
             write("verdict", `VERDICT: ${{line}}\n## Criteria results\n- greets: FAIL\n## Human check\n1. Read it aloud.`);"#
    )
}

impl Project {
    fn with_loop(self, options: &[&str]) -> Self {
        self.run(&[&["loop", "init", "Greet the visitor."], options].concat()).exits(0);
        self
    }

    fn iterate(&self) -> Ran {
        self.run(&["loop", "run"])
    }

    /// Oldest first, without the first commit.
    fn log_of(&self, branch: &str) -> Vec<String> {
        self.git(&["log", "--reverse", "--format=%s", branch]).lines().skip(1).map(str::to_owned).collect()
    }
}
