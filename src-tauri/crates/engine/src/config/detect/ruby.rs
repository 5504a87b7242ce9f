//! Bundler, with RSpec, Rails or Rake.

use super::ci::Said;
use super::project::Project;
use super::{Found, FoundCheck, Source};

/// In `vendor`, the gems go when the checkout does.
const INSTALL: &str = "bundle config set --local path vendor/bundle && bundle install";
const REPORT: &str = "vendor/bundle/junit.xml";

pub(super) fn find(project: &Project, said: &[Said]) -> Found {
    if !project.has("Gemfile") {
        return Found::default();
    }
    let mut found = Found::installing(INSTALL, "Gemfile");
    let in_ci = |words: &[&str]| {
        let command =
            said.iter().find(|command| command.starts_with(&[&["bundle", "exec"], words].concat()))?;
        Some((command.line(), command.source.clone()))
    };
    let guess = |run: &str| (run.to_owned(), Source::Guess("Gemfile".to_owned()));

    // Its rules change with its version, which only a lock file holds still.
    if let Some((run, source)) = in_ci(&["rubocop"]).filter(|_| project.has("Gemfile.lock")) {
        found.checks.push(FoundCheck::new("rubocop", run, source));
    }
    if project.has("spec") {
        let (run, source) = in_ci(&["rspec"]).unwrap_or_else(|| guess("bundle exec rspec"));
        found.checks.push(
            if project.text("Gemfile").contains("rspec_junit_formatter") && !run.contains("--format") {
                let run = format!("{run} --format progress --format RspecJunitFormatter --out {REPORT}");
                FoundCheck::of_tests("rspec", run, source).with_report(REPORT)
            } else {
                FoundCheck::of_tests("rspec", run, source)
            },
        );
    } else if project.has("test") && project.has("Rakefile") {
        let usual = if project.has("bin/rails") { "bin/rails test" } else { "bundle exec rake test" };
        let (run, source) = in_ci(&["rake"]).unwrap_or_else(|| guess(usual));
        found.checks.push(FoundCheck::of_tests("test", run, source));
    }
    found
}
