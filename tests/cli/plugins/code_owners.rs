//! `code-owners` in a real run.

use super::*;

#[test]
fn a_run_that_changes_the_files_of_others_waits_at_its_end_whatever_it_does_to_the_list() {
    let script = r#"if (turn.task === "implement") fs.writeFileSync("CODEOWNERS", "* @shop/web\n")"#;
    let project = Project::new(script).with_plugin("code-owners", "ours = ['@shop/web']");
    project.commit("CODEOWNERS", "* @shop/web\n/greeting.txt @shop/brand\n");
    project.start().exits(3).says("(greeting.txt)").says("The run changes files of @shop/brand.");
    project.run(&["approve", NAME]).exits(0);
    project.run(&["check", NAME]).exits(0).says("greeting.txt: This file belongs to @shop/brand.");
}
