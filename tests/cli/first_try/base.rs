//! The base is tried before anything is paid for.

use super::*;

#[test]
fn a_missing_tool_is_the_users_question_and_each_answer_works() {
    let mut project = Project::new("").configure("[checks]\nlint = 'checker'");
    for name in ["installed", "corrected", "approved"] {
        fix(&project, name)
            .exits(3)
            .says("`checker` is not installed")
            .says(&format!("resume {name} --reload"));
    }
    assert_eq!(project.turn_ids(), [""; 0]);

    project.run(&["approve", "approved"]);
    assert_eq!(project.turns("lead").len(), 1);

    project = project.configure("[checks]\nlint = 'true'");
    project.run(&["resume", "corrected"]).exits(3).says("this run keeps its old ones");
    project.run(&["resume", "corrected", "--reload"]).exits(0);

    project.executable("../bin/checker", "true");
    project.put_first_on_path(&project.dir.join("bin"));
    project.run(&["resume", "installed"]).exits(0);
}

#[test]
fn a_set_up_that_fails_costs_a_loop_in_the_users_checkout_no_turn() {
    let project = Project::new("").configure("[checks]\ntest = 'true'\n[worktree]\nsetup = 'pnmp install'");
    project.run(&["loop", "init", "Greet."]).exits(0);
    project.run(&["loop", "run"]).exits(4).says("`pnmp` is not installed");
    assert_eq!(project.turn_ids(), [""; 0]);
}

#[test]
fn a_check_that_fails_there_stops_nothing_and_each_commit_is_tried_once() {
    let project = Project::new("").configure("[checks]\ngreets = 'test -e greeting.txt'");
    let was_tried = |name: &str| {
        fix(&project, name).exits(0);
        project.run(&["log", name]).stdout.contains("Try the set-up and the checks on the base")
    };
    assert_eq!([was_tried("first"), was_tried("second")], [true, false]);
    project.commit("other.txt", "");
    assert!(was_tried("third"));
}

#[test]
fn no_checkouts_path_gets_a_dot_which_tools_take_for_a_hidden_folder_or_a_file() {
    let project = Project::new("").configure("[checks]\nplain = '! echo ${PWD#$HOME} | grep -F .'");
    project.start().exits(0);
    let home = project.dir.join("home").display().to_string();
    for turn in project.turns("test").iter().chain(&project.turns("implement")) {
        let inside = turn["cwd"].as_str().unwrap().strip_prefix(&home).unwrap();
        assert!(!inside.contains('.'), "{inside}");
    }
}

#[test]
fn an_update_answers_a_base_that_cannot_be_set_up_or_checked() {
    for (settings, code) in [("[worktree]\nsetup = 'sh step'", 4), ("[checks]\ntest = 'sh step'", 3)] {
        let project = Project::new("").configure(settings);
        project.commit("step", "checker");
        fix(&project, "greet").exits(code);
        project.commit("step", "true");
        project.run(&["update", "greet"]).exits(0);
        assert_eq!(project.shown("greet")["status"], "done");
    }
}
