//! Tickets, in one repository and in a workspace of several.

mod course;
mod lanes;
mod several;
mod workspace;

use crate::project::*;

const SCRATCHPAD: &str = ".troika/scratchpad";
const BOTH: [&str; 4] = ["--lane", "api", "--lane", "web:frontend-dev"];

impl Project {
    /// A workspace whose repositories `api` and `web` each have a bare remote, on the mock forge.
    pub fn workspace(script: &str, config: &str) -> Self {
        let project = Self::bare().configure(config).with_gh();
        project.script(script);
        project.run(&["ticket", "paths", "--init"]).exits(0);
        for repo in ["api", "web"] {
            let remote = format!("{}/remotes/{repo}.git", project.dir.display());
            project.git(&["init", "--quiet", "--bare", "--initial-branch=main", &remote]);
            project.git(&["clone", "--quiet", &project.on_forge(&remote, &format!("team/{repo}")), repo]);
            project.write(&format!("{repo}/README.md"), repo);
            for arguments in [
                &["add", "."][..],
                &["commit", "--quiet", "-m", "Begin"],
                &["push", "--quiet", "origin", "HEAD"],
            ] {
                project.git(&[&["-C", repo], arguments].concat());
            }
        }
        project
    }

    pub fn ticket(&self, options: &[&str]) -> Ran {
        let kind: &[&str] = if options.contains(&"--kind") { &[] } else { &["--kind", "feature"] };
        self.run(&[&["ticket", "start", "T-1", "Greet the visitor"], kind, options].concat())
    }
}
