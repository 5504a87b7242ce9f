//! The trees that a change is tried on: each side's code under the other side's judge, and spoiled code.

use std::collections::BTreeSet;

use tripdeck_git::{Result, TreeId};

use crate::change::{Change, File};
use crate::parts::lines::{self, MovedSources};
use crate::parts::{self, manifests, rust};
use crate::renames::Renames;
use crate::roles::{self, Role};

/// No language, and no format with any syntax, can read this.
const SPOILED: &str = ")]} Tripdeck has spoiled this file, to see whether a check notices. \"'<\n";

/// A file, or a part of one, that judges the code and that the change has altered.
pub(crate) struct Altered<'a> {
    pub file: &'a File,
    /// Where the base's version goes, and its text if that is not simply the base's file.
    path: Option<String>,
    pub text: Option<String>,
    /// Whether it is a test, and not a script or a setting.
    pub is_test: bool,
}

/// Files that are spoiled together, each with its path on the base if it has one.
type Group = Vec<(String, Option<String>)>;

pub(crate) struct Variations<'a> {
    change: &'a Change<'a>,
    pub renames: Renames,
    /// Without those whose only news is a rename.
    pub altered: Vec<Altered<'a>>,
}

impl<'a> Variations<'a> {
    pub fn of(change: &'a Change<'a>) -> Result<Self> {
        let mut variations = Self { change, renames: Renames::of(&change.files)?, altered: Vec::new() };
        let moved = change.with_role(Role::is_product).filter(|file| !file.stays_in_place());
        let moved =
            MovedSources(moved.flat_map(File::paths).map(|path| roles::stem(&path).to_owned()).collect());
        let have_moved = variations.have_unit_tests_only_moved();
        for file in &change.files {
            let altered = match file.role {
                Role::Rule => None,
                Role::Source | Role::Ambiguous => variations.parts_of(file, &moved, have_moved)?,
                Role::Test | Role::Setting | Role::Runner => Some(variations.whole(file, &moved)?),
            };
            let is_same = |altered: &Altered| {
                let new = file.new.as_ref().filter(|new| Some(&new.path) == altered.path.as_ref());
                altered.text.is_some() && new.is_some_and(|new| new.text == altered.text)
            };
            variations.altered.extend(altered.filter(|altered| !is_same(altered)));
        }
        Ok(variations)
    }

    fn whole(&self, file: &'a File, moved: &MovedSources) -> Result<Altered<'a>> {
        let is_test = file.role == Role::Test;
        let Some(old) = &file.old else { return Ok(Altered { file, path: None, text: None, is_test }) };
        let follows_code = self.renames.follows_code(&old.path, file.path());
        let text = match file.texts() {
            Some((old, new)) if file.role == Role::Runner || file.path().ends_with(".sh") => {
                Some(self.renames.carry(&moved.put_back(old, new)?, new)?)
            }
            Some((old, new)) if roles::is_program(file.path()) => Some(self.renames.carry(old, new)?),
            texts => texts.map(|(old, _)| old.to_owned()),
        };
        let path = if follows_code && text.is_some() { file.path() } else { &old.path };
        // With the same text, only its mode has changed.
        let is_mode = path == old.path && file.texts().is_some_and(|(old, new)| old == new);
        Ok(Altered { file, path: Some(path.to_owned()), text: text.filter(|_| !is_mode), is_test })
    }

    fn parts_of(
        &self,
        file: &'a File,
        moved: &MovedSources,
        have_moved: bool,
    ) -> Result<Option<Altered<'a>>> {
        let path = file.path();
        let Some((old, new)) = file.texts().filter(|_| file.new.is_some()) else { return Ok(None) };
        let (text, is_test) = if let Some(words) = roles::steering_words(path).filter(|_| !old.is_empty()) {
            (Some(lines::put_back_steering(old, new, words, moved)?), false)
        } else if path.ends_with(".rs") && !have_moved {
            (Some(self.renames.carry(&rust::with_tests_of(new, old, &[]), new)?), true)
        } else if roles::is_program(path) && !path.ends_with(".rs") {
            (Some(self.renames.carry(&parts::with_tests_of(path, new, old), new)?), true)
        } else {
            (manifests::put_back(path, old, new, moved), false)
        };
        Ok(text.map(|text| Altered { file, path: Some(path.to_owned()), text: Some(text), is_test }))
    }

    /// Whether Rust code has moved to other files and has taken its tests along, each one unchanged.
    fn have_unit_tests_only_moved(&self) -> bool {
        let [old, new] = self.unit_tests();
        self.renames.has_moves && old.is_subset(&new)
    }

    fn unit_tests(&self) -> [BTreeSet<String>; 2] {
        let texts = || self.rust_sources().filter_map(File::texts);
        [
            texts().flat_map(|(old, _)| rust::test_items(&self.renames.apply(old))).collect(),
            texts().flat_map(|(_, new)| rust::test_items(&self.renames.apply(new))).collect(),
        ]
    }

    fn rust_sources(&self) -> impl Iterator<Item = &File> {
        self.change.with_role(Role::is_product).filter(|file| file.path().ends_with(".rs"))
    }

    /// The new code under the base's judge.
    pub fn bases_judge(&self) -> Result<TreeId> {
        let Change { objects, base, tree, .. } = self.change;
        let whole = self.altered.iter().filter(|altered| altered.file.role.is_judge());
        let mut paths: Vec<String> = Vec::new();
        for altered in whole {
            let has_followed_code = altered.path.is_some() && altered.path != altered.file.paths().next();
            paths.extend(altered.file.paths().filter(|_| !has_followed_code));
        }
        let texts =
            self.altered.iter().filter_map(|altered| altered.path.as_deref().zip(altered.text.as_deref()));
        objects.with_texts(&*objects.with_paths_of(tree, &paths, base)?, texts)
    }

