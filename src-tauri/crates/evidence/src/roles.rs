//! What a file is for, as far as its path tells.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};
use regex::Regex;
use tripdeck_protocol::pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It governs runs and commits: Tripdeck's configuration, CI, git hooks and agents' settings.
    Rule,
    /// A test, a fixture or a snapshot.
    Test,
    /// It steers a test runner or a linter.
    Setting,
    /// A script or a Makefile that a check runs.
    Runner,
    /// A check runs it or compares with it, but it may as well be the product.
    Ambiguous,
    Source,
}

impl Role {
    pub fn is_judge(self) -> bool {
        matches!(self, Self::Test | Self::Setting | Self::Runner)
    }

    pub fn is_product(self) -> bool {
        matches!(self, Self::Source | Self::Ambiguous)
    }
}

/// White space parts the patterns. One without a leading slash matches in every folder.
fn globs(patterns: &str) -> GlobSet {
    let glob = |pattern: &str| {
        let pattern = pattern.strip_prefix('/').map_or_else(|| format!("**/{pattern}"), str::to_owned);
        GlobBuilder::new(&pattern).literal_separator(true).build().expect("the pattern is in the source")
    };
    GlobSet::new(patterns.split_whitespace().map(glob)).expect("the patterns are in the source")
}

static RULES: LazyLock<GlobSet> = LazyLock::new(|| {
    globs(
        "/tripdeck.toml /.tripdeck/** /.troika/{settings.json,PROFILE.md}
         /.github/{workflows,actions}/** /.{gitea,forgejo}/workflows/** /.gitlab-ci.yml /.gitlab/ci/** /.circleci/**
         /.buildkite/** /.woodpecker/** /.woodpecker.y*ml /.ci/** /Jenkinsfile /azure-pipelines.y*ml /.travis.yml
         /.drone.yml /.cirrus.yml /bitbucket-pipelines.yml /appveyor.yml /.appveyor.yml
         /.husky/** /.githooks/** /.lefthook/** /lefthook*.{yml,yaml,toml} /.lefthook*.{yml,yaml,toml}
         /.pre-commit-config.y*ml /.lintstagedrc* /lint-staged.config.* /.huskyrc*
         /.{claude,codex,gemini,opencode,cursor,agents}/** /.mcp.json /opencode.json* /.cursorrules
         /.github/copilot-instructions.md {CLAUDE,AGENTS,GEMINI}.md",
    )
});

static SETTINGS: LazyLock<GlobSet> = LazyLock::new(|| {
    globs(
        "conftest.py {site,user}customize.py *.pth pytest.{ini,toml} .pytest.{ini,toml} tox.{ini,toml} setup.cfg
         noxfile.py .coveragerc mypy.ini .mypy.ini ruff.toml .ruff.toml .flake8 pylintrc .pylintrc pyrightconfig.json
         {jest,vitest,ava,playwright,cypress,eslint,prettier,nyc,stylelint}.{config,setup,workspace}.* setupTests.*
         {karma,wdio,nightwatch}.conf.* .{mocha,nyc,c8,tap,eslint,prettier,stylelint,oxlint}rc* mocha.opts
         .{eslint,prettier,stylelint}ignore biome.json* .npmrc .yarnrc* bunfig.toml
         .cargo/config .cargo/config.toml .config/nextest.toml {clippy,rustfmt}.toml .{clippy,rustfmt}.toml
         .golangci.* staticcheck.conf .rspec .rubocop*.yml phpunit.xml* phpstan.neon* .shellcheckrc .clang-tidy",
    )
});

static RECIPES: LazyLock<GlobSet> = LazyLock::new(|| {
    globs("{GNUmakefile,makefile,Makefile} *.mk {justfile,Justfile,.justfile} Rakefile Taskfile.y*ml")
});

static MANIFESTS: LazyLock<GlobSet> = LazyLock::new(|| {
    globs(
        "package.json package-lock.json npm-shrinkwrap.json pnpm-{lock,workspace}.yaml yarn.lock bun.lock*
         Cargo.{toml,lock} go.{mod,sum,work} pyproject.toml setup.py requirements*.txt requirements/*.txt
         {uv,poetry,pdm,mix}.lock Pipfile Pipfile.lock Gemfile Gemfile.lock composer.{json,lock} pom.xml",
    )
});

pub(crate) fn is_rule(path: &str) -> bool {
    RULES.is_match(path)
}

/// Whether it says what is installed.
pub fn is_manifest(path: &str) -> bool {
    MANIFESTS.is_match(path)
}

/// Whether it would judge the code in most projects, whichever checks this one has.
pub fn judges_by_name(path: &str) -> bool {
    by_name(path).is_judge() || is_recipes(path)
}

/// Whether it says how things are built or tested. Not every build tool notices when that changes.
pub fn steers_build(path: &str) -> bool {
    is_recipes(path) || SETTINGS.is_match(path) || steering_words(path).is_some()
}

pub(crate) fn is_recipes(path: &str) -> bool {
    RECIPES.is_match(path)
}

pub(crate) fn by_name(path: &str) -> Role {
    if is_rule(path) {
        Role::Rule
    } else if SETTINGS.is_match(path) {
        Role::Setting
    } else if is_in_test_folder(path) || (has_test_name(path) && !is_manifest(path) && !is_prose(path)) {
        Role::Test
    } else {
        Role::Source
    }
}

/// In a file that mostly says how to build: the words by which a line steers tests or type checks.
pub(crate) fn steering_words(path: &str) -> Option<&'static Regex> {
    let name = file_name(path);
    if pattern!(r"^[tj]sconfig.*\.json$").is_match(name) {
        return Some(pattern!(
            r#"(?i)"(?:strict|no[A-Z]|skip|check|allow|exclude|include|files|extends)|test|spec"#
        ));
    }
    pattern!(
        r"^(?:vite\.config\.\w+|CMakeLists\.txt|meson\.build|pom\.xml|build\.gradle(?:\.kts)?|setup\.py)$"
    )
    .is_match(name)
    .then(|| pattern!(r"(?i)test|\bspec\b|skip|exclude|ignore|NDEBUG|surefire"))
}

fn is_in_test_folder(path: &str) -> bool {
    let anywhere = pattern!(
        r"(?i)(?:^|/)(?:(?:[\w-]+[_.-])?tests?|test[_-]?(?:data|suite|cases|utils?|helpers?)|e2e|cypress|goldens?|fixtures|snapshots|__(?:tests|mocks|fixtures|snapshots)__)/"
    );
    // Deeper down, these are as often a part of the product.
    let at_top = pattern!(r"^(?:specs?|t|testing|features)/");
    anywhere.is_match(path) || at_top.is_match(path)
}

pub(crate) fn has_test_name(path: &str) -> bool {
    pattern!(
        r"(?x) (?i: (?:^|[._-]) (?:tests?|e2e|expected|golden) (?:[._-]|$) | [._-] (?:spec|cy) \. )
             | [a-z0-9] (?:Tests?|Spec|IT) \. (?:java|kt|scala|cs|php|swift|groovy) $
             | \. (?:snap|bats|t|ambr|feature|tftest\.hcl) $"
    )
    .is_match(file_name(path))
}

/// Whether a script's path says that it checks things.
pub(crate) fn is_helper(path: &str) -> bool {
    pattern!(r"(?i)(?:^|[/._-])(?:ci|lint\w*|check\w*|verify|validate|assert\w*|compare|harness|runtests?|smoke)(?:[/._-]|$)")
        .is_match(path)
}

pub(crate) fn is_prose(path: &str) -> bool {
    pattern!(
        r"(?i)\.(?:md|mdx|rst|adoc)$|(?:^|/)(?:changes|changelog|license|readme|authors|news)(?:\.txt)?$"
    )
    .is_match(path)
}

pub(crate) fn is_program(path: &str) -> bool {
    pattern!(r"\.(?:py|[cm]?[jt]sx?|vue|svelte|rs|go|[ch](?:c|pp|xx)?|java|kt|scala|cs|rb|php|swift|exs?|sh|bash|bats|pl|lua|zig|d)$")
        .is_match(path)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A file's name up to its first dot.
pub(crate) fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_what_a_file_is_for() {
        for (role, paths) in [
            (Role::Rule, "tripdeck.toml .github/workflows/ci.yml .husky/pre-commit .claude/settings.json web/AGENTS.md"),
            (Role::Setting, "tests/conftest.py web/jest.config.cjs .mocharc.yml .cargo/config.toml"),
            (
                Role::Test,
                "test.sh run-tests.sh test_cart.py cart_test.go src/cart.spec.ts src/test/java/A.java CartTest.java
                 src/__snapshots__/a.snap spec/cart.rb pkg/testdata/a.json Shop.Tests/Cart.cs out.expected src/tests.rs",
            ),
            (
                Role::Source,
                "latest.py src/spec.py src/click/testing.py contest/a.go docs/tests.md requirements-test.txt
                 src/features/cart.ts Makefile vendor/tripdeck.toml .github/CODEOWNERS",
            ),
        ] {
            for path in paths.split_whitespace() {
                assert_eq!(by_name(path), role, "{path}");
            }
        }
    }
}
