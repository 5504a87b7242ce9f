//! Checks and set-up that a project's manifests suggest. Nothing is run to find them.

use std::path::Path;

use tripdeck_protocol::system::Detection;
use tripdeck_protocol::text;

use crate::sys::{env_file, files};

pub struct Detected {
    /// Each with its name and its command.
    pub checks: Vec<(String, String)>,
    pub setup: Option<String>,
    pub copy: Vec<String>,
}

/// Whether the project exists to configure machines.
pub fn system(root: &Path) -> Detection {
    let entry = |path: &std::path::PathBuf| files::name_of(path) + if path.is_dir() { "/" } else { "" };
    Detection::of(&files::name_of(root), &files::readable_entries(root).iter().map(entry).collect::<Vec<_>>())
}

pub fn from_manifests(root: &Path) -> Detected {
    let has = |name: &str| root.join(name).exists();
    let text =
        |name: &str| text::decode_lossy(&files::read(&root.join(name)).ok().flatten().unwrap_or_default());
    let mut checks: Vec<(String, String)> = Vec::new();
    let mut setup = Vec::new();
    if let Ok(package) = serde_json::from_str::<serde_json::Value>(&text("package.json")) {
        let managers = [
            ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
            ("yarn.lock", "yarn", "yarn install"),
            ("bun.lock", "bun", "bun install --frozen-lockfile"),
            ("package-lock.json", "npm", "npm ci"),
        ];
        let (_, manager, install) =
            managers.into_iter().find(|(lock, ..)| has(lock)).unwrap_or(("", "npm", "npm install"));
        setup.push(install);
        // `npm init` writes a test script that only fails.
        let is_real = |name: &&str| {
            package["scripts"][name].as_str().is_some_and(|line| !line.contains("no test specified"))
        };
        let scripts = ["lint", "typecheck", "check", "build", "test"].into_iter().filter(is_real);
        checks.extend(scripts.map(|name| (name.to_owned(), format!("{manager} run {name}"))));
    }
    let python = text("pyproject.toml") + &text("requirements.txt");
    let runner = [("uv.lock", "uv run ", "uv sync"), ("poetry.lock", "poetry run ", "poetry install")]
        .into_iter()
        .find(|(lock, ..)| has(lock));
    setup.extend(runner.map(|(.., install)| install));
    let in_python = |line: &str| format!("{}{line}", runner.map_or("", |(_, prefix, _)| prefix));
    let others = [
        (has("Cargo.toml"), "clippy", "cargo clippy --all-targets".to_owned()),
        (has("Cargo.toml"), "cargo-test", "cargo test".to_owned()),
        (has("go.mod"), "vet", "go vet ./...".to_owned()),
        (has("go.mod"), "go-test", "go test ./...".to_owned()),
        (python.contains("ruff"), "ruff", in_python("ruff check")),
        (python.contains("mypy"), "mypy", in_python("mypy .")),
        (python.contains("pytest") || has("pytest.ini"), "pytest", in_python("pytest")),
        (text("Gemfile").contains("rspec"), "rspec", "bundle exec rspec".to_owned()),
        (has("pom.xml"), "maven", "mvn --batch-mode verify".to_owned()),
        (has("gradlew"), "gradle", "./gradlew check".to_owned()),
    ];
    checks.extend(
        others.into_iter().filter(|(applies, ..)| *applies).map(|(_, name, line)| (name.to_owned(), line)),
    );
    if checks.is_empty() && text("Makefile").lines().any(|line| line.starts_with("test:")) {
        checks.push(("test".to_owned(), "make test".to_owned()));
    }
    Detected {
        checks,
        setup: Some(setup.join(" && ")).filter(|line| !line.is_empty()),
        copy: env_file::USUAL.into_iter().filter(|name| has(name)).map(str::to_owned).collect(),
    }
}

/// The install for manifests that have just changed, so it may not insist on the lock file as it is.
pub fn suggested_setup(root: &Path) -> Option<String> {
    Some(from_manifests(root).setup?.replace("npm ci", "npm install").replace(" --frozen-lockfile", ""))
}
