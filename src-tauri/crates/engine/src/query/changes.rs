//! A run's code diff, and how much of it the user has seen.

use std::io::{Read, Seek};
use tripdeck_protocol::Comment;
use tripdeck_protocol::text::counted;

use tripdeck_git::{FileChange, ObjectId, TreeId};

use crate::plugins::Span;
use crate::run::anchor::id_in;
use crate::run::records::{Decisions, Seen};
use crate::run::{JOIN, Lane, Run, history, uncommitted};
use crate::sys::{Code, Problem, Result};
use crate::wire::{ChangeScope, ChangedFile, Changes, Convert, FileDiff, FileQuery, FileStatus, TurnCommit};

/// A larger diff or file is not sent to a front end.
const LARGEST_TEXT: usize = 1024 * 1024;

pub fn list(run: &Run, scope: &ChangeScope) -> Result<Changes> {
    let seen: Seen = run.store.get_or_default()?;
    let decisions: Decisions = run.store.get_or_default()?;
    let mut looks = seen.commit.iter().flat_map(|ids| ids.split(JOIN)).map(ObjectId::new);
    let mut changes = Changes {
        from: String::new(),
        to: String::new(),
        held: false,
        changed_since_look: false,
        files: Vec::new(),
    };
    if let ChangeScope::Commit { commit } = scope
        && steps(run)?.iter().all(|step| step.commit != *commit)
    {
        let cause = format!("`{}` has no commit {commit:.10} that changes its code.", run.name());
        return Err(Problem::new(Code::NotFound, cause).hint("Choose another commit."));
    }
    let mut starts = Vec::new();
    let mut ends = Vec::new();
    for lane in run.lanes() {
        let objects = &lane.git.objects;
        let held = decisions.held.get(&lane.id).filter(|tree| objects.has(tree));
        let accepted: ObjectId = match held {
            Some(tree) => tree.clone().into(),
            None => lane.tip()?.into(),
        };
        let code = lane.code_tree(&accepted)?;
        let looked = looks.next().filter(|id| objects.has(id));
        changes.held |= held.is_some() && matches!(scope, ChangeScope::All | ChangeScope::SinceLook);
        changes.changed_since_look |=
            looked.as_ref().is_some_and(|id| lane.code_tree(id).ok().as_ref() != Some(&code));

        let (from, to) = match (scope, looked) {
            (ChangeScope::SinceLook, Some(looked)) => (looked, accepted),
            (ChangeScope::Commit { commit }, _) => {
                ends_of_step(&lane, commit)?.unwrap_or((accepted.clone(), accepted))
            }
            (ChangeScope::Entry { turn }, _) => {
                let (start, commit) = lane.entry(turn)?;
                (start.into(), commit.into())
            }
            // In the user's own checkout, what is uncommitted may be theirs.
            (ChangeScope::Live, _) if lane.has_worktree() && !lane.is_in_place() => {
                (lane.diff_base()?.into(), uncommitted::present_tree(&lane)?.into())
            }
            _ => (lane.diff_base()?.into(), accepted),
        };
        let found = lane.git.diff(&*lane.code_tree(&from)?, &*lane.code_tree(&to)?).files()?;
        changes.files.extend(found.into_iter().map(|change| changed_file(change, &lane.prefix(), &seen)));
        starts.push(from.to_string());
        ends.push(to.to_string());
    }
    changes.files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Changes { from: starts.join(JOIN), to: ends.join(JOIN), ..changes })
}

/// `None` if the step is another lane's.
fn ends_of_step(lane: &Lane, commit: &str) -> Result<Option<(ObjectId, ObjectId)>> {
    let steps = history::code_steps(lane)?;
    let pair = steps.windows(2).find(|pair| pair[1].commit.as_str() == commit);
    Ok(pair.map(|pair| (pair[0].commit.clone().into(), pair[1].commit.clone().into())))
}

pub(super) fn changed_file(change: FileChange, prefix: &str, seen: &Seen) -> ChangedFile {
    let path = format!("{prefix}{}", change.path);
    let content = change.content.to_string();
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
        seen: seen.files.get(&path) == Some(&content),
        old_path: change.old_path.map(|old| format!("{prefix}{old}")),
        path,
        content,
    }
}

