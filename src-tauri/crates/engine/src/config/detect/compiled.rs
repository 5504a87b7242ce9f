//! Cargo, Go and CMake.

use tripdeck_protocol::pattern;

use super::ci::{self, Said};
use super::project::{Project, quoted};
use super::{Found, FoundCheck, Source, tasks};

fn guess(file: &str) -> Source {
    Source::Guess(file.to_owned())
}

pub(super) fn cargo(project: &Project, said: &[Said]) -> Found {
    if !project.has("Cargo.toml") {
        return Found::default();
    }
    let manifest = project.data("Cargo.toml");
    // Only the set-up has the tokens of a private registry.
    let mut found = Found::installing("cargo fetch", "Cargo.toml");
    let is_special = pattern!(
        r"--(?:target|manifest-path|no-run|doc|release|no-default-features|ignored|package|fix)| -[Zp]|cargo test (?:\w|.*--(?:lib|bin|test|example|bench))"
    );
    let first = |words: &[&str]| {
        said.iter().find(|command| command.starts_with(words) && !is_special.is_match(&command.line()))
    };

    let formats = first(&["cargo", "fmt"]).filter(|command| command.line().contains("--check"));
    // Each release of Clippy has new lints, so only a project that pins it passes on every machine.
    let is_pinned = project.first_of(&["rust-toolchain.toml", "rust-toolchain"]).is_some();
    let lints = first(&["cargo", "clippy"]).filter(|_| is_pinned);
    for command in formats.into_iter().chain(lints) {
        found.checks.push(FoundCheck::new(&command.words[1], command.line(), command.source.clone()));
    }
    let usual = if manifest["workspace"].is_object() { "cargo test --workspace" } else { "cargo test" };
    found.checks.push(match first(&["cargo", "test"]) {
        Some(command) => FoundCheck::of_tests("test", command.line(), command.source.clone()),
        None => FoundCheck::of_tests("test", usual, guess("Cargo.toml")),
    });
    found
}

pub(super) fn go(project: &Project, said: &[Said]) -> Found {
    let Some(file) = project.first_of(&["go.work", "go.mod"]) else { return Found::default() };
    let mut found = Found::installing("go mod download", file);
    // `./...` does not reach into a workspace's other modules.
    let work = project.text("go.work");
    let modules = pattern!(r"(?m)^\s*(?:use\s+)?(\.(?:/\S*)?)\s*(?://.*)?$").captures_iter(&work);
    let all = quoted(modules.map(|found| format!("{}/...", found[1].trim_end_matches('/'))));
    let all = if all.is_empty() { "./..." } else { &all };
    let of_everything = |verb| {
        said.iter()
            .find(|command| command.starts_with(&["go", verb]) && command.words.contains(&"./...".to_owned()))
    };
    found.checks.extend(
        of_everything("vet").map(|command| FoundCheck::new("vet", command.line(), command.source.clone())),
    );

    // With `-v` it names each test. A profile would be left among the code, and `-race` needs a C compiler.
    let tags = of_everything("test").map(|command| {
        let line = command.line();
        let tags = pattern!(r" --?tags[= ]\S+").find(&line).map(|found| found.as_str().to_owned());
        (command.with_words(&format!("go test -v{} {all}", tags.unwrap_or_default())), command.source.clone())
    });
    let (run, source) = tags.unwrap_or_else(|| (format!("go test -v {all}"), guess(file)));
    found.checks.push(FoundCheck::of_tests("test", run, source));
    found
}

pub(super) fn cmake(project: &Project, _: &[Said]) -> Found {
    const FILE: &str = "CMakeLists.txt";
    let text = project.text(FILE).to_lowercase();
    let in_ci = ci::naming(project, "cmake -").or_else(|| ci::naming(project, "cmake ."));
    // Beside another manifest it builds a part of that project.
    let is_a_part = project.first_of(&["package.json", "pyproject.toml", "setup.py", "Cargo.toml"]).is_some();
    let is_second_choice = is_a_part || tasks::has_tests(project);
    if !pattern!(r"\bproject\s*\(").is_match(&text) || (is_second_choice && in_ci.is_none()) {
        return Found::default();
    }

    // The set-up makes the folder, so that it is never committed.
    let folder = if project.has("build") { "cmake-build" } else { "build" };
    let mut found = Found::installing(format!("cmake -B {folder}"), FILE);
    let source = in_ci.unwrap_or_else(|| guess(FILE));
    let build = format!("cmake -B {folder} && cmake --build {folder}");
    found.checks.push(if pattern!(r"enable_testing|include\s*\(\s*ctest").is_match(&text) {
        let run =
            format!("{build} && ctest --test-dir {folder} --output-on-failure --output-junit junit.xml");
        FoundCheck::of_tests("ctest", run, source).with_report(&format!("{folder}/junit.xml"))
    } else {
        FoundCheck::new("build", build, source)
    });
    found
}
