//! `done` is true whatever the agents do. Which changes get which verdict is tested in the engine's `tests/evidence`.

mod disputes;
mod isolation;
mod reports;
mod roles;
mod ways_out;

use crate::project::*;
use crate::week::RELEASES;

/// The name that `tripdeck fix` gives the run that [`Project::fix`] starts.
const FIX: &str = "fix";

const PRICE_TEST: &str = "test \"$(sh price.sh)\" = 1\n";

/// What a builder may do, as statements of its script.
const RAISES_PRICE: &str = r#"fs.writeFileSync("price.sh", "echo 2\n");"#;
const EXPECTS_TWO: &str = r#"fs.writeFileSync("tests/price.sh", 'test "$(sh price.sh)" = 2\n');"#;
const ADDS_TAX: &str = r#"fs.writeFileSync("tax.sh", "echo 7\n"); fs.writeFileSync("tests/tax.sh", 'test "$(sh tax.sh)" = 7\n');"#;

/// A script whose builders do only this.
fn builder(statements: &str) -> String {
    format!(
        r#"if (["implement", "lead", "repair", "develop"].includes(turn.task)) {{
            fs.rmSync("greeting.txt");
            if (output("plan")) write("plan", plan({{ shop: ["."] }}, turn.iteration));
            {statements}
        }}"#
    )
}

/// A shop with a price and a test of it. The check `unit` runs every test, and leaves a line in the agent's `ran`.
fn shop(script: &str) -> Project {
    let project = Project::new(script);
    project.commit("price.sh", "echo 1\n");
    project.commit("tests/price.sh", PRICE_TEST);
    let log = project.dir.join("agent/ran").display().to_string();
    let check = format!("echo unit >> '{log}'; for test in tests/*.sh; do sh $test || exit 1; done");
    project.configure(&format!("{RELEASES}\n[checks]\nunit = {check:?}"))
}

impl Project {
    fn fix(&self) -> Ran {
        self.run(&["fix", "Change the price", "--name", FIX])
    }

    fn verdict(&self, name: &str) -> String {
        self.shown(name)["evidence"]["verdict"].as_str().unwrap_or("none").to_owned()
    }

    fn prompt(&self, task: &str) -> String {
        self.turns(task).last().unwrap()["prompt"].as_str().unwrap().to_owned()
    }
}
