//! What a shell line runs, followed through package scripts, Makefiles and shell scripts.

use std::collections::{BTreeMap, BTreeSet};

use tripdeck_git::{ObjectId, Objects};
use tripdeck_protocol::{pattern, text};
use tripdeck_shell_line::program_name;

use crate::roles::{self, Role};

const DEEPEST: usize = 6;
/// A longer file is generated, or is the product.
const LONGEST_SCRIPT: usize = 64 * 1024;

#[derive(Debug, Default)]
pub struct Reach {
    /// Each command that leads no further, as its words with a space between them.
    commands: Vec<String>,
    /// The files that it runs or compares with, whether or not the tree has them.
    files: BTreeMap<String, Role>,
    /// The programs and modules that it names, which a new file of that name could stand in for.
    programs: BTreeSet<String>,
    /// Scripts and targets, so that each is followed once.
    followed: BTreeSet<String>,
}

/// Where a command is written down.
#[derive(Clone)]
struct Place<'a> {
    objects: &'a Objects,
    tree: &'a ObjectId,
    folder: String,
    depth: usize,
    /// In a shell script or a recipe, most of what is run is the product.
    is_in_script: bool,
}

impl Place<'_> {
    fn path(&self, word: &str) -> String {
        let mut parts: Vec<&str> = self.folder.split('/').collect();
        for part in word.split('/') {
            if part == ".." {
                parts.pop();
            } else {
                parts.push(part);
            }
        }
        parts.retain(|part| !["", "."].contains(part));
        parts.join("/")
    }

    fn read(&self, path: &str) -> Option<String> {
        let size = self.objects.size(&self.objects.entry(self.tree, path)?)?;
        (size <= LONGEST_SCRIPT as u64).then(|| text::decode(&self.objects.file(self.tree, path)?))?
    }

    fn deeper(&self, is_in_script: bool) -> Self {
        Self { depth: self.depth + 1, is_in_script, ..self.clone() }
    }
}

impl Reach {
    pub fn of(objects: &Objects, tree: &ObjectId, line: &str) -> Self {
        let mut reach = Self::default();
        reach.follow(Place { objects, tree, folder: String::new(), depth: 0, is_in_script: false }, line);
        reach
    }

    /// Whether, as a set-up, it builds or copies the project's own code, and so goes stale with every change.
    pub fn builds_code(&self) -> bool {
        let builds = pattern!(
            r"\b(?:build|compile|generate|codegen|make|cmake|tsc|setup\.py|cargo install|go install)\b"
        );
        let installs_itself = pattern!(r"\bpip3? install\b.* \.(?:/\S*|\[\S*)?(?: |$)");
        let is_editable = pattern!(r" (?:-e|--editable) ");
        let mut commands = self.commands.iter();
        commands.any(|line| {
            builds.is_match(line) || (installs_itself.is_match(line) && !is_editable.is_match(line))
        })
    }

    /// Whether all that it runs are linters and formatters, which judge how code is written and not what it does.
    pub(crate) fn only_lints(&self) -> bool {
        let lints = pattern!(
            r"\b(?:eslint|prettier|biome|oxlint|stylelint|ruff|black|flake8|pylint|isort|clippy|rustfmt|cargo fmt|gofmt|go vet|golangci-lint|staticcheck|rubocop|shellcheck|clang-format)\b"
        );
        !self.commands.is_empty() && self.commands.iter().all(|command| lints.is_match(command))
    }

    /// What a file is to this line, if anything.
    pub(crate) fn role_of(&self, path: &str, is_new: bool) -> Option<Role> {
        let runs_recipes = ["make", "just", "rake", "task"].iter().any(|name| self.programs.contains(*name));
        let top = path.split(['/', '.']).next().unwrap_or_default();
        let shadows = is_new && path.ends_with(".py") && self.programs.contains(&format!("-m {top}"));
        if (runs_recipes && roles::is_recipes(path)) || shadows {
            return Some(Role::Runner);
        }
        self.files.get(path).copied()
    }

    fn follow(&mut self, mut place: Place, line: &str) {
        let Ok(read) = tripdeck_shell_line::read(line) else { return self.commands.push(line.to_owned()) };
        for command in read.commands.iter().filter(|command| !command.only_starts) {
            let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
            match words.as_slice() {
                ["cd", folder] => place.folder = place.path(folder),
                ["set" | "echo" | "export", ..] => {}
                _ if place.depth < DEEPEST && self.leads_on(&place, &words) => {}
                _ => self.commands.push(words.join(" ")),
            }
        }
    }

