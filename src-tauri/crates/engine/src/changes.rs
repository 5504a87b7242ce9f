//! A run's code diff, and how much of it the person has seen.

use tripdeck_git::FileChange;

use crate::run::Run;
use crate::store::{Rulings, Seen};
use crate::{ChangedFile, Changes, Code, FileDiff, FileQuery, FileStatus, Problem, Repository, Result};

/// Joins the ids of a ticket's lanes into the one that front ends pass back.
const JOIN: &str = ",";

/// A larger diff or file is not sent to a front end.
const LARGEST_TEXT: usize = 1024 * 1024;

impl Repository {
    pub fn changes(&self, name: &str, since_look: bool) -> Result<Changes> {
        let run = self.own(name)?;
        let (seen, rulings): (Seen, Rulings) = (run.store.get_or_default()?, run.store.get_or_default()?);
        let mut looks = seen.commit.iter().flat_map(|ids| ids.split(JOIN));
        let (mut changes, mut ends) = (
            Changes {
                from: String::new(),
                to: String::new(),
                held: false,
                changed_since_look: false,
                files: Vec::new(),
            },
            Vec::new(),
        );
        for lane in run.lanes() {
            let objects = lane.git.objects()?;
            let exists = |id: &&str| objects.tree_of(id).is_ok();
            let held = rulings.held.get(lane.repo()).map(String::as_str).filter(exists);
            let to = held.map_or_else(|| lane.tip(&objects), |tree| Ok(tree.to_owned()))?;
            let (code, looked) = (lane.code_tree(&objects, &to)?, looks.next().filter(exists));
            changes.held |= held.is_some();
            changes.changed_since_look |=
                looked.is_some_and(|id| lane.code_tree(&objects, id).ok().as_ref() != Some(&code));
            let from = looked
                .filter(|_| since_look)
                .map_or_else(|| lane.diff_base(&objects), |id| Ok(id.to_owned()))?;
            let found = lane.git.file_changes(&lane.code_tree(&objects, &from)?, &code)?;
            changes.files.extend(found.into_iter().map(|change| changed_file(change, &lane.prefix(), &seen)));
            ends.push((from, to));
        }
        changes.files.sort_by(|a, b| a.path.cmp(&b.path));
        let (from, to): (Vec<_>, Vec<_>) = ends.into_iter().unzip();
        Ok(Changes { from: from.join(JOIN), to: to.join(JOIN), ..changes })
    }

    /// The whole of it as one unified diff.
    pub fn diff(&self, name: &str) -> Result<String> {
        self.own(name)?.diff()
    }

    pub fn file_diff(&self, name: &str, query: &FileQuery) -> Result<FileDiff> {
        let (index, run, path) = self.own(name)?.lane_with(&query.path)?;
        let objects = run.git.objects()?;
        // Only ids reach git from here, since a tree is looked up by nothing else.
        let tree = |ids: &str| objects.tree_of(ids.split(JOIN).nth(index).unwrap_or_default());
        let (from, to) = (tree(&query.from)?, tree(&query.to)?);
        let old_path =
            query.old_path.as_ref().and_then(|old| old.strip_prefix(&run.prefix())).unwrap_or(path);
        let text = |tree: &str, path: &str| {
            let bytes = objects
                .file(tree, path)
                .filter(|bytes| bytes.len() <= LARGEST_TEXT && !bytes.contains(&0))?;
            Some(String::from_utf8_lossy(&bytes).into_owned())
        };
        Ok(FileDiff {
            patch: Some(run.git.file_diff(&from, &to, &[old_path, path])?)
                .filter(|patch| patch.len() <= LARGEST_TEXT),
            old_text: text(&from, old_path),
            new_text: text(&to, path),
        })
    }

    /// Remembers the commit up to which the person has looked at the code.
    pub fn mark_looked(&self, name: &str, commit: &str) -> Result<()> {
        let run = self.own(name)?;
        for (lane, id) in run.lanes().iter().zip(commit.split(JOIN)) {
            lane.git.objects()?.tree_of(id)?;
        }
        run.update_seen(|seen| seen.commit = Some(commit.to_owned()))
    }

    /// A file stays seen for as long as it has this content.
    pub fn mark_seen(&self, name: &str, path: &str, content: &str, is_seen: bool) -> Result<()> {
        self.own(name)?.update_seen(|seen| {
            seen.files.remove(path);
            seen.files.extend(is_seen.then(|| (path.to_owned(), content.to_owned())));
        })
    }
}

impl Run {
    fn update_seen(&self, update: impl FnOnce(&mut Seen)) -> Result<()> {
        // A quick reader marks the next file before the last mark is stored.
        static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        let mut seen = self.store.get::<Seen>()?.unwrap_or_default();
        update(&mut seen);
        self.store.put(&seen)
    }

    pub(crate) fn diff(&self) -> Result<String> {
        let lanes = self.lanes();
        let diffs = lanes
            .iter()
            .zip(self.spans()?)
            .map(|(lane, (_, span))| span.git.diff(&span.from, &span.to, &lane.prefix()));
        Ok(diffs
            .filter(|diff| !diff.as_ref().is_ok_and(String::is_empty))
            .collect::<tripdeck_git::Result<Vec<_>>>()?
            .join("\n"))
    }

    fn no_such_file(&self, path: &str) -> Problem {
        let start = if self.prefix().is_empty() {
            "from the repository's root"
        } else {
            "that begins with its repository's name"
        };
        Problem::new(Code::NotFound, format!("`{}` has no file or artifact `{path}`.", self.record.name))
            .hint(format!("Give a path {start}, or a name such as design-v1."))
    }

    /// The lane that a listed path is in, with its place among the lanes, and the path within it.
    fn lane_with<'a>(&self, path: &'a str) -> Result<(usize, Self, &'a str)> {
        let within =
            |(index, lane): (usize, Self)| path.strip_prefix(&lane.prefix()).map(|rest| (index, lane, rest));
        self.lanes().into_iter().enumerate().find_map(within).ok_or_else(|| self.no_such_file(path))
    }

    /// A comment on a misspelt path would cost a turn of guessing.
    pub(crate) fn check_file(&self, listed: &str) -> Result<()> {
        let (_, lane, path) = self.lane_with(listed)?;
        let (objects, rulings) = (lane.git.objects()?, self.store.get_or_default::<Rulings>()?);
        let start = lane.fork(&objects)?.start;
        let history = objects.history(&lane.tip(&objects)?, &start)?;
        let mut commits =
            history.iter().map(|commit| &commit.id).chain([&start]).chain(rulings.held.get(lane.repo()));
        if commits.any(|commit| objects.entry(commit, path).is_some()) {
            Ok(())
        } else {
            Err(self.no_such_file(listed))
        }
    }
}

fn changed_file(change: FileChange, prefix: &str, seen: &Seen) -> ChangedFile {
    let path = format!("{prefix}{}", change.path);
    ChangedFile {
        status: match change.status {
            'A' => FileStatus::Added,
            'D' => FileStatus::Deleted,
            'R' => FileStatus::Renamed,
            _ => FileStatus::Modified,
        },
        additions: change.lines.map_or(0, |(added, _)| added),
        deletions: change.lines.map_or(0, |(_, deleted)| deleted),
        binary: change.lines.is_none(),
        seen: seen.files.get(&path) == Some(&change.content),
        path,
        old_path: change.old_path.map(|old| format!("{prefix}{old}")),
        content: change.content,
    }
}
