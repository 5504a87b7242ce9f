//! A project as a new user has it: no checks are configured, and its own tools are in use.

mod base;
mod found;
mod tools;

use serde_json::json;

use crate::project::*;

/// A project of npm's with these scripts, whose test passes while `total.js` says 42.
fn npm_project(scripts: serde_json::Value) -> Project {
    let mut project = Project::new("");
    project.set("npm_config_offline", "true");
    project.write(".gitignore", "node_modules\npackage-lock.json\n");
    project.write("total.js", "exports.total = 42\n");
    project.write("test.js", "require('assert').equal(require('./total').total, 42)\n");
    project.write("package.json", &json!({ "scripts": scripts }).to_string());
    project.sh("git add .gitignore *.js package.json; git commit -qm Shop");
    project
}

fn fix(project: &Project, name: &str) -> Ran {
    project.run(&["fix", "Greet", "--name", name])
}
