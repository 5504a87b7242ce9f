//! A comment, with the change that it was made on.

use tripdeck_git::{CommitId, ObjectId};
use tripdeck_protocol::Comment;

use crate::ops::replay;
use crate::plugins::{Probe, Span};
use crate::query::changes;
use crate::repository::{OwnRun, Repository};
use crate::run::Lane;
use crate::run::anchor::{Ends, id_in};
use crate::sys::{Problem, Result};
use crate::wire::Hit;

pub(super) struct Remark {
    /// It names the version of the code that it is on.
    pub comment: Comment,
    /// The one that has the file.
    pub repository: Repository,
    /// Within that repository.
    pub path: String,
    /// The run's change as it was then, whatever has been fixed since.
    pub span: Span,
}

impl Remark {
    pub fn of(run: &OwnRun, comment: &Comment) -> Result<Self> {
        let mut comment = comment.clone();
        if comment.at.is_none() {
            comment.at = Some(Ends::of(run)?.side_of(&comment).to_owned());
        }
        let (index, lane, path) = run.lane_with(&comment.on).ok_or_else(|| not_in_change(run, &comment))?;
        let at = id_in(comment.at.as_deref().unwrap_or_default(), index);
        if !lane.git.objects.has(&at) {
            return Err(Problem::refused(
                "Git no longer has the version of the code that the comment is on.",
            )
            .hint("Comment on the code as it is now."));
        }
        let span = span(&lane, at, comment.deleted)?;
        let objects = &lane.git.objects;
        if objects.entry(&span.from, path) == objects.entry(&span.to, path) {
            return Err(not_in_change(run, &comment));
        }
        changes::check_lines(run, &comment)?;
        Ok(Self { repository: repository_of(run, &comment)?, path: path.to_owned(), span, comment })
    }

    /// The lines that a rule must catch one of. A rule about deleted lines can only be about their file.
    pub fn lines(&self) -> Option<(u32, u32)> {
        self.comment.lines.filter(|_| !self.comment.deleted)
    }

    /// A hit on the whole file counts, and one on its other lines does not.
    pub fn caught_by(&self, probe: &Probe) -> Result<Vec<Hit>> {
        let mut hits = replay::hits(probe.change_at(&self.span, &self.path)?);
        hits.retain(|hit| {
            hit.file.as_ref() == Some(&self.path)
                && hit
                    .line
                    .zip(self.lines())
                    .is_none_or(|(line, (first, last))| (first..=last).contains(&line))
        });
        Ok(hits)
    }
}

pub(super) fn repository_of(run: &OwnRun, comment: &Comment) -> Result<Repository> {
    let (_, lane, _) = run.lane_with(&comment.on).ok_or_else(|| not_in_change(run, comment))?;
    Ok(Repository::new(&run.repository.engine, lane.git.clone()).in_primary())
}

/// `at` is the side of the diff that the comment is on.
fn span(lane: &Lane, at: ObjectId, is_old_side: bool) -> Result<Span> {
    let (from, to): (ObjectId, ObjectId) = if is_old_side {
        (at, lane.tip()?.into())
    } else {
        // The run may have taken in a newer base since.
        let base = lane.diff_base()?;
        (lane.git.objects.merge_base(&base, &CommitId::new(&at)).unwrap_or(base).into(), at)
    };
    Ok(Span { git: lane.git.clone(), from: lane.code_tree(&from)?, to: lane.code_tree(&to)? })
}

fn not_in_change(run: &OwnRun, comment: &Comment) -> Problem {
    Problem::refused(format!("`{}` does not change a file {}.", run.name(), comment.on))
        .hint("A rule judges changes to code, so choose a comment on a file in the run's changes.")
}
