//! Workflows through the real program. Their rules are tested in the protocol's own crate.

mod course;
mod race;

use crate::project::*;

/// The example of the manual.
pub const OURS: &str = r#"
[roles.builder]
prompt = "Build what is asked, with tests. $(touch shell) {{ turn.role }}"
writes = ["**", "!infra"]

[roles.security]
prompt = "Look for injection and broken access control."

[[steps]]
name = "build"
role = "builder"

[[steps]]
name = "checks"
run = "checks"
on_fail = "build"

[[steps]]
name = "review"
judges = ["security"]
paths = ["src/auth/**"]
on_fail = "build"
max = 2

[[steps]]
name = "sign-off"
ask = "Ship it?"
"#;

/// Each test is a shell script in `tests/`.
pub const CHECKS: &str = "[checks]\ntest = 'for test in tests/*.sh; do sh -e $test || exit 1; done'";

pub fn shop(script: &str) -> Project {
    let put = "const put = (path, text) => { fs.mkdirSync(path.replace(/[^/]*$/, '.'), { recursive: true }); fs.writeFileSync(path, text); };";
    let project = Project::new(&format!("{put}\n{script}")).configure(CHECKS);
    project.commit("tests/readme.sh", "grep -q Shop README.md\n");
    project.commit(".tripdeck/workflows/ours.toml", OURS);
    project
}

pub fn start(project: &Project, workflow: &str) -> Ran {
    project.run(&["workflow", "start", workflow, NAME, "Greet the visitor"])
}
