//! npm, pnpm, Yarn and Bun, with workspaces.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::Value;
use tripdeck_protocol::pattern;

use super::ci::Said;
use super::project::{Project, entries, quoted, texts};
use super::{Found, FoundCheck, Source, is_check_name, manners};

const MANIFEST: &str = "package.json";
/// Git ignores that folder, so the report is no change when an agent runs the check.
const REPORT: &str = "node_modules/.cache/junit.xml";
/// In the order in which they run. The tests may need what the build makes.
const USUAL: [&str; 9] =
    ["lint", "typecheck", "type-check", "check-types", "types", "check", "format:check", "build", "test"];

struct Manager {
    program: &'static str,
    locks: &'static [&'static str],
    /// The words that install exactly what the lock file says.
    locked: &'static str,
    /// Those that run a script in each workspace that has it, before and after the script's name.
    in_workspaces: (&'static str, &'static str),
}

const PNPM: Manager = Manager {
    program: "pnpm",
    locks: &["pnpm-lock.yaml"],
    locked: "install --frozen-lockfile",
    in_workspaces: ("--recursive run", ""),
};
const YARN: Manager = Manager {
    program: "yarn",
    locks: &["yarn.lock"],
    locked: "install --frozen-lockfile",
    in_workspaces: ("workspaces run", ""),
};
const YARN_BERRY: Manager = Manager {
    locked: "install --immutable",
    in_workspaces: ("workspaces foreach --all --topological run", ""),
    ..YARN
};
const BUN: Manager = Manager {
    program: "bun",
    locks: &["bun.lock", "bun.lockb"],
    locked: "install --frozen-lockfile",
    in_workspaces: ("run --filter '*'", ""),
};
const NPM: Manager = Manager {
    program: "npm",
    locks: &["package-lock.json", "npm-shrinkwrap.json"],
    locked: "ci",
    in_workspaces: ("run", " --workspaces --if-present"),
};

pub(super) fn find(project: &Project, said: &[Said]) -> Found {
    if !project.has(MANIFEST) {
        return Found::default();
    }
    // If it is broken the install says so, and the run does not go on unchecked.
    let package = project.data(MANIFEST);
    let manager = manager(project, &package);
    let lock = project.first_of(manager.locks);
    let install = format!("{} {}", manager.program, if lock.is_some() { manager.locked } else { "install" });
    let mut found = Found::installing(install, lock.unwrap_or(MANIFEST));

    let scripts = Scripts::of(&package);
    for (name, source) in scripts.chosen(project, said) {
        found.checks.push(scripts.check(project, &manager, name, source));
    }
    let is_for_all =
        pattern!(r"^(?:npm|pnpm|yarn|bun) (?:.* )?(?:--workspaces|-ws|--recursive|-r|workspaces)\b");
    let tests_all = |command: &Said| is_for_all.is_match(&command.line()) && command.line().contains("test");
    let mut names = USUAL.to_vec();
    if found.checks.iter().any(|check| check.is_test) {
        names.retain(|name| *name == "test" && said.iter().any(tests_all));
    } else {
        names.retain(|name| found.checks.iter().all(|check| check.name != *name));
    }
    in_workspaces(project, &package, &manager, &names).into_iter().for_each(|check| found.add_check(check));
    found
}

fn manager(project: &Project, package: &Value) -> Manager {
    let named = package["packageManager"].as_str().unwrap_or_default();
    let is_berry = project.has(".yarnrc.yml") || pattern!(r"^yarn@[2-9]").is_match(named);
    let all = || [PNPM, if is_berry { YARN_BERRY } else { YARN }, BUN, NPM].into_iter();
    all()
        .find(|manager| named.starts_with(manager.program))
        .or_else(|| all().find(|manager| project.first_of(manager.locks).is_some()))
        .unwrap_or(if project.has("pnpm-workspace.yaml") { PNPM } else { NPM })
}

struct Scripts<'a>(IndexMap<&'a str, &'a str>);