    /// The same, with the base's version of all that may be either the judge or the product.
    pub fn widest_judge(&self) -> Result<TreeId> {
        let paths: Vec<String> =
            self.change.with_role(|role| role == Role::Ambiguous).flat_map(File::paths).collect();
        self.change.objects.with_paths_of(&*self.bases_judge()?, &paths, &self.change.base)
    }

    /// The base's code under the new tests, and the tree whose dependencies it needs. `None` if no test is new.
    pub fn new_tests(&self) -> Result<Option<(TreeId, &'a TreeId)>> {
        let Change { objects, base, tree, .. } = self.change;
        let [old_units, new_units] = self.unit_tests();
        let texts = self.new_inline_tests(!new_units.is_subset(&old_units));
        let has_new = |altered: &Altered| altered.file.role == Role::Test && altered.file.new.is_some();
        if texts.is_empty() && !self.altered.iter().any(has_new) {
            return Ok(None);
        }

        // New tests may need new packages. But if those are the whole change, they are what is being tested.
        let is_code = |file: &File| !roles::is_manifest(file.path()) && !roles::is_prose(file.path());
        let takes_manifests = self.change.with_role(Role::is_product).any(is_code);
        let is_taken =
            |file: &&File| file.role.is_judge() || (takes_manifests && roles::is_manifest(file.path()));
        let paths: Vec<String> = self.change.files.iter().filter(is_taken).flat_map(File::paths).collect();
        let taken = objects.with_paths_of(base, &paths, tree)?;
        let mixed =
            objects.with_texts(&taken, texts.iter().map(|(path, text)| (path.as_str(), text.as_str())))?;
        Ok(Some((mixed, if takes_manifests { tree } else { base })))
    }

    /// The base's source files with the new tests in them, and new ones with nothing but their tests.
    fn new_inline_tests(&self, has_new_units: bool) -> Vec<(String, String)> {
        let has_tests = |file: &&File| {
            file.old.is_none() && file.texts().is_some_and(|(_, new)| !rust::test_items(new).is_empty())
        };
        let module = |file: &'_ File| match roles::stem(file.path()) {
            "mod" => roles::file_name(roles::folder(file.path())).to_owned(),
            stem => stem.to_owned(),
        };
        let modules: Vec<String> = self.rust_sources().filter(has_tests).map(module).collect();
        let modules: Vec<&str> = modules.iter().map(String::as_str).collect();

        let mut texts = Vec::new();
        for file in self.change.with_role(Role::is_product).filter(|file| file.new.is_some()) {
            let Some((old, new)) = file.texts() else { continue };
            let text = if file.path().ends_with(".rs") {
                rust::with_tests_of(old, new, &modules)
            } else if roles::is_program(file.path()) {
                parts::with_tests_of(file.path(), old, new)
            } else {
                continue;
            };
            let only_renames = self.renames.has_moves || self.renames.apply(&text) == self.renames.apply(old);
            if text != old && (has_new_units || !only_renames) {
                texts.extend(file.paths().next().map(|path| (path, text)));
            }
        }
        texts
    }

    /// A later group is for when no check sees the earlier ones. It stays apart since a check fails on
    /// its own spoiled script or manifest whatever else it reads.
    pub fn groups_to_spoil(&self) -> Result<Vec<Group>> {
        let Change { objects, base, tree, .. } = self.change;
        let group = |wanted: &dyn Fn(&File) -> bool| -> Group {
            let files = self.change.files.iter().filter(|file| file.new.is_some() && wanted(file));
            let files = files.filter(|file| !objects.is_submodule(tree, file.path()));
            files
                .map(|file| (file.path().to_owned(), file.old.as_ref().map(|old| old.path.clone())))
                .collect()
        };
        let is_source = |file: &File| file.role == Role::Source && !roles::is_manifest(file.path());
        let has_code = self.change.files.iter().any(|file| is_source(file) && !roles::is_prose(file.path()));
        let mut groups = Vec::new();
        if !has_code && self.steers() {
            let mut tests = objects.files(tree, |_| true)?;
            tests.retain(|(path, _)| {
                roles::by_name(path) == Role::Test && !self.change.is_used_by_checks(path)
            });
            groups.push(
                tests
                    .into_iter()
                    .map(|(path, _)| (path.clone(), objects.entry(base, &path).map(|_| path)))
                    .collect(),
            );
        }
        // A new file that is seen would hide an old one that no longer is.
        groups.push(group(&|file| is_source(file) && file.old.is_some()));
        groups.push(group(&|file| is_source(file) && file.old.is_none()));
        groups.push(group(&|file| file.role == Role::Ambiguous));
        if !has_code {
            groups.push(group(&|file| file.role.is_judge() || roles::is_manifest(file.path())));
        }
        groups.retain(|group| !group.is_empty());
        Ok(groups)
    }

    /// Whether the change alters how the checks run, and not only which tests they find.
    pub fn steers(&self) -> bool {
        self.altered
            .iter()
            .any(|altered| !altered.is_test || self.change.is_used_by_checks(altered.file.path()))
    }

    pub fn spoiled(&self, tree: &TreeId, paths: &[String]) -> Result<TreeId> {
        self.change.objects.with_texts(tree, paths.iter().map(|path| (path.as_str(), SPOILED)))
    }
}