pub fn diff(run: &Run, with_held: bool) -> Result<String> {
    let folder = std::env::temp_dir();
    let mut file = tempfile::tempfile().map_err(Problem::writing(&folder))?;
    let held = if with_held { run.store.get_or_default::<Decisions>()?.held } else { Default::default() };
    for lane in run.lanes() {
        let Span { git, from, to } = match held.get(&lane.id).filter(|tree| lane.git.objects.has(tree)) {
            Some(tree) => Span::to(&lane, tree)?,
            None => Span::of(&lane)?,
        };
        git.diff(&from, &to).write_text(&file, &lane.prefix())?;
    }
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map_err(Problem::at(&folder))?;
    Ok(String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(&bytes)).into_owned())
}

pub fn file_diff(run: &Run, query: &FileQuery) -> Result<FileDiff> {
    let (index, lane, path) = lane_with(run, &query.path)?;
    let objects = &lane.git.objects;
    // Only ids reach git from here, since a tree is looked up by nothing else.
    let tree = |ids: &str| objects.tree_of(&id_in(ids, index));
    let from = tree(&query.from)?;
    let to = tree(&query.to)?;
    let old_path = query.old_path.as_ref().and_then(|old| old.strip_prefix(&lane.prefix())).unwrap_or(path);
    let text = |tree: &TreeId, path: &str| {
        let bytes =
            objects.file(tree, path).filter(|bytes| bytes.len() <= LARGEST_TEXT && !bytes.contains(&0))?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    let patch = lane.git.diff(&from, &to).of_paths(&[old_path, path])?;
    Ok(FileDiff {
        patch: (patch.len() <= LARGEST_TEXT).then_some(patch),
        old_text: text(&from, old_path),
        new_text: text(&to, path),
    })
}

pub fn steps(run: &Run) -> Result<Vec<TurnCommit>> {
    let mut all = Vec::new();
    for lane in run.lanes() {
        all.extend(history::code_steps(&lane)?);
    }
    Ok(all.convert())
}

/// Fails unless the run's code has ever had this path. A comment on a misspelt one would cost a turn of guessing.
///
/// `at` is the end of the diff that the user saw it in.
pub fn check_file(run: &Run, listed: &str, at: Option<&str>) -> Result<()> {
    let (index, lane, path) = lane_with(run, listed)?;
    let has = |tree: &ObjectId| lane.git.objects.entry(tree, path).is_some();
    let decisions: Decisions = run.store.get_or_default()?;
    let start = lane.fork()?.start;
    let is_known = has(&start)
        || at.is_some_and(|ids| has(&id_in(ids, index)))
        || decisions.held.get(&lane.id).is_some_and(|tree| has(tree))
        || history::commits_since(&lane, &start)?.iter().any(|step| has(&step.commit));
    if is_known { Ok(()) } else { Err(no_such_file(run, listed)) }
}

/// Fails unless the version of the file that a comment names has its lines.
pub fn check_lines(run: &Run, comment: &Comment) -> Result<()> {
    let (Some((first, last)), Some(at)) = (comment.lines, &comment.at) else { return Ok(()) };
    check_file(run, &comment.on, Some(at))?;
    let (index, lane, path) = lane_with(run, &comment.on)?;
    let held = run.store.get_or_default::<Decisions>()?.held.remove(&lane.id);
    let length_in = |tree: &ObjectId| {
        lane.git.objects.file(tree, path).map_or(0, |bytes| String::from_utf8_lossy(&bytes).lines().count())
    };
    let commented = id_in(at, index);
    // Git may have pruned the tree of a live diff.
    if !lane.git.objects.has(&commented) {
        return Ok(());
    }
    let length = length_in(&commented).max(held.map_or(0, |tree| length_in(&tree)));
    if 1 <= first && first <= last && last as usize <= length {
        return Ok(());
    }
    let side = if comment.deleted { "before" } else { "after" };
    let cause = format!(
        "There is no {}: {side} the change, that file has {}.",
        comment.place(),
        counted(length, "line")
    );
    Err(Problem::new(Code::NotFound, cause).hint("Name lines that it has, or the file alone."))
}

fn lane_with<'a>(run: &Run, path: &'a str) -> Result<(usize, Lane, &'a str)> {
    run.lane_with(path).ok_or_else(|| no_such_file(run, path))
}

fn no_such_file(run: &Run, path: &str) -> Problem {
    let start = if run.first_lane().prefix().is_empty() {
        "from the repository's root"
    } else {
        "that begins with its repository's name"
    };
    Problem::new(Code::NotFound, format!("`{}` has no file or artifact `{path}`.", run.name()))
        .hint(format!("Give a path {start}, or a name such as design-v1."))
}