impl<'a> Scripts<'a> {
    fn of(package: &'a Value) -> Self {
        let all =
            entries(&package["scripts"]).filter_map(|(name, line)| Some((name.as_str(), line.as_str()?)));
        // `npm init` writes a test script that only fails.
        Self(all.filter(|(_, line)| !line.contains("no test specified") && !line.trim().is_empty()).collect())
    }

    /// The scripts that a line starts, by their names or by a pattern.
    fn started_by(&self, line: &str) -> Vec<&'a str> {
        let mut started = Vec::new();
        let starts =
            pattern!(r"(?:^|[\s;&|(])(?:npm|pnpm|yarn|bun run|run-[sp]|npm-run-all|node --run)\s+([^;&|]*)");
        for word in starts.captures_iter(line).flat_map(|found| shlex::split(&found[1]).unwrap_or_default()) {
            let stem = word.trim_start_matches("/^").trim_end_matches(['/', '*', '.']);
            started.extend(
                self.0
                    .keys()
                    .filter(|name| **name == word || (stem.ends_with(':') && name.starts_with(stem))),
            );
        }
        started
    }

    /// A script and all that it starts.
    fn reach(&self, name: &'a str) -> BTreeSet<&'a str> {
        let mut all = BTreeSet::new();
        let mut due = vec![name];
        while let Some(name) = due.pop() {
            if all.insert(name) {
                due.extend(self.started_by(self.0[name]));
                due.extend(self.0.get_key_value(format!("pre{name}").as_str()).map(|(before, _)| *before));
            }
        }
        all
    }

    fn whole_text(&self, name: &'a str) -> String {
        self.reach(name).iter().map(|name| self.0[name]).collect::<Vec<_>>().join("\n")
    }

    fn runs_tests(&self, name: &'a str) -> bool {
        let runner =
            pattern!(r"\b(?:vitest|jest|mocha|ava|tape?|uvu|karma|jasmine|bun test)\b|node .*--test");
        let is_named_so =
            |name: &&str| pattern!(r"^(?:tests?|(?:test[:_-])?(?:unit|spec)s?)$").is_match(name);
        self.reach(name).iter().any(is_named_so) || runner.is_match(&self.whole_text(name))
    }

    /// Those that CI runs or else the usual ones, each once.
    fn chosen(&self, project: &Project, said: &[Said]) -> Vec<(&'a str, Source)> {
        // A build that is committed changes with the code, which a check may not do.
        let is_fit = |name: &&'a str| {
            is_check_name(name)
                && !(name.starts_with("build") && (*name != "build" || project.has("dist")))
                && (self.runs_tests(name) || manners::instead_of_rewriting(&self.whole_text(name)).is_none())
        };
        let mut chosen: IndexMap<&str, Source> = IndexMap::new();
        for command in said {
            for name in self.started_by(&command.line()).into_iter().filter(is_fit) {
                chosen.entry(name).or_insert_with(|| command.source.clone());
            }
        }
        let in_manifest = |name| (name, Source::Settings(MANIFEST.to_owned()));
        if chosen.is_empty() {
            chosen.extend(
                USUAL.into_iter().filter(|name| self.0.contains_key(name)).filter(is_fit).map(in_manifest),
            );
        }
        if !chosen.keys().any(|name| self.runs_tests(name)) {
            let has_test = self.0.contains_key("test");
            let runs_tests = |name: &&'a str| if has_test { *name == "test" } else { self.runs_tests(name) };
            chosen.extend(self.0.keys().copied().filter(runs_tests).filter(is_fit).map(in_manifest));
        }

        let mut kept: Vec<(&str, Source)> = Vec::new();
        for (name, source) in chosen {
            if !kept.iter().any(|(other, _)| self.reach(other).contains(name)) {
                kept.retain(|(other, _)| !self.reach(name).contains(other));
                kept.push((name, source));
            }
        }
        kept
    }

    fn check(&self, project: &Project, manager: &Manager, name: &'a str, source: Source) -> FoundCheck {
        let line = self.0[name];
        // Further words reach only a script's last command.
        let last = line.rsplit(['&', ';', '|']).next().unwrap_or_default().trim();
        let has_modules = !project.has(".yarnrc.yml") || project.text(".yarnrc.yml").contains("node-modules");
        let reports =
            has_modules && last == line.trim() && last.starts_with("vitest") && !last.contains("--reporter");

        let mut flags: Vec<String> =
            manners::flag_against_watching(last).map(str::to_owned).into_iter().collect();
        if reports {
            flags.push(format!("--reporter=default --reporter=junit --outputFile.junit={REPORT}"));
        }
        if manager.program == "npm" && !flags.is_empty() {
            flags.insert(0, "--".to_owned());
        }
        let run = [format!("{} run {}", manager.program, quoted([name]))].into_iter().chain(flags);
        let run = run.collect::<Vec<_>>().join(" ");
        let check = FoundCheck { is_test: self.runs_tests(name), ..FoundCheck::new(name, run, source) };
        if reports { check.with_report(REPORT) } else { check }
    }
}

