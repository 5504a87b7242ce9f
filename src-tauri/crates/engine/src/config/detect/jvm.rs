//! Maven and Gradle. A project that has the files of both is built with one.

use super::ci::Said;
use super::project::Project;
use super::{Found, FoundCheck, Source};

struct Tool {
    name: &'static str,
    program: &'static str,
    wrapper: &'static str,
    files: &'static [&'static str],
    arguments: &'static str,
    reports: &'static str,
}

const TOOLS: [Tool; 2] = [
    Tool {
        name: "maven",
        program: "mvn",
        wrapper: "./mvnw",
        files: &["pom.xml"],
        arguments: "--batch-mode test",
        reports: "target/surefire-reports",
    },
    Tool {
        name: "gradle",
        program: "gradle",
        wrapper: "./gradlew",
        files: &["build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"],
        arguments: "--no-daemon --console=plain check",
        reports: "build/test-results/test",
    },
];

pub(super) fn find(project: &Project, said: &[Said]) -> Found {
    let in_ci = |tool: &Tool| {
        said.iter()
            .find(|command| command.starts_with(&[tool.program]) || command.starts_with(&[tool.wrapper]))
    };
    let present = TOOLS.iter().filter_map(|tool| Some((tool, project.first_of(tool.files)?)));
    let rank =
        |tool: &Tool| (in_ci(tool).is_none(), !project.has(tool.wrapper), !(project.has_tool)(tool.program));
    let Some((tool, file)) = present.min_by_key(|(tool, _)| rank(tool)) else { return Found::default() };

    let program = if project.has(tool.wrapper) { tool.wrapper } else { tool.program };
    let source = in_ci(tool).map_or_else(|| Source::Guess(file.to_owned()), |command| command.source.clone());
    let check = FoundCheck::of_tests(tool.name, format!("{program} {}", tool.arguments), source);
    // Each module has its reports in a folder of its own.
    let has_modules = project.text("pom.xml").contains("<modules>")
        || ["settings.gradle.kts", "settings.gradle"]
            .iter()
            .any(|file| project.text(file).contains("include"));
    let check = if project.has("src/test") && !has_modules { check.with_report(tool.reports) } else { check };
    Found { checks: vec![check], ..Found::default() }
}
