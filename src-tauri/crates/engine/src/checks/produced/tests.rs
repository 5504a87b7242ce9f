use super::super::bench::Benches;
use super::super::lane::LaneChecks;
use super::*;
use crate::exec::NewAttempt;
use crate::plugins::PluginGate;
use crate::run::records::CheckResults;
use crate::testing::{Shop, sh};

/// Runs the checks after each change. Each time gives how they failed, or else the files with their texts.
fn after_each(checks: &str, changes: &[&str]) -> Vec<String> {
    let shop = Shop::new(&format!("[sandbox]\nenabled = false\n{checks}\ntry_on_base = false"));
    let worktrees = shop.worktrees("demo");
    let worktree = worktrees.first();
    let lane = &worktree.lane;
    let benches = Benches::new(&worktrees);
    let plugins = PluginGate::new(&lane.run);
    let shown = |file: &ProducedFile| {
        format!("{}={}", file.path, std::fs::read_to_string(lane.store.dir.join(&file.copy)).unwrap().trim())
    };
    let check = |change: &&str| {
        sh(&lane.worktree, &format!("{change}; git add .; git commit -q --allow-empty -m Change"));
        worktree.load().unwrap();
        let log = worktree.executor.begin(NewAttempt::chore("checks-1", "checks", "Run the checks")).unwrap();
        let results =
            LaneChecks { benches: &benches, plugins: &plugins, worktree, id: "checks-1", log: &log }
                .run()
                .unwrap();
        assert!(files::entries(&lane.store.dir.join(FOLDER)).unwrap().len() <= 1);
        let produced = lane.store.get::<CheckResults>().unwrap().unwrap().produced;
        let failures = results.into_iter().filter_map(|result| result.failure);
        failures.chain(produced.iter().map(shown)).collect::<Vec<_>>().join(" ")
    };
    changes.iter().map(check).collect()
}

fn once(run: &str, produces: &str, change: &str) -> String {
    after_each(&format!("[checks.test]\nrun = {run:?}\nproduces = {produces}"), &[change]).remove(0)
}

#[test]
fn files_folders_and_patterns_are_found_from_where_the_check_runs() {
    let checks = "[checks.test]
        run = 'mkdir -p out/a b/c node_modules/c; for f in one out/a/two b/c/three b/c/no node_modules/c/three; do echo x > $f; done'
        cwd = './web/'
        produces = ['./one', 'out/', '**/three']";
    assert_eq!(
        after_each(checks, &["mkdir web; touch web/a"]),
        ["web/b/c/three=x web/one=x web/out/a/two=x"]
    );
}

#[test]
fn a_reused_pass_has_its_files_and_other_code_never_gets_them() {
    let counter = tempfile::tempdir().unwrap();
    let count = counter.path().join("count").display().to_string();
    let checks = format!(
        "[checks.test]\nrun = 'echo >> {count}; wc -l < {count} > runs'\nproduces = ['runs']\npaths = ['web']"
    );
    let changes = ["mkdir web; touch web/a", "true", "touch notes.md", "git rm -q notes.md"];
    assert_eq!(after_each(&checks, &changes), ["runs=1", "runs=1", "runs=2", "runs=3"]);
}

#[test]
fn nothing_counts_that_the_check_has_not_just_written() {
    let missing = "did not produce report (a tracked file or a link does not count)";
    assert_eq!(once("true", "['report']", "echo forged > report"), missing);
    assert_eq!(
        once("echo x > report/real", "['report']", "mkdir report; echo forged > report/a"),
        "report/real=x"
    );

    // An ignored file stays in the clean checkout from one commit to the next.
    let checks = "[checks.test]\nrun = 'test -e lazy || echo x > report'\nproduces = ['report']";
    assert_eq!(after_each(checks, &["echo report > .gitignore", "touch lazy"]), ["report=x", missing]);
}

#[test]
fn no_link_is_followed_to_read_or_to_remove() {
    let outside = tempfile::tempdir().unwrap();
    let secret = outside.path().join("secret");
    std::fs::write(&secret, "mine").unwrap();
    let folder = outside.path().display();
    for (run, produces, change) in [
        (format!("ln -sf {folder}/secret report"), "['report']", "touch a".to_owned()),
        ("true".to_owned(), "['out/secret']", format!("ln -s {folder} out")),
        ("true".to_owned(), "['out']", format!("mkdir out; ln -s {folder} out/deep")),
        ("test -e report || mkfifo report".to_owned(), "['report']", "touch a".to_owned()),
    ] {
        assert!(once(&run, produces, &change).starts_with("did not produce"), "{run}; {change}");
    }
    assert!(secret.exists());
}

#[test]
fn too_much_fails_the_check() {
    assert_eq!(once("truncate -s 65M report", "['report']", "touch a"), "produced more than 64 MB");
    let many = "mkdir -p out; cd out; seq 1001 | xargs touch";
    assert_eq!(once(many, "['out']", "touch a"), "produced more than 1000 files");
}

#[test]
fn a_path_outside_the_project_or_for_all_of_it_is_refused() {
    for path in ["../report", "/tmp/report", ".", "**/*", ""] {
        let text = format!("[checks.test]\nrun = 'true'\nproduces = ['{path}']");
        assert!(crate::config::Config::parse(&text).is_err(), "{path}");
    }
}
