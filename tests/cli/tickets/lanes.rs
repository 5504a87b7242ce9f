use std::process::Stdio;

use super::SCRATCHPAD;
use crate::clients::serve;
use crate::project::*;

const CLAIM: &str = ".troika/scratchpad/lanes/shop-T-1";
const BUSY: &str = r#"if (turn.task === "develop" && once("busy")) await until("go");"#;

#[test]
fn twenty_processes_race_for_one_lane_and_one_wins() {
    let project = Project::new(BUSY);
    let start = || {
        project
            .tripdeck(&["ticket", "start", "T-1", "Greet", "--kind", "feature", "--detach"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let mut codes = [0; 20].map(|_| start()).map(|mut child| child.wait().unwrap().code().unwrap());
    codes.sort_unstable();
    assert_eq!((codes[0], &codes[1..]), (0, &[5; 19][..]));
    project.until("busy");
    let claim = project.read(CLAIM);
    assert!(claim.starts_with("backend-dev 20") && claim.ends_with("Z\n"), "{claim}");
    assert_eq!(project.shown("T-1")["ticket"]["lanes"][0]["claim"], claim.trim());
    project.mark("go");
    project.run(&["follow", "T-1"]).exits(3);
    assert!(project.turns("develop").len() == 1 && !project.root.join(CLAIM).exists());
}

#[test]
fn somebody_elses_claim_stops_the_run_and_is_never_removed() {
    let project = Project::new("");
    project.write(CLAIM, "frontend-dev 2020-01-01T00:00:00Z\n");
    project.ticket(&[]).exits(5).says("claimed by `frontend-dev 2020-01-01T00:00:00Z`").says("may be stale");
    project.run(&["resume", "T-1"]).exits(5);
    assert!(project.turns("develop").is_empty());
    std::fs::remove_file(project.root.join(CLAIM)).unwrap();
    project.run(&["resume", "T-1"]).exits(3);
}

#[test]
fn a_killed_runners_own_claim_is_withdrawn_with_a_word_and_its_turn_starts_clean() {
    let project = Project::new(BUSY);
    project.ticket(&["--detach"]).exits(0);
    project.until("busy");
    project.kill_runner("T-1");
    assert!(project.root.join(CLAIM).exists());
    project.run(&["resume", "T-1"]).exits(3).says("left when this run was interrupted is withdrawn");
    assert_eq!(project.read("../trees/shop-T-1/greeting.txt"), "hello 0\n");
}

#[test]
fn a_linked_dependency_cannot_be_written_and_a_changed_manifest_gets_a_real_install() {
    let script = r#"if (turn.task === "develop") {
          mark("seen", fs.readFileSync("node_modules/lib.js"));
          try { fs.writeFileSync("node_modules/lib.js", "rewritten"); } catch {}
          fs.writeFileSync("package.json", "{ }");
        }"#;
    let project = Project::new(script)
        .configure("[worktree]\nlink = ['node_modules']\nsetup = \"mkdir -p node_modules && echo own > node_modules/lib.js\"");
    project.commit(".gitignore", "node_modules/\n");
    project.commit("package.json", "{}");
    project.write("node_modules/lib.js", "shared");
    project.ticket(&[]).exits(3);
    assert_eq!([project.marked("seen"), project.read("node_modules/lib.js")], ["shared", "shared"]);
    assert_eq!(project.read("../trees/shop-T-1/node_modules/lib.js"), "own\n");
    assert_eq!(
        project.git(&["diff", "--name-only", "main", "refs/tripdeck/lanes/T-1"]),
        "greeting.txt\npackage.json"
    );
}

#[test]
fn under_acp_a_formatter_over_a_link_and_git_clean_are_refused() {
    let script = r#"steps.unshift({ run: "npx prettier --write ." }, { run: "git -C ../../.. clean -xfd" }, { run: "echo hi > a.txt" });"#;
    let mut project = Project::new("").configure("backend-dev = \"claude\"");
    let config = project.read("tripdeck.toml");
    let _model = serve(&mut project, &format!("if (turn.task === \"develop\") {{ {script} }}"), &config);
    project.commit(".gitignore", "node_modules/\n");
    project.write("node_modules/lib.js", "shared");
    project.ticket(&[]).exits(3);
    let log = project.run(&["log", "T-1", "develop-1-shop-backend-dev"]);
    log.says("Refused: No formatter runs here while node_modules is a link").says("Refused: `git clean -x`");
}

#[test]
fn a_projects_own_role_takes_its_turn_after_the_first_and_work_needs_no_key() {
    let project = Project::new("");
    project
        .write(".tripdeck/roles/apps.md", "\u{feff}---\r\nname: mobile-dev\r\n---\r\nMind the thumbs.\r\n");
    let lanes = ["--lane", "shop", "--lane", "shop:mobile-dev"];
    project
        .run(
            &[&["ticket", "start", "--no-key", "Greet the visitor!", "--kind", "feature"][..], &lanes]
                .concat(),
        )
        .exits(3);
    has(project.turns("develop")[1]["prompt"].as_str().unwrap(), "Mind the thumbs.");
    assert_eq!(project.listing("../trees/"), "shop-greet-the-visitor");
    has(&project.listing(&format!("{SCRATCHPAD}/plans")), "greet-the-visitor-mobile-dev.md");
}

#[test]
fn a_proof_that_is_a_link_or_an_env_file_in_the_release_is_refused() {
    let script = r#"if (turn.task === "qa" && turn.attempt === 1) fs.symlinkSync("/etc/hostname", `${output("proofs").path}/req-3-x`);
        if (turn.task === "develop") turn.round === 1 ? fs.writeFileSync(".env", "A=1") : fs.rmSync(".env");"#;
    let project = Project::new(script).configure("[gates]\nrelease = \"auto\"");
    project.ticket(&[]).exits(4).says("would commit .env");
    has(&project.feedback("qa"), "req-3-x is not a plain file");
    project.run(&["revise", "T-1", "Take it out"]).exits(0);
}
