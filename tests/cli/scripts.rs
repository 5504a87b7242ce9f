//! The original trip scripts' arguments, JSON and exit codes, without their faults.

use serde_json::{Value, json};

use crate::project::*;

const TRIP: &str = ".workaholic/.trips/dark";

#[track_caller]
fn answer(project: &Project, arguments: &[&str]) -> Value {
    project.run(&[&["trip"], arguments].concat()).exits(0).json()
}

#[track_caller]
fn refusal(project: &Project, arguments: &[&str]) -> Value {
    let ran = project.run(&[&["trip"], arguments].concat()).exits(1);
    assert_eq!(ran.stdout, "");
    serde_json::from_str(&ran.stderr).unwrap()
}

#[test]
fn a_missing_argument_or_place_is_refused_in_json() {
    let project = Project::bare();
    for (arguments, error) in [
        (&["ensure-worktree"][..], "trip name is required"),
        (&["ensure-worktree", "dark"], "not inside a git repository"),
        (&["init-trip", ""], "trip name is required"),
        (&["init-trip", "-Dark"], "invalid trip name"),
        (&["validate-dev-env"], "worktree path is required"),
        (&["validate-dev-env", "gone"], "worktree path does not exist"),
        (&["read-plan"], "trip path is required"),
        (&["log-event", ".", "lead"], "usage: "),
        (&["trip-commit", "lead", "planning", "x"], "usage: "),
        (&["cleanup-worktree"], "trip name is required"),
    ] {
        assert!(refusal(&project, arguments)["error"].as_str().unwrap().starts_with(error), "{arguments:?}");
    }
    assert_eq!(answer(&project, &["read-plan", "."]), json!({ "phase": "unknown", "step": "unknown" }));
    assert_eq!(answer(&project, &["list-trip-worktrees"]), json!({ "count": 0, "worktrees": [] }));
    assert_eq!(project.listing("."), "");
}

#[test]
fn worktrees_are_made_once_and_listed_with_their_pull_requests() {
    let project = Project::new("").with_gh();
    let path = |name| project.root.join(".worktrees").join(name);
    for name in ["trip-10", "trip-1"] {
        assert_eq!(
            answer(&project, &["ensure-worktree", name]),
            json!({ "worktree_path": path(name), "branch": format!("trip/{name}") })
        );
    }
    assert_eq!(
        refusal(&project, &["ensure-worktree", "trip-1"]),
        json!({ "error": "worktree already exists", "worktree_path": path("trip-1") })
    );
    project.git(&["branch", "trip/old"]);
    assert_eq!(
        refusal(&project, &["ensure-worktree", "old"]),
        json!({ "error": "branch already exists", "branch": "trip/old" })
    );
    project.write(
        "../agent/gh.jsonl",
        r#"{"repo": "shop", "number": 7, "baseRefName": "main", "headRefName": "trip/trip-10"}
           {"repo": "shop", "number": 8, "baseRefName": "main", "headRefName": "trip/trip-1", "headOwner": "stranger"}"#,
    );
    project.git(&["init", "--quiet", "--bare", "../remote.git"]);
    project.git(&["remote", "add", "origin", &project.on_forge("../remote.git", "team/shop")]);
    let listed = answer(&project, &["list-trip-worktrees"]);
    let expected = json!([
        { "trip_name": "trip-1", "branch": "trip/trip-1", "worktree_path": path("trip-1"), "has_pr": false },
        { "trip_name": "trip-10", "branch": "trip/trip-10", "worktree_path": path("trip-10"), "has_pr": true, "pr_number": 7, "pr_url": "https://example.invalid/team/shop/pull/7" },
    ]);
    assert_eq!(listed, json!({ "count": 2, "worktrees": expected }));
}

#[test]
fn any_instruction_and_any_cell_comes_back_whole_however_the_files_were_saved() {
    let (project, instruction) = (Project::new(""), "- Add a \"dark\"\ttheme \\ 日本語\nand more");
    let made = answer(&project, &["init-trip", "dark", instruction]);
    assert_eq!(made["plan_path"], json!(project.root.join(TRIP).join("plan.md")));
    assert_eq!(project.listing(TRIP), "designs directions event-log.md models plan.md reviews rollbacks");
    assert_eq!(refusal(&project, &["init-trip", "dark"])["trip_path"], made["trip_path"]);
    let clean = answer(&project, &["read-plan", TRIP]);
    assert_eq!(
        [&clean["instruction"], &clean["step"], &clean["iteration"], &clean["blocked"]],
        [&json!(instruction), &json!("not-started"), &json!(0), &json!("")]
    );
    let texts = ["plan.md", "event-log.md"]
        .map(|name| (project.root.join(TRIP).join(name), project.read(&format!("{TRIP}/{name}"))));
    let savings: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\n# Our trip\n\n{text}\n").into(),
        |text| {
            text.replace("phase: planning", "Phase:   Planning  ").replace("Timestamp", "TIMESTAMP").into()
        },
    ];
    for save in savings {
        texts.iter().for_each(|(path, text)| std::fs::write(path, save(text)).unwrap());
        assert_eq!(answer(&project, &["read-plan", TRIP]), clean);
        assert_eq!(
            answer(&project, &["log-event", TRIP, "Lead", "noted", "a|b", "one\ntwo"])["logged"],
            true
        );
        assert!(std::fs::read(&texts[1].0).unwrap().starts_with(&save(&texts[1].1)));
        assert_eq!(project.shown(TRIP)["trip"]["events"], 1);
    }
    has(&project.read(&format!("{TRIP}/event-log.md")), "| Lead | noted | a\\|b | one two |\n");
}