/// The folders that a workspace's pattern may stand for.
fn folders(project: &Project, pattern: &str) -> Vec<String> {
    let Some((above, rest)) = pattern.split_once('*') else { return vec![pattern.to_owned()] };
    if let Some(rest) = rest.strip_prefix('*') {
        let rest = rest.trim_start_matches("/*");
        return ["*", "*/*"]
            .iter()
            .flat_map(|depth| folders(project, &format!("{above}{depth}{rest}")))
            .collect();
    }
    let (above, start) = above.split_at(above.rfind('/').map_or(0, |slash| slash + 1));
    let below = rest.find('/').map_or("", |slash| &rest[slash..]);
    let names =
        project.names(above).into_iter().filter(|name| name.starts_with(start) && !name.contains('*'));
    names.flat_map(|name| folders(project, &format!("{above}{name}{below}"))).collect()
}

/// Those of the scripts that the workspaces have.
fn in_workspaces(
    project: &Project,
    package: &Value,
    manager: &Manager,
    names: &[&'static str],
) -> Vec<FoundCheck> {
    let pnpms = project.data("pnpm-workspace.yaml");
    let patterns =
        [&package["workspaces"], &package["workspaces"]["packages"], &pnpms["packages"]].map(texts).concat();
    let folders = patterns.into_iter().flat_map(|pattern| folders(project, pattern));
    let members: Vec<Value> = folders
        .map(|folder| project.data(&format!("{folder}/{MANIFEST}")))
        .filter(Value::is_object)
        .collect();

    let mut checks = Vec::new();
    for name in names.iter().copied() {
        let with_script: Vec<&Value> =
            members.iter().filter(|member| Scripts::of(member).0.contains_key(name)).collect();
        let rewrites =
            |member: &&Value| manners::instead_of_rewriting(&Scripts::of(member).whole_text(name)).is_some();
        if with_script.is_empty() || (name != "test" && with_script.iter().any(rewrites)) {
            continue;
        }
        let (before, after) = manager.in_workspaces;
        // Yarn 1 fails in a workspace that lacks the script, and any manager where it is npm's placeholder.
        let has_gaps = members.iter().any(|member| {
            !with_script.contains(&member)
                && (before == YARN.in_workspaces.0 || member["scripts"][name].is_string())
        });
        let run = if has_gaps {
            let option = match manager.program {
                "yarn" => "workspace",
                "npm" => "--workspace",
                _ => "--filter",
            };
            let names = with_script.iter().filter_map(|member| member["name"].as_str());
            let runs: Vec<String> =
                names.map(|member| quoted([manager.program, option, member, "run", name])).collect();
            runs.join(" && ")
        } else {
            format!("{} {before} {name}{after}", manager.program)
        };
        if !run.is_empty() {
            let source = Source::Settings("the workspaces' scripts".to_owned());
            checks.push(FoundCheck { is_test: name == "test", ..FoundCheck::new(name, run, source) });
        }
    }
    checks
}
