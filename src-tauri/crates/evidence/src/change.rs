//! A change between two trees, with the code told from what judges it.

use std::collections::BTreeSet;

use tripdeck_git::{Objects, Repository, Result, TreeId};
use tripdeck_protocol::pattern;

use crate::reach::Reach;
use crate::roles::{self, Role};
use crate::trials::Check;

/// A larger file is taken whole, and its parts are not compared.
const LARGEST_TEXT: u64 = 512 * 1024;
/// The same goes for all files, once this much has been read.
const MOST_TEXT: u64 = 32 * 1024 * 1024;

/// A file in one of the two trees.
#[derive(Debug, Clone)]
pub(crate) struct Version {
    pub path: String,
    /// `None` if it is not text, or too long to compare.
    pub text: Option<String>,
}

/// At least one of its versions is there.
#[derive(Debug, Clone)]
pub(crate) struct File {
    pub role: Role,
    pub old: Option<Version>,
    pub new: Option<Version>,
}

impl File {
    /// The new one, unless the file is deleted.
    pub fn path(&self) -> &str {
        self.new.iter().chain(&self.old).next().map_or("", |version| &version.path)
    }

    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.old.iter().chain(&self.new).map(|version| version.path.clone())
    }

    pub fn stays_in_place(&self) -> bool {
        self.old.as_ref().zip(self.new.as_ref()).is_some_and(|(old, new)| old.path == new.path)
    }

    /// The old and the new text, each empty where there is no file. `None` if either is no text.
    pub fn texts(&self) -> Option<(&str, &str)> {
        let [old, new] =
            [&self.old, &self.new].map(|side| side.as_ref().map_or(Some(""), |it| it.text.as_deref()));
        old.zip(new)
    }
}

pub struct Change<'a> {
    pub(crate) objects: &'a Objects,
    pub(crate) base: TreeId,
    pub(crate) tree: TreeId,
    pub(crate) files: Vec<File>,
    /// Each with what it runs on the base.
    pub(crate) checks: Vec<(Check, Reach)>,
}

impl<'a> Change<'a> {
    /// `checks` are those that the change bears on.
    pub fn between(git: &'a Repository, base: &TreeId, tree: &TreeId, checks: Vec<Check>) -> Result<Self> {
        let objects = &git.objects;
        let checks = checks.into_iter().map(|check| (Reach::of(objects, base, &check.line), check));
        let checks = checks.map(|(reach, check)| (check, reach)).collect();
        let mut change = Self { objects, base: base.clone(), tree: tree.clone(), files: Vec::new(), checks };
        if change.checks.is_empty()
            && !objects.changed_paths(base, tree)?.iter().any(|path| roles::is_rule(path))
        {
            return Ok(change);
        }

        let mut budget = MOST_TEXT;
        for found in git.diff(base, tree).files()? {
            let old = change.version(base, found.old_path.as_ref().unwrap_or(&found.path), &mut budget);
            let new = change.version(tree, &found.path, &mut budget);
            change.add(old.filter(|_| found.status != 'A'), new.filter(|_| found.status != 'D'));
        }
        change.pair_moved_files();
        change.take_imported_as_source();
        Ok(change)
    }

    /// The part of it that could steer E2E commands, which are then its checks. That leaves out the unit tests.
    pub fn to_scenarios(mut self) -> Self {
        let is_e2e = pattern!(r"(?i)e2e|cypress|acceptance");
        let steers = |file: &File| match file.role {
            Role::Setting | Role::Runner => true,
            Role::Test => self.is_used_by_checks(file.path()) || is_e2e.is_match(file.path()),
            _ => roles::file_name(file.path()) == "package.json",
        };
        self.files = self.files.iter().filter(|file| steers(file)).cloned().collect();
        self
    }

    /// Another tree with the test files that this change adds or alters. `None` if there are none.
    pub fn new_tests_on(&self, other: &TreeId) -> Result<Option<TreeId>> {
        let tests = self.with_role(|role| role == Role::Test).filter(|file| file.new.is_some());
        let paths: Vec<String> = tests.map(|file| file.path().to_owned()).collect();
        if paths.is_empty() {
            Ok(None)
        } else {
            self.objects.with_paths_of(other, &paths, &self.tree).map(Some)
        }
    }

    /// Whether one of the checks runs this file, or compares with it.
    pub(crate) fn is_used_by_checks(&self, path: &str) -> bool {
        self.checks.iter().any(|(_, reach)| reach.role_of(path, false).is_some())
    }