#[test]
fn a_commit_names_its_agent_warns_of_a_silent_log_and_passes_gits_failure_on() {
    let project = Project::new("");
    answer(&project, &["init-trip", "dark"]);
    let commit = ["trip", "trip-commit", "planner", "planning", "draft", "Write $(it) down"];
    let ran = project.run(&commit).exits(0);
    let hash = project.git(&["rev-parse", "--short", "HEAD"]);
    assert_eq!(
        (ran.json(), ran.stderr.as_str()),
        (json!({ "committed": true, "hash": hash, "agent": "planner", "step": "draft" }), "")
    );
    assert_eq!(
        project.git(&["log", "-1", "--format=%B"]),
        "[Planner] Write $(it) down\n\nPhase: planning\nStep: draft"
    );
    assert_eq!(
        project.run(&commit).exits(0).json(),
        json!({ "committed": false, "reason": "no changes to commit" })
    );
    project.write("a.txt", "a");
    assert!(project.run(&commit).exits(0).stderr.starts_with("[trip-commit] Warning:"));
    project.write("b.txt", "b");
    project.git(&["config", "user.name", ""]);
    project.run(&commit).exits(128).says("empty ident name");
}

#[test]
fn three_processes_log_and_commit_at_once_through_the_shims_and_all_succeed() {
    let project = Project::new("");
    project.write("../scripts/log-event.sh", "the original");
    project.run(&["trip", "shims", "../scripts"]).exits(0);
    project.run(&["trip", "shims", "../scripts"]).exits(0);
    assert_eq!(project.read("../scripts/log-event.sh.orig"), "the original");
    assert_eq!(project.listing("../scripts").split(' ').count(), 10);
    project.sh("../scripts/init-trip.sh dark");
    let calls = |agent: &str| {
        project.sh(&format!(
            "for n in $(seq 25); do ../scripts/log-event.sh {TRIP} {agent} step-$n -C --help; ../scripts/trip-commit.sh {agent} planning x 'Log a step'; done"
        ))
    };
    std::thread::scope(|scope| {
        for agent in ["planner", "architect", "constructor"] {
            scope.spawn(move || assert_eq!(calls(agent).lines().count(), 50));
        }
    });
    assert_eq!(
        project.git(&["show", &format!("HEAD:{TRIP}/event-log.md")]).matches("| -C | --help |").count(),
        75
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn clean_up_removes_what_is_merged_and_loses_nothing_else() {
    let project = Project::new("");
    project.sh(r#"for name in empty unmerged dirty; do "$0" trip ensure-worktree $name; done
        cd .worktrees/unmerged; echo 1 > work.txt; "$0" trip trip-commit lead coding x Work; echo 2 > ../dirty/draft.txt"#);
    let removed = |name| {
        let said = answer(&project, &["cleanup-worktree", name]);
        json!([said["worktree_removed"], said["branch_removed"]])
    };
    let expected = [[true, true], [true, false], [true, false], [false, false]];
    assert_eq!(json!(["empty", "unmerged", "dirty", "never"].map(removed)), json!(expected));
    assert_eq!(
        (project.listing(".worktrees"), project.git(&["show", "trip/unmerged:work.txt"])),
        (String::new(), "1".to_owned())
    );
    project.run(&["restore", "dirty"]).exits(0);
    assert_eq!(project.read(".worktrees/dirty/draft.txt"), "2\n");
}

#[test]
fn the_environment_check_looks_at_the_primary_checkout_and_offers_the_fix() {
    let project = Project::new("");
    ["package.json", "pnpm-lock.yaml", "main.tf", "flake.nix"]
        .iter()
        .for_each(|name| project.commit(name, "{}"));
    project.write(".env", "A=1");
    answer(&project, &["ensure-worktree", "dark"]);
    let checked = answer(&project, &["validate-dev-env", ".worktrees/dark"]);
    let statuses: Vec<_> = checked["checks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|check| json!([check["name"], check["status"]]))
        .collect();
    assert_eq!(
        json!(statuses),
        json!([
            ["env_files", "missing"],
            ["dependencies", "missing"],
            ["ports", "ok"],
            ["shared_state", "ok"]
        ])
    );
    assert_eq!(checked["ready"], false);
    has(&checked["checks"][1]["action"].to_string(), "`pnpm install`");
    let detected = json!({ "is_provisioning": true, "signals": ["terraform", "nix"], "system_changes_authorized": true });
    assert_eq!(answer(&project, &["detect"]), detected);
}
