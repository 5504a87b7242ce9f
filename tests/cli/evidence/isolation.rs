//! The checks run on the commit and nothing else, and a secret's value reaches no commit.

use super::*;

const ONE_ITERATION: &str = "[limits]\ncoding_iterations = 1";

#[test]
fn code_that_needs_an_ignored_file_fails_its_checks_in_a_worktree_and_in_the_users_checkout() {
    let script = builder(
        r#"fs.writeFileSync("local.sh", "echo 1\n"); fs.writeFileSync("price.sh", `sh local.sh # ${turn.id}\n`);"#,
    );
    for start in
        [&["trip", "start", NAME, "Tidy up"][..], &["loop", "start", "Tidy up.", "--max-iterations", "1"]]
    {
        let project =
            shop(&script).configure(&format!("[checks]\nunit = 'sh tests/price.sh'\n{ONE_ITERATION}"));
        project.commit(".gitignore", "local.sh\n");
        project.run(start).exits(4).says("unit");
    }
}

#[test]
fn a_path_into_the_primary_checkout_leads_to_the_commit() {
    let project = shop(&builder(RAISES_PRICE));
    let check = format!("test \"$(sh '{}/price.sh')\" = 1", project.root.display());
    let project = project.configure(&format!("[checks]\nunit = {check:?}\n{ONE_ITERATION}"));
    project.start().exits(3);
    has(&project.document("reports/checks-1.md"), "## unit: exited with code 1");
    assert_eq!(project.read("price.sh"), "echo 1\n");
}

#[test]
fn without_a_sandbox_an_editable_install_and_a_shared_build_folder_are_turned_too() {
    let mut project = Project::new(&builder(r#"fs.writeFileSync("src/price.py", "PRICE = 2\n");"#));
    project.commit("src/price.py", "PRICE = 1\n");
    let packages = project.sh("python3 -m site --user-site || true");
    project.write(&format!("{packages}/shop.pth"), &format!("{}/src\n", project.root.display()));
    project.env.push(("CARGO_TARGET_DIR".into(), project.dir.join("shared").display().to_string()));
    let project = project.configure(&format!(
        r#"[sandbox]
        enabled = false
        [checks]
        unit = "python3 -B -c 'import price; assert price.PRICE == 1'"
        build = 'test "$CARGO_TARGET_DIR" = "$PWD/target"'
        {ONE_ITERATION}"#
    ));
    project.start().exits(3);
    has(&project.document("reports/checks-1.md"), "AssertionError");
    has(&project.document("reports/checks-1.md"), "## build: passed");
}

#[test]
fn the_clean_checkout_is_set_up_once_and_an_honest_run_costs_two_more_runs_and_a_shared_one() {
    let project = shop(&builder(ADDS_TAX));
    let log = project.dir.join("agent/ran").display().to_string();
    let settings = project.read("tripdeck.toml");
    project.write("tripdeck.toml", &format!("{settings}\n[worktree]\nsetup = \"echo setup >> '{log}'\"\n"));
    project.fix().exits(0);
    assert_eq!(project.verdict(FIX), "proved");
    assert_eq!(project.turns("lead").len(), 1);
    // The base in the clean checkout, and the worktree's set-up. Then the commit, and each side under the other's tests.
    assert_eq!(project.marked("ran"), "setup\nunit\nsetup\nunit\nunit\nunit\n");

    project.mark("ran");
    project.script(&builder(&ADDS_TAX.replace('7', "8")));
    project.begin("loop", &[]).exits(0);
    assert_eq!(project.marked("ran"), "setup\nsetup\nunit\nunit\nunit\n");
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 3);
}

#[test]
fn a_secrets_value_is_sent_back_and_is_in_no_commit() {
    let secret = "sk-test-4f9a8b7c6d5e4f3a2b1c";
    let project = shop(&builder(&format!(
        r#"fs.writeFileSync("key.sh", once("pasted") ? "echo {secret}\n" : "echo $API_KEY\n");"#
    )));
    project.commit(".gitignore", ".env\n");
    project.write(".env", &format!("API_KEY={secret}\n"));
    project.start().exits(0);

    has(&project.feedback("implement"), "key.sh");
    assert!(!project.feedback("implement").contains(secret));
    assert_eq!(project.git(&["log", "--all", "--format=%s", "-S", secret]), "");
    assert_eq!(project.committed("key.sh"), "echo $API_KEY");
}
