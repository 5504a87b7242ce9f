use super::*;

const CI: &str = ".github/workflows/ci.yml";

fn workflow(commands: &[&str]) -> String {
    let steps: String = commands.iter().map(|command| format!("      - run: {command}\n")).collect();
    format!("on: [push]\njobs:\n  test:\n    steps:\n{steps}")
}

/// The set-up and the checks, for a user who has every tool but `golangci-lint`.
fn found(files: &[(&str, &str)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        files::write(&folder.path().join(path), text.as_bytes(), files::Durability::Cached).unwrap();
    }
    let found = find(&Project::new(Files::Folder(folder.path()), &|tool| tool != "golangci-lint"));
    found.commands().into_iter().map(|found| found.command).collect()
}

#[test]
fn each_package_manager_installs_by_its_own_lock_file() {
    let package = ("package.json", r#"{"scripts": {"test": "node test.js"}}"#);
    for (lock, install, test) in [
        ("README.md", "npm install", "npm run test"),
        ("package-lock.json", "npm ci", "npm run test"),
        ("pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm run test"),
        ("yarn.lock", "yarn install --frozen-lockfile", "yarn run test"),
        ("bun.lockb", "bun install --frozen-lockfile", "bun run test"),
    ] {
        assert_eq!(found(&[package, (lock, "")]), [install, test]);
    }
    assert_eq!(found(&[package, ("yarn.lock", ""), (".yarnrc.yml", "")])[0], "yarn install --immutable");
    let named = ("package.json", r#"{"packageManager": "pnpm@10.0.0"}"#);
    assert_eq!(found(&[named, ("package-lock.json", "")]), ["pnpm install"]);
}

#[test]
fn a_broken_manifest_is_left_to_its_tool_to_refuse() {
    assert_eq!(found(&[("package.json", r#"{"scripts": {"test": "mocha",}}"#)]), ["npm install"]);
    assert_eq!(found(&[("Cargo.toml", "[package")]), ["cargo fetch", "cargo test"]);
}

#[test]
fn the_scripts_are_cis_and_none_runs_twice_rewrites_or_watches() {
    let scripts = |scripts: &str, commands: &[&str]| {
        found(&[("package.json", &format!(r#"{{"scripts": {{{scripts}}}}}"#)), (CI, &workflow(commands))])
            .split_off(1)
    };
    let some = r#""lint": "eslint .", "test": "mocha", "test-ci": "nyc npm test", "test:perf": "node perf""#;
    assert_eq!(scripts(some, &["npm run test-ci", "npm run test:perf"]), ["npm run test-ci"]);
    assert_eq!(scripts(some, &["npm run lint"]), ["npm run lint", "npm run test"]);
    assert_eq!(scripts(r#""lint": "xo", "test": "npm run lint && ava""#, &[]), ["npm run test"]);
    assert_eq!(
        scripts(r#""lint": "eslint --fix .", "test": "jest --watchAll""#, &[]),
        ["npm run test -- --watchAll=false"]
    );
    assert_eq!(scripts(r#""test": "echo \"Error: no test specified\" && exit 1""#, &[]), [""; 0]);
    assert!(
        scripts(r#""test": "vitest run""#, &[])[0]
            .ends_with("--outputFile.junit=node_modules/.cache/junit.xml")
    );
}

#[test]
fn workspaces_run_their_own_scripts() {
    let members = |lock: &str| {
        found(&[
            ("package.json", r#"{"workspaces": ["packages/*"]}"#),
            ("packages/cart/package.json", r#"{"name": "cart", "scripts": {"test": "node test.js"}}"#),
            ("packages/types/package.json", r#"{"name": "types"}"#),
            (lock, ""),
        ])
        .split_off(1)
    };
    assert_eq!(members("package-lock.json"), ["npm run test --workspaces --if-present"]);
    assert_eq!(members("pnpm-lock.yaml"), ["pnpm --recursive run test"]);
    assert_eq!(members("yarn.lock"), ["yarn workspace cart run test"]);
}

#[test]
fn without_a_lock_file_pip_installs_what_tox_would_and_no_linter_is_guessed() {
    let tox = "[testenv]\nextras = tests\ndeps =\n  freezegun\n  py39: old\ncommands =\n  {envpython} -m pytest \\\n    --cov shop {posargs:unit}\n[testenv:lint]\ncommands = ruff check";
    let settings = "[build-system]\n[project]\nname = 'shop'\n[project.optional-dependencies]\ntests = ['pytest>=8']\nlint = ['ruff']";
    for tox in [tox.to_owned(), format!("\u{feff}{}", tox.replace('\n', "\r\n"))] {
        assert_eq!(
            found(&[("pyproject.toml", settings), ("tox.ini", &tox)]),
            [
                "python3 -m venv .venv && .venv/bin/pip install -e '.[tests]' freezegun",
                ". .venv/bin/activate && python -m pytest unit --junitxml=.venv/junit.xml"
            ]
        );
    }
    assert_eq!(
        found(&[("requirements.txt", "flask"), ("tests/test_app.py", "")])[0],
        "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt pytest"
    );
    assert_eq!(found(&[("tests/test_app.py", "import unittest")]), ["python3 -m unittest discover tests"]);
}

#[test]
fn a_locked_linter_runs_with_the_projects_own_words_and_rewrites_nothing() {
    let settings =
        "[project]\nname = 'shop'\n[dependency-groups]\ntests = ['pytest']\nlint = ['mypy', 'ruff']";
    let commands =
        workflow(&["uv run --with pytest mypy", "uv run ruff format", "uv run pytest -n auto -m 'not slow'"]);
    let hooks = "repos:\n- hooks:\n  - id: ruff\n    args: [--fix]\n  - id: flake8";
    assert_eq!(
        found(&[
            ("pyproject.toml", settings),
            ("uv.lock", ""),
            (CI, &commands),
            (".pre-commit-config.yaml", hooks)
        ]),
        [
            "uv sync --group lint --group tests",
            "uv run --no-sync ruff check --no-fix",
            "uv run --no-sync mypy",
            "uv run --no-sync python -m pytest -m 'not slow' --junitxml=.venv/junit.xml"
        ]
    );
}

#[test]
fn the_name_of_an_extra_stays_text() {
    let install = &found(&[("setup.py", ""), ("tox.ini", "[testenv]\nextras = a;b\ncommands = pytest")])[0];
    assert!(install.ends_with("pip install -e '.[a;b]' pytest"), "{install}");
}

#[test]
fn poetry_and_nox() {
    let settings = "[tool.poetry.dependencies]\n[tool.poetry.group.test.dependencies]\npytest = '*'";
    let nox = "def tests(session):\n    session.run('pytest', 'spec', *session.posargs)";
    assert_eq!(
        found(&[("pyproject.toml", settings), ("noxfile.py", nox)]),
        [
            "env -u VIRTUAL_ENV POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --with test",
            "poetry run python -m pytest spec --junitxml=.venv/junit.xml"
        ]
    );
}

#[test]
fn a_projects_own_task_comes_before_a_guess_unless_it_does_more_than_check() {
    let go = |more: &[(&str, &str)]| found(&[&[("go.mod", "")], more].concat()).split_off(1);
    assert_eq!(go(&[]), ["go test -v ./..."]);
    assert_eq!(
        go(&[("Makefile", "test: gen ## Tests\n\t@go test ./...\ngen:\n\tgo generate")]),
        ["make test"]
    );
    assert_eq!(go(&[("justfile", "test *args:\n    go test {{args}}")]), ["just test"]);
    assert_eq!(
        go(&[("Makefile", "test: db\n\tgo test ./...\ndb:\n\tdocker compose up")]),
        ["go test -v ./..."]
    );
    assert_eq!(
        go(&[(CI, &workflow(&["./scripts/test.sh"])), ("scripts/test.sh", "go test")]),
        ["./scripts/test.sh"]
    );
    assert_eq!(go(&[(CI, &workflow(&["go test -race -tags db ./..."]))]), ["go test -v -tags db ./..."]);
    let lints = "lint:\n\tgolangci-lint run\nvet:\n\tgo vet";
    assert_eq!(
        go(&[(CI, &workflow(&["make lint vet"])), ("Makefile", lints)]),
        ["go test -v ./...", "make vet"]
    );
}

#[test]
fn a_task_that_only_lints_never_stands_for_the_tests() {
    let with = |recipe: &str, commands: &[&str]| {
        let tasks = format!("check:\n\t{recipe}");
        found(&[("go.mod", ""), ("Makefile", &tasks), (CI, &workflow(commands))]).split_off(1)
    };
    assert_eq!(with("stubtest src tests", &[]), ["go test -v ./..."]);
    assert_eq!(with("stubtest src tests", &["make check"]), ["go test -v ./...", "make check"]);
    for recipe in ["go test ./...", "./run_tests.sh", "sh tests/all"] {
        assert_eq!(with(recipe, &[]), ["make check"]);
    }
    assert_eq!(found(&[("Makefile", "check:\n\t./verify")]), ["make check"]);
}

#[test]
fn cargo_takes_cis_plain_commands() {
    let commands = workflow(&[
        "cargo test --target wasm32",
        "cargo test --features serde",
        "cargo clippy",
        "cargo fmt --check",
    ]);
    assert_eq!(found(&[("Cargo.toml", "[workspace]")]), ["cargo fetch", "cargo test --workspace"]);
    assert_eq!(
        found(&[("Cargo.toml", "[package]"), (CI, &commands)]),
        ["cargo fetch", "cargo fmt --check", "cargo test --features serde"]
    );
}

#[test]
fn one_of_maven_and_gradle_and_ruby_and_cmake() {
    let both = [("pom.xml", ""), ("build.gradle", ""), ("gradlew", "")];
    assert_eq!(found(&both), ["./gradlew --no-daemon --console=plain check"]);
    assert_eq!(
        found(&[&both[..], &[(CI, &workflow(&["mvn -B verify"]))]].concat()),
        ["mvn --batch-mode test"]
    );
    assert_eq!(found(&[("Gemfile", ""), ("spec/cart_spec.rb", "")])[1], "bundle exec rspec");
    let cmake = ("CMakeLists.txt", "project(shop C)\nenable_testing()");
    assert!(found(&[cmake])[1].starts_with("cmake -B build && cmake --build build && ctest"));
    assert_eq!(found(&[cmake, ("Makefile", "test:\n\t./run")]), ["make test"]);
    let in_ci = workflow(&["mkdir out && cd out && cmake .. $OPTIONS"]);
    assert!(found(&[cmake, ("Makefile", "test:\n\t./run"), (CI, &in_ci)])[1].contains("ctest"));
}

#[test]
fn a_root_without_tests_has_its_folders_projects() {
    let package = r#"{"scripts": {"test": "node test.js"}}"#;
    assert_eq!(
        found(&[("api/go.mod", ""), ("my web/package.json", package), ("examples/package.json", package)]),
        [
            "(cd api && go mod download) && (cd 'my web' && npm install)",
            "cd api && go test -v ./...",
            "cd 'my web' && npm run test"
        ]
    );
}

#[test]
fn no_part_of_a_projects_tests_is_left_out() {
    let has = |files: &[(&str, &str)], command: &str| {
        let found = found(files);
        assert!(found.iter().any(|line| line == command), "{found:?}");
    };
    let tested = r#"{"workspaces": ["packages/*/*"], "scripts": {"test": "node test.js"}}"#;
    let member = ("packages/shop/cart/package.json", tested);
    let in_all = "npm run test --workspaces --if-present";
    has(&[("package.json", tested), member, (CI, &workflow(&["npm test --workspaces"]))], in_all);
    has(&[("package.json", r#"{"workspaces": ["packages/**"]}"#), member], in_all);
    has(&[("package.json", r#"{"scripts": {"build": "tsc", "test:unit": "node a"}}"#)], "npm run test:unit");

    let (api, in_api) = (("api/go.mod", ""), "cd api && go test -v ./...");
    has(&[("package.json", tested), api, (CI, &workflow(&["cd api && go test"]))], in_api);
    has(&[("Makefile", "check:\n\t./spelling"), api], in_api);
    has(&[("go.work", "use (\n\t.\n\t./a/b // c\n)\nuse ./d")], "go test -v ./... ./a/b/... ./d/...");
    has(&[("Makefile", "test:\n\tsh tests/install.sh")], "make test");
    has(&[("Cargo.toml", ""), (CI, &workflow(&["cargo test --lib", "cargo test cart"]))], "cargo test");
    let members = "[tool.uv.workspace]\n[dependency-groups]\ndev = ['pytest']";
    has(&[("pyproject.toml", members), ("packages/a/x.py", "")], "uv sync --all-packages --group dev");
}

#[test]
fn nodes_test_runner_is_seen_to_watch_though_it_does_not_say_so() {
    let summary = "# pass 1\n# duration_ms 12.5\n";
    assert!(manners::is_watching("npm test", &format!("> node --test --watch a.js\n{summary}")));
    assert!(!manners::is_watching("node --test && sleep 9", summary));
    // After a file's name it would take the flag for another file.
    let flags = ["node --test --watch", "node --test --watch a.js"].map(manners::flag_against_watching);
    assert_eq!(flags, [Some("--no-watch"), None]);
}

#[test]
fn what_only_makes_sense_in_ci_is_left_there() {
    let text = "on: [push]\njobs:\n  release:\n    steps: [{run: make test}]\n  web:\n    steps:\n      - run: make ${{ matrix.task }}\n      - run: cd web && make test\n      - {run: make test, working-directory: web}\n      - run: A='b c' make check";
    let folder = tempfile::tempdir().unwrap();
    files::write(&folder.path().join(CI), text.as_bytes(), files::Durability::Cached).unwrap();
    let said = ci::commands(&Project::new(Files::Folder(folder.path()), &|_| true));
    assert_eq!(said.iter().map(Said::line).collect::<Vec<_>>(), ["A='b c' make check"]);
}
