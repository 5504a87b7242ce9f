//! Follows the lines that a comment is about from one version of the code to another.

use tripdeck_git::{Hunk, ObjectId, hunks};
use tripdeck_protocol::Comment;

use super::{JOIN, Lane, Run};
use crate::sys::Result;

/// The two ends of a diff. Each has one id for each lane.
pub struct Ends {
    pub from: String,
    pub to: String,
}

/// Where a comment's lines are in some diff.
#[derive(Debug, Clone, PartialEq)]
pub struct Anchor {
    pub path: String,
    /// `None` for a whole file, and where the lines cannot be found.
    pub lines: Option<(u32, u32)>,
    /// Whether they have changed since the comment.
    pub is_changed: bool,
}

impl Ends {
    /// Of the accepted work.
    pub fn of(run: &Run) -> Result<Self> {
        let (mut starts, mut ends) = (Vec::new(), Vec::new());
        for lane in run.lanes() {
            starts.push(lane.diff_base()?.to_string());
            ends.push(lane.tip()?.to_string());
        }
        Ok(Self { from: starts.join(JOIN), to: ends.join(JOIN) })
    }

    pub fn side_of(&self, comment: &Comment) -> &str {
        if comment.deleted { &self.from } else { &self.to }
    }
}

/// One lane's part of an end of a diff.
pub fn id_in(ids: &str, lane_index: usize) -> ObjectId {
    ObjectId::new(ids.split(JOIN).nth(lane_index).unwrap_or_default())
}

/// The text of a comment's lines, when it was made.
pub fn quote(run: &Run, comment: &Comment) -> Option<String> {
    let (index, lane, path) = run.lane_with(&comment.on)?;
    let text = text_of(&lane, &id_in(comment.at.as_ref()?, index), path)?;
    Some(passage(&text, comment.lines?).join("\n")).filter(|quote| !quote.is_empty())
}

pub fn locate(run: &Run, comment: &Comment, ends: &Ends) -> Result<Anchor> {
    let found = find(run, comment, ends)?;
    // Lines that one commit added and a later one deleted are on neither side of the whole diff.
    if comment.deleted && found.is_changed {
        return Ok(Anchor { lines: None, is_changed: false, ..found });
    }
    Ok(found)
}

fn find(run: &Run, comment: &Comment, ends: &Ends) -> Result<Anchor> {
    let unmoved = Anchor { path: comment.on.clone(), lines: comment.lines, is_changed: false };
    let (Some((index, lane, path)), Some(at)) = (run.lane_with(&comment.on), &comment.at) else {
        return Ok(unmoved);
    };
    let objects = &lane.git.objects;
    let (then, now) = (id_in(at, index), id_in(ends.side_of(comment), index));
    let lost = Anchor { lines: None, is_changed: true, ..unmoved.clone() };
    // Git may have pruned a tree that no commit has.
    if !objects.has(&then) || !objects.has(&now) {
        return Ok(lost);
    }
    if objects.entry(&then, path) == objects.entry(&now, path) {
        return Ok(unmoved);
    }
    let Some(new_path) = path_now(&lane, &then, &now, path)? else { return Ok(lost) };
    let (lines, is_changed) =
        match (comment.lines, text_of(&lane, &then, path), text_of(&lane, &now, &new_path)) {
            (Some(lines), Some(old), Some(new)) => follow(lines, &old, &new)?,
            _ => (None, true),
        };
    Ok(Anchor { path: format!("{}{new_path}", lane.prefix()), lines, is_changed })
}

fn path_now(lane: &Lane, then: &ObjectId, now: &ObjectId, path: &str) -> Result<Option<String>> {
    let objects = &lane.git.objects;
    if objects.entry(now, path).is_some() {
        return Ok(Some(path.to_owned()));
    }
    let changes = lane.git.diff(&*objects.tree_of(then)?, &*objects.tree_of(now)?).files()?;
    Ok(changes.into_iter().find(|change| change.old_path.as_deref() == Some(path)).map(|change| change.path))
}

fn text_of(lane: &Lane, tree: &ObjectId, path: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&lane.git.objects.file(tree, path)?).into_owned())
}

fn passage(text: &str, (first, last): (u32, u32)) -> Vec<&str> {
    text.lines().take(last as usize).skip((first as usize).saturating_sub(1)).collect()
}

/// Where some lines of `old` are in `new`, or what has replaced them, and whether they have changed.
fn follow(lines: (u32, u32), old: &str, new: &str) -> Result<(Option<(u32, u32)>, bool)> {
    let wanted = passage(old, lines);
    let all: Vec<&str> = new.lines().collect();
    if wanted.is_empty() || all.is_empty() {
        return Ok((None, true));
    }
    let hunks = hunks(old, new)?;
    let count = all.len() as u32;
    let first = follow_line(lines.0, &hunks).clamp(1, count);
    let moved = (first, follow_line(lines.1, &hunks).clamp(first, count));
    if passage(new, moved) == wanted {
        return Ok((Some(moved), false));
    }
    // To a diff, lines that were moved are deleted in one place and added in another.
    let starts = |text: &str| -> Vec<u32> {
        let all: Vec<&str> = text.lines().collect();
        all.windows(wanted.len())
            .zip(1..)
            .filter(|(some, _)| *some == wanted)
            .map(|(_, start)| start)
            .collect()
    };
    Ok(match (&starts(old)[..], &starts(new)[..]) {
        ([_], &[start]) => (Some((start, start + wanted.len() as u32 - 1)), false),
        _ => (Some(moved), true),
    })
}

fn follow_line(line: u32, hunks: &[Hunk]) -> u32 {
    let Some(hunk) = hunks.iter().rfind(|hunk| hunk.old_start <= line) else { return line };
    let [removed, added] = [&hunk.removed, &hunk.added].map(|text| text.lines().count() as u32);
    let offset = line - hunk.old_start;
    if offset >= removed {
        return (hunk.new_start + added).saturating_add(offset - removed);
    }
    hunk.new_start + offset.min(added.saturating_sub(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn followed(lines: (u32, u32), old: &str, new: &str) -> (Option<(u32, u32)>, bool) {
        let text = |letters: &str| letters.chars().map(|letter| format!("{letter}\n")).collect::<String>();
        follow(lines, &text(old), &text(new)).unwrap()
    }

    #[test]
    fn lines_stay_with_their_text_whatever_changes_around_them() {
        assert_eq!(followed((2, 3), "abcd", "xyabcd"), (Some((4, 5)), false));
        assert_eq!(followed((3, 3), "abcd", "cdxy"), (Some((1, 1)), false));
        assert_eq!(followed((2, 2), "abcd", "axbyd"), (Some((3, 3)), false));
        assert_eq!(followed((1, 2), "abcdefg", "cdefgab"), (Some((6, 7)), false));
    }

    #[test]
    fn lines_that_were_rewritten_or_deleted_keep_their_place_and_count_as_changed() {
        assert_eq!(followed((2, 3), "abcd", "zaxyd"), (Some((3, 4)), true));
        assert_eq!(followed((2, 3), "abcd", "abxcd"), (Some((2, 4)), true));
        assert_eq!(followed((4, 4), "abcd", "abc"), (Some((3, 3)), true));
        assert_eq!(followed((1, 1), "abcd", ""), (None, true));
        assert_eq!(followed((9, 9), "abcd", "abcde"), (None, true));
    }

    #[test]
    fn a_deleted_line_is_not_taken_for_its_twin_elsewhere() {
        assert_eq!(followed((4, 4), "xabxc", "xabc"), (Some((4, 4)), true));
    }
}
