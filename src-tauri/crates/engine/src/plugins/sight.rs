//! Finds out what a plugin's capabilities let it see, and only for a plugin that has them.

use tripdeck_git::{Commit, CommitId, ObjectId, Objects, TreeId};
use tripdeck_plugin_host::seen::{self, Seen};
use tripdeck_plugin_host::{Capability, Granted};

use super::actors::{self, Acting};
use super::checked;
use super::span::Reviewed;
use crate::run::Lane;
use crate::run::history::TurnCommit;
use crate::sys::Result;

/// What there is to see around a call.
#[derive(Clone, Default)]
pub struct Sight {
    /// In a run, everything is read from here.
    pub lane: Option<Lane>,
    pub acting: Option<Acting>,
    /// Outside a run: the commit that the change starts from, and its last.
    pub commits: Option<(CommitId, CommitId)>,
    /// Outside a run: the paths in those commits that are runs' documents, and no code.
    pub documents: Vec<String>,
    /// Outside a run: all else that is known.
    pub known: Seen,
}

impl Sight {
    pub(super) fn granted(&self, names: &[String], reviewed: Option<&dyn Reviewed>) -> Result<Granted> {
        let has = |capability: Capability| names.iter().any(|name| name == capability.name);
        let span = reviewed.and_then(Reviewed::span);
        let mut granted = Granted::default();
        if has(Capability::ACTORS) {
            granted.seen.actors = match &self.lane {
                Some(lane) => actors::of(&lane.run, self.acting.as_ref()),
                None => self.known.actors.clone(),
            };
        }
        if has(Capability::CHECKS) {
            granted.seen.checks = match &self.lane {
                Some(lane) => checked::checks(lane, span)?,
                None => self.known.checks.clone(),
            };
        }

        let Some(reviewed) = reviewed else { return Ok(granted) };
        if has(Capability::TRACKED_FILES) {
            granted.files = Some(reviewed.files()?);
        }
        if has(Capability::BASE_FILES) {
            granted.base_files = Some(reviewed.base_files()?);
        }
        if has(Capability::CHECK_FILES) {
            granted.seen.check_files = match self.lane.as_ref().zip(span) {
                Some((lane, span)) => checked::files(lane, span)?,
                None => self.known.check_files.clone(),
            };
        }
        if has(Capability::COMMITS) {
            granted.seen.commits = match (&self.lane, self.commits.as_ref().zip(span)) {
                (Some(lane), _) => Some(commits_of_lane(lane)?),
                (None, Some(((base, tip), span))) => {
                    Some(commits_between(&span.git.objects, base, tip, &self.documents)?)
                }
                (None, None) => self.known.commits.clone(),
            };
        }
        Ok(granted)
    }
}

fn commits_of_lane(lane: &Lane) -> Result<Vec<seen::Commit>> {
    let objects = &lane.git.objects;
    let commits = objects.history(&lane.tip()?, &lane.fork()?.start)?;
    commits.into_iter().rev().map(|commit| shown(objects, commit, |id| lane.code_tree(id))).collect()
}

fn commits_between(
    objects: &Objects,
    base: &CommitId,
    tip: &CommitId,
    documents: &[String],
) -> Result<Vec<seen::Commit>> {
    let commits = objects.commits_between(base, tip)?;
    commits
        .into_iter()
        .map(|commit| shown(objects, commit, |id| Ok(objects.with_paths_of(id, documents, base)?)))
        .collect()
}

fn shown(
    objects: &Objects,
    commit: Commit,
    code: impl Fn(&ObjectId) -> Result<TreeId>,
) -> Result<seen::Commit> {
    let tree = code(&commit.id)?;
    let paths = match &commit.parent {
        Some(parent) => objects.changed_paths(&*code(parent)?, &tree)?,
        None => objects.files(&tree, |_| true)?.into_iter().map(|(path, _)| path).collect(),
    };
    Ok(seen::Commit {
        id: commit.id.to_string(),
        message: commit.message.clone(),
        author_name: commit.author_name.clone(),
        author_email: commit.author_email.clone(),
        is_merge: commit.merges.is_some(),
        paths,
        turn: Some(TurnCommit::from(commit).turn).filter(|turn| !turn.is_empty()),
    })
}