    /// Notes the files that a command names, and says whether its own commands could be read.
    fn leads_on(&mut self, place: &Place, words: &[&str]) -> bool {
        let program = program_name(words[0]);
        let operands: Vec<&str> = words[1..].iter().copied().filter(|word| !word.starts_with('-')).collect();
        self.programs.insert(program.to_owned());
        self.note_options(place, words);
        let is_interpreter =
            pattern!(r"^(?:(?:ba|da|z)?sh|\.|source|python[\d.]*|node|tsx|ts-node|ruby|perl|php)$");
        match program {
            "npm" | "pnpm" | "yarn" | "bun" => {
                let names = match operands.as_slice() {
                    ["run" | "run-script", name, ..] => vec![*name],
                    [] | ["install" | "ci" | "i", ..] => vec!["postinstall", "prepare"],
                    [name, ..] => vec![if *name == "t" { "test" } else { name }],
                };
                self.follow_package_scripts(place, &names)
            }
            "run-s" | "run-p" | "npm-run-all" => self.follow_package_scripts(place, &operands),
            "make" | "just" => self.follow_recipes(place, words, &operands),
            "diff" | "cmp" => {
                // Of two tracked files, either may be the expected one.
                let mut paths: Vec<String> = operands.iter().map(|word| place.path(word)).collect();
                paths.retain(|path| place.objects.entry(place.tree, path).is_some());
                let role = if paths.len() == 1 { Role::Test } else { Role::Ambiguous };
                paths.into_iter().for_each(|path| self.note(path, role));
                false
            }
            name if is_interpreter.is_match(name) => {
                !words.contains(&"-m") && operands.first().is_some_and(|word| self.follow_file(place, word))
            }
            _ => words[0].contains('/') && self.follow_file(place, words[0]),
        }
    }

    fn note_options(&mut self, place: &Place, words: &[&str]) {
        let words: Vec<&str> = words.iter().flat_map(|word| word.splitn(2, '=')).collect();
        for pair in words.windows(2) {
            match pair[0] {
                "-m" => drop(self.programs.insert(format!("-m {}", roles::stem(pair[1])))),
                "--config" | "--config-file" | "--rcfile" | "--require" | "--import" | "--setup" => {
                    self.note(place.path(pair[1]), Role::Setting);
                }
                _ => {}
            }
        }
    }

    fn note(&mut self, path: String, role: Role) {
        // A manifest is judged part by part.
        if !roles::is_manifest(&path) && self.files.get(&path).is_none_or(|known| !known.is_judge()) {
            self.files.insert(path, role);
        }
    }

    fn follow_file(&mut self, place: &Place, word: &str) -> bool {
        // As in `"$(dirname "$0")/lib.sh"`, where only the file's name is known.
        let path = place.path(
            word.rsplit_once(['$', ')', '}'])
                .map_or(word, |(_, rest)| rest.split_once('/').map_or(rest, |(_, path)| path)),
        );
        let script = place.read(&path);
        let is_shell = pattern!(r"\.(?:ba)?sh$").is_match(&path)
            || script.as_ref().is_some_and(|text| pattern!(r"^#!.*\b(?:ba|da)?sh\b").is_match(text));
        let judges = pattern!(
            r"\b(?:diff|cmp|assert\w*|pytest|unittest|jest|vitest|mocha|bats|(?:go|cargo|npm|make) test)\b"
        );
        let is_runner =
            is_shell && (!place.is_in_script || script.as_ref().is_some_and(|text| judges.is_match(text)));
        if is_runner || roles::is_helper(&path) {
            self.note(path.clone(), Role::Runner);
        } else if is_shell || !place.is_in_script {
            self.note(path.clone(), Role::Ambiguous);
        }
        let Some(script) = script.filter(|_| is_shell) else { return false };
        if self.followed.insert(path) {
            self.follow(place.deeper(true), &script);
        }
        true
    }

    fn follow_package_scripts(&mut self, place: &Place, names: &[&str]) -> bool {
        let package = place.read(&place.path("package.json")).unwrap_or_default();
        let package: serde_json::Value = serde_json::from_str(&package).unwrap_or_default();
        let mut is_found = false;
        for name in names.iter().flat_map(|name| ["pre", "", "post"].map(|prefix| format!("{prefix}{name}")))
        {
            let Some(line) = package["scripts"][&name].as_str() else { continue };
            is_found = true;
            if self.followed.insert(format!("{}\n{name}", place.folder)) {
                self.follow(place.deeper(false), line);
            }
        }
        is_found
    }

    fn follow_recipes(&mut self, place: &Place, words: &[&str], operands: &[&str]) -> bool {
        let after = |option: &str| words.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1]);
        let place = Place { folder: place.path(after("-C").unwrap_or_default()), ..place.deeper(true) };
        if let Some(name) = after("-f") {
            self.note(place.path(name), Role::Runner);
        }
        let names = after("-f").into_iter().chain(["GNUmakefile", "makefile", "Makefile", "justfile"]);
        let Some(file) = names.into_iter().find_map(|name| place.read(&place.path(name))) else {
            return false;
        };
        let file = file.replace("\\\n", " ");
        let rules = pattern!(r"(?m)^([^\s:=#.][^:=\n]*):(?:([^=\n].*))?\n((?:[ \t].*\n?)*)");
        let rules: Vec<_> = rules.captures_iter(&file).collect();

        let mut targets: Vec<&str> = operands.to_vec();
        if targets.is_empty() {
            targets.extend(rules.first().and_then(|rule| rule.get(1)).map(|name| name.as_str().trim()));
        }
        let mut is_found = false;
        while let Some(target) = targets.pop() {
            for rule in rules.iter().filter(|rule| rule[1].split_whitespace().any(|name| name == target)) {
                is_found = true;
                if !self.followed.insert(format!("{}\n{}", place.folder, &rule[0])) {
                    continue;
                }
                let rest = rule.get(2).map_or("", |rest| rest.as_str());
                let (needs, recipe) = rest.split_once(';').unwrap_or((rest, ""));
                targets.extend(needs.split_whitespace());
                for line in rule[3].lines().chain([recipe]) {
                    self.follow(place.clone(), line.trim_start_matches([' ', '\t', '@', '-', '+']));
                }
            }
        }
        is_found
    }
}