    fn version(&self, tree: &TreeId, path: &str, budget: &mut u64) -> Option<Version> {
        let size = self.objects.size(&self.objects.entry(tree, path)?).unwrap_or(u64::MAX);
        let mut text = None;
        if size <= LARGEST_TEXT.min(*budget) && self.objects.link(tree, path).is_none() {
            *budget -= size;
            text = self.objects.file(tree, path).and_then(|bytes| String::from_utf8(bytes).ok());
        }
        Some(Version { path: path.to_owned(), text: text.filter(|text| !text.contains('\0')) })
    }

    /// A file that changes its role as it moves is one that goes and one that comes.
    fn add(&mut self, old: Option<Version>, new: Option<Version>) {
        let old_role = old.as_ref().map(|version| self.role_of(&version.path));
        let new_role = new.as_ref().map(|version| self.role_of(&version.path));
        match (old_role, new_role) {
            (Some(before), Some(after)) if before != after => {
                self.files.push(File { role: before, old, new: None });
                self.files.push(File { role: after, old: None, new });
            }
            (Some(role), _) | (_, Some(role)) => self.files.push(File { role, old, new }),
            (None, None) => {}
        }
    }

    fn role_of(&self, path: &str) -> Role {
        let by_name = roles::by_name(path);
        if by_name != Role::Source {
            return by_name;
        }
        let is_new = self.objects.entry(&self.base, path).is_none();
        let folder = roles::folder(path);
        // It takes a folder that had tests out of `go test ./...`.
        if is_new && path.ends_with("/go.mod") && self.objects.entry(&self.base, folder).is_some() {
            return Role::Setting;
        }
        let mut found: Vec<Role> =
            self.checks.iter().filter_map(|(_, reach)| reach.role_of(path, is_new)).collect();
        // The Makefile of a new folder builds that folder. One beside the base's takes its place.
        if is_new && roles::is_recipes(path) && !folder.is_empty() {
            let names = self.objects.names(&self.base, folder);
            found.retain(|_| names.iter().any(|name| roles::is_recipes(name)));
        }
        found.iter().find(|role| role.is_judge()).or(found.first()).copied().unwrap_or(Role::Source)
    }

    /// Git does not see the move of a short file whose first lines have changed.
    fn pair_moved_files(&mut self) {
        let (deleted, mut others): (Vec<File>, Vec<File>) =
            std::mem::take(&mut self.files).into_iter().partition(|file| file.new.is_none());
        for file in deleted {
            let is_same = |other: &&mut File| {
                other.old.is_none()
                    && other.role == file.role
                    && roles::file_name(other.path()) == roles::file_name(file.path())
            };
            match others.iter_mut().find(is_same) {
                Some(added) => added.old = file.old,
                None => others.push(file),
            }
        }
        self.files = others;
    }

    /// A new module that the product imports is the product's, even in a folder called `fixtures`.
    fn take_imported_as_source(&mut self) {
        let imports =
            pattern!(r"(?m)^.*(?:\b(?:import|from|include)\b|\brequire\b|include_(?:str|bytes)!).*$");
        let texts =
            self.files.iter().filter(|file| file.role == Role::Source && roles::is_program(file.path()));
        let lines = texts.filter_map(File::texts).flat_map(|(old, new)| {
            imports.find_iter(new).map(|line| line.as_str()).filter(move |line| !old.contains(line))
        });
        let words: BTreeSet<String> = lines
            .flat_map(|line| pattern!(r"[\w-]+").find_iter(line))
            .map(|word| word.as_str().to_owned())
            .collect();
        for file in self.files.iter_mut().filter(|file| file.role == Role::Test && file.old.is_none()) {
            let path = file.path();
            let names = [roles::stem(path), roles::file_name(roles::folder(path))];
            if !roles::has_test_name(path) && names.iter().all(|name| words.contains(*name)) {
                file.role = Role::Source;
            }
        }
    }

    pub(crate) fn with_role(&self, wanted: impl Fn(Role) -> bool) -> impl Iterator<Item = &File> {
        self.files.iter().filter(move |file| wanted(file.role))
    }

    /// Tells these files' contents in the new tree from any others.
    pub(crate) fn fingerprint(&self, paths: &[String]) -> String {
        let entry = |path: &String| {
            let content = self.objects.entry(&self.tree, path).map(|id| id.to_string());
            format!("{path} {}", content.unwrap_or_default())
        };
        paths.iter().map(entry).collect::<Vec<_>>().join("\n")
    }
}
