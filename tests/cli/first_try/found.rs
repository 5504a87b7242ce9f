//! Checks that are found, and `init`.

use super::*;

const BREAKS: &str = r#"if (turn.task === "lead") fs.writeFileSync("total.js", "exports.total = 0\n")"#;

#[test]
fn a_run_says_which_checks_it_has_found_and_an_empty_table_means_none() {
    let project = npm_project(json!({ "test": "node test.js" }));
    fix(&project, "honest").exits(0).says("checks.test: npm run test (from package.json)");

    project.script(BREAKS);
    fix(&project, "broken").exits(4);
    let project = project.configure("[checks]");
    fix(&project, "unchecked").exits(0);
    assert_eq!(project.shown("unchecked")["evidence"]["verdict"], "unchecked");
}

#[test]
fn neither_a_run_nor_a_branch_chooses_its_own_checks() {
    let project = npm_project(json!({ "test": "node test.js" }));
    project.sh("git switch -qc other; echo {} > package.json; echo > total.js; git commit -qam Drop");
    project.run(&["check", "--base", "main", "--evidence"]).exits(1).says("test: ");
}

#[test]
fn init_keeps_what_passes_and_says_what_would_make_the_rest_work() {
    let project = npm_project(json!({
        "lint": "echo '' > total.js",
        "typecheck": "no-such-checker",
        "types": "echo Watching for file changes; sleep 600",
        "check": "node -e \"require('net').connect(1025, '127.0.0.1')\"",
        "build": "cat ~/data",
        "test": "node test.js",
    }));
    project.write("../home/data", "rows");
    let agent = project.read("tripdeck.toml");
    project.sh("rm tripdeck.toml");

    project.run(&["init"]).exits(0).says("Trying `npm run lint`").says(" s  checks.test: npm run test");
    let data = project.dir.join("home/data");
    let written = project.read("tripdeck.toml");
    for part in [
        "# This rewrites total.js. Use a command that only compares.\n# lint = \"npm run lint\"\n",
        "# This needs `no-such-checker`, which is not installed.",
        "# This waits for files to change.",
        "needs a service that is not running. Start it, and grant it under [sandbox]: `ports = [1025]`.",
        &format!("`readable = [{data:?}]`"),
        "\ntest = \"npm run test\"\n\n[worktree]\nsetup = \"npm install\"\n",
    ] {
        has(&written, part);
    }
    assert_eq!(project.git(&["status", "--porcelain"]), "?? tripdeck.toml");
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);

    project.write("tripdeck.toml", &(agent + &written[written.find("[checks]").unwrap()..]));
    fix(&project, "honest").exits(0);
}

#[test]
fn init_goes_by_what_is_committed_and_never_overwrites() {
    let project = Project::new("");
    project.sh("rm tripdeck.toml; printf 'test:\n\ttrue\n' > Makefile");
    project.run(&["init"]).exits(0).says("committed files call for no check");
    let written = project.read("tripdeck.toml");

    project.sh("git add Makefile; git commit -qm Tests");
    project.run(&["init"]).exits(0).says("was left as it is").says("test = \"make test\"");
    assert_eq!(project.read("tripdeck.toml"), written);
}

#[test]
fn if_no_check_passes_init_leaves_them_to_be_found() {
    for (prepare, fault) in
        [("exit 7", "was not tried, since the set-up failed"), ("true", "exited with code 1")]
    {
        let project = npm_project(json!({ "prepare": prepare, "test": "false" }));
        project.sh("rm tripdeck.toml");
        project.run(&["init"]).exits(0).says(fault);
        has(&project.read("tripdeck.toml"), "\n# [checks]\n");
    }
}

#[test]
fn ctrl_c_ends_init_and_its_check() {
    use std::os::unix::process::CommandExt;

    let project = Project::new("");
    project.commit("Makefile", &format!("test:\n\ttouch {:?}; sleep 600\n", project.dir.join("agent/begun")));
    project.sh("rm tripdeck.toml");
    let mut init = project.tripdeck(&["init"]).process_group(0).spawn().unwrap();
    project.until("begun");
    project.sh(&format!("kill -INT -{}", init.id()));
    assert!(!init.wait().unwrap().success());
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_ticket_installs_its_own_packages_where_the_clones_lead_back_to_its_code() {
    let project = npm_project(json!({})).configure("[checks]\nown = 'test ! -L node_modules'");
    project.sh("mkdir node_modules; ln -s .. node_modules/shop");
    project.script(r#"if (turn.task === "develop") mark("seen", sh("readlink node_modules; echo own"))"#);
    project.ticket(&[]).exits(3);
    assert_eq!(project.marked("seen").trim(), "own");
}

#[test]
fn a_folder_of_source_is_no_mailbox() {
    let project = Project::new("");
    project.commit("loop/events.py", "");
    project
        .run(&["loop", "init", "Greet."])
        .exits(1)
        .says("loop is a project folder that contains events.py");
    project.run(&["loop", "init", "Greet.", "--dir", "loop-greet"]).exits(0);
}

#[test]
fn doctor_finds_an_agent_of_the_catalog_and_adds_it() {
    let mut project = Project::new("");
    project.executable("../bin/qwen", "true");
    project.put_first_on_path(&project.dir.join("bin"));
    let said = project.run(&["doctor"]).says("`tripdeck doctor --add qwen` adds it").stdout;
    assert!(!said.contains("No agent is installed"), "{said}");

    project.run(&["doctor", "--add", "qwne"]).exits(1).says("Did you mean `qwen`?");
    let agents = project.run(&["doctor", "--add", "qwen", "--json"]).exits(0).json()["agents"].to_string();
    has(&agents, "Qwen Code (untested)");
    has(&project.read("../home/.config/tripdeck/config.toml"), "[agents.qwen]\nprotocol = \"acp\"\n");
    project.run(&["doctor", "--add", "qwen"]).exits(1).says("already");
}
