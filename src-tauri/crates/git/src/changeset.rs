//! The change from one tree to another, apart from the history that it was made in.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};

use crate::{CommitId, Error, ObjectId, Repository, Result, TreeId, hunks};

/// What merging two commits would give, found without touching a checkout.
pub struct Trial {
    /// With conflict markers in the files that conflict.
    pub tree: TreeId,
    pub conflicts: Vec<String>,
}

pub fn try_merge(git: &Repository, ours: &CommitId, theirs: &CommitId) -> Result<Trial> {
    let options = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"];
    let mut fields =
        git.git().tolerating(1).list([&options[..], &[ours.as_str(), theirs.as_str()]].concat())?;
    if fields.is_empty() {
        let output = "the commits cannot be merged".to_owned();
        return Err(Error::Failed { command: "merge-tree".to_owned(), output, code: 1 });
    }
    Ok(Trial { tree: TreeId::new(fields.remove(0)), conflicts: fields })
}

#[derive(Clone)]
pub struct Changeset<'a> {
    git: &'a Repository,
    pub from: TreeId,
    pub to: TreeId,
    /// In order.
    pub paths: Vec<String>,
}

impl<'a> Changeset<'a> {
    pub fn new(git: &'a Repository, from: &TreeId, to: &TreeId) -> Result<Self> {
        Ok(Self { git, paths: git.objects.changed_paths(from, to)?, from: from.clone(), to: to.clone() })
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn reversed(&self) -> Self {
        Self { from: self.to.clone(), to: self.from.clone(), ..self.clone() }
    }

    /// The part of it that is about some paths, which are in order.
    pub fn within(&self, paths: &[String]) -> Self {
        let mut part = self.clone();
        part.paths.retain(|path| paths.binary_search(path).is_ok());
        part
    }

    /// Whether it deletes one of these files and adds another file.
    pub fn may_move_one_of(&self, paths: &[String]) -> bool {
        let lacks = |tree: &TreeId, path: &String| self.git.objects.entry(tree, path).is_none();
        paths.iter().any(|path| lacks(&self.to, path))
            && self.paths.iter().any(|path| lacks(&self.from, path) && !paths.contains(path))
    }

    /// Makes this change, and nothing else, to another tree.
    pub fn apply_to(&self, tree: &TreeId) -> Result<Trial> {
        let clean = |tree: &TreeId| Ok(Trial { tree: tree.clone(), conflicts: Vec::new() });
        if *tree == self.from {
            return clean(&self.to);
        }
        if *tree == self.to || self.is_empty() {
            return clean(tree);
        }
        // Git before 2.40 cannot be told a merge's base, so it is given commits that have no other.
        let base = self.git.objects.stand_in(&self.from, &[])?;
        let ours = self.git.objects.stand_in(tree, &[&base])?;
        let theirs = self.git.objects.stand_in(&self.to, &[&base])?;
        try_merge(self.git, &ours, &theirs)
    }

    /// Whether every file that it changes is in `tree` as it leaves it.
    pub fn is_whole_in(&self, tree: &ObjectId) -> Result<bool> {
        let other = self.git.objects.changed_paths(&self.to, tree)?;
        Ok(!other.iter().any(|path| self.paths.binary_search(path).is_ok()))
    }

    /// Whether `tree` has changed any of the same files, or has a file where this has a folder, or the reverse.
    pub fn overlaps(&self, tree: &ObjectId) -> Result<bool> {
        Ok(self.shares_paths_with(&self.git.objects.changed_paths(&self.from, tree)?))
    }

    /// The same for some paths, which are in order.
    pub fn shares_paths_with(&self, other: &[String]) -> bool {
        let has_path_or_parent = |paths: &[String], path: &String| {
            let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
            ends.into_iter().any(|end| paths.binary_search_by(|it| it.as_str().cmp(&path[..end])).is_ok())
        };
        other.iter().any(|path| has_path_or_parent(&self.paths, path))
            || self.paths.iter().any(|path| has_path_or_parent(other, path))
    }

    /// Whether both replace the same lines by the same lines in the same files, whatever surrounds those.
    pub fn is_same_as(&self, other: &Self) -> Result<bool> {
        if self.paths != other.paths {
            return Ok(false);
        }
        for path in &self.paths {
            if self.versions(path) == other.versions(path) {
                continue;
            }
            let replacements = self.replacements(path)?;
            if replacements.is_empty() || replacements != other.replacements(path)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether it makes each replacement that `other` makes, alone or as a part of a larger one.
    pub fn includes(&self, other: &Self) -> Result<bool> {
        let has_lines = |all: &str, part: &str| format!("\n{all}").contains(&format!("\n{part}"));
        for path in &other.paths {
            if self.versions(path) == other.versions(path) {
                continue;
            }
            let (ours, theirs) = (self.replacements(path)?, other.replacements(path)?);
            let is_made = |(removed, added): &(String, String)| {
                ours.iter().any(|it| has_lines(&it.0, removed) && has_lines(&it.1, added))
            };
            if theirs.is_empty() || !theirs.iter().all(is_made) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The ids of a file's content before and after.
    fn versions(&self, path: &str) -> [Option<ObjectId>; 2] {
        [&self.from, &self.to].map(|tree| self.git.objects.entry(tree, path))
    }

    fn replacements(&self, path: &str) -> Result<Vec<(String, String)>> {
        let [old, new] =
            [&self.from, &self.to].map(|tree| self.git.objects.file(tree, path).unwrap_or_default());
        let found = hunks(&String::from_utf8_lossy(&old), &String::from_utf8_lossy(&new))?;
        Ok(found.into_iter().map(|hunk| (hunk.removed, hunk.added)).collect())
    }

    /// Whether `other` adds and removes no line that this does not. Its files may have other names.
    pub fn covers(&self, other: &Self) -> bool {
        let hasher = RandomState::new();
        // For each line, how many more of it each of the two leaves.
        let mut gains = HashMap::<u64, [i64; 2]>::new();
        for path in self.paths.iter().chain(&other.paths).collect::<BTreeSet<_>>() {
            if self.versions(path) == other.versions(path) {
                continue;
            }
            for (side, change) in [self, other].into_iter().enumerate() {
                for (tree, step) in [(&change.from, -1), (&change.to, 1)] {
                    let bytes = self.git.objects.file(tree, path).unwrap_or_default();
                    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
                        gains.entry(hasher.hash_one(line.trim_ascii_end())).or_default()[side] += step;
                    }
                }
            }
        }
        gains.values().all(|[ours, theirs]| (0.min(*ours)..=0.max(*ours)).contains(theirs))
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    const EDIT: &str = "sed -i s/^2$/two/ list";

    #[test]
    fn a_change_brings_nothing_of_the_tree_that_it_was_made_on() {
        let shop = Shop::new("seq 20 > list");
        let with_secret = shop.tree("HEAD", "echo key > secret");
        let change = Changeset::new(&shop.git, &with_secret, &shop.tree(with_secret.as_str(), EDIT)).unwrap();
        let target = shop.tree("HEAD", "sed -i s/^19$/nineteen/ list; git mv list moved");

        let trial = change.apply_to(&target).unwrap();

        assert_eq!(trial.tree, shop.tree(target.as_str(), "sed -i s/^2$/two/ moved"));
        assert!(change.covers(&Changeset::new(&shop.git, &target, &trial.tree).unwrap()));
        let more = shop.tree(trial.tree.as_str(), "echo key > secret");
        assert!(!change.covers(&Changeset::new(&shop.git, &target, &more).unwrap()));
        let less = shop.tree(trial.tree.as_str(), "sed -i /^9$/d moved");
        assert!(!change.covers(&Changeset::new(&shop.git, &target, &less).unwrap()));
    }

    #[test]
    fn the_same_change_is_known_in_other_surroundings_and_from_its_revert() {
        let shop = Shop::new("seq 20 > list");
        let change_on =
            |tree: &TreeId| Changeset::new(&shop.git, tree, &shop.tree(tree.as_str(), EDIT)).unwrap();
        let change = change_on(&shop.tree("HEAD", "true"));
        let elsewhere = change_on(&shop.tree("HEAD", "sed -i 's/^1$/0\\n1/' list"));
        assert!(change.is_same_as(&elsewhere).unwrap());
        assert!(!change.is_same_as(&elsewhere.reversed()).unwrap());
    }

    #[test]
    fn a_larger_change_includes_one_whose_every_replacement_it_makes() {
        let shop = Shop::new("seq 20 > list");
        let start = shop.tree("HEAD", "true");
        let change = |script: &str| Changeset::new(&shop.git, &start, &shop.tree("HEAD", script)).unwrap();
        for (larger, smaller, includes) in [
            ("sed -i 's/^2$/two/; s/^3$/three/; /^9$/d' list", EDIT, true),
            ("sed -i 's/^2$/twenty-two/' list", EDIT, false),
            ("sed -i 's/^9$/two/' list", EDIT, false),
            ("sed -i /^9$/d list", "sed -i '1d; 4a1' list", false),
            (EDIT, "sed -i s/^2$/two/ list; touch empty", false),
        ] {
            assert_eq!(change(larger).includes(&change(smaller)).unwrap(), includes, "{larger}");
        }
    }

    #[test]
    fn a_file_in_the_place_of_a_folder_overlaps() {
        let shop = Shop::new("seq 20 > list");
        let start = shop.tree("HEAD", "true");
        let change = Changeset::new(&shop.git, &start, &shop.tree("HEAD", "mkdir a; echo 1 > a/b")).unwrap();
        for (script, overlaps) in
            [("echo 1 > a", true), ("mkdir -p a/b; echo 1 > a/b/c", true), ("mkdir a; echo 1 > a/bc", false)]
        {
            assert_eq!(change.overlaps(&shop.tree("HEAD", script)).unwrap(), overlaps, "{script}");
        }
    }
}
