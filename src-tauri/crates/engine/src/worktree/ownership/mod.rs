//! Whose changes are these? Every answer comes from here.
//!
//! The run's changes may be dropped, once they are saved as a patch. The user's never are, and are never credited
//! to an agent. So when in doubt, a change is the user's.
//!
//! ```text
//!            work that can write            a wait begins
//!   Resting ─────────────────────▶ Working ───────────────▶ Waiting
//!      ▲  ◀─────────────────────     ▲     ◀───────────────
//!      │   work that cannot, or      │      the wait ends
//!      │   nothing at all            │
//!      └── crash, by the marker ─────┘
//! ```
//!
//! In a run's own worktree the phase decides for all files: they are the run's only while it is `Working`.
//!
//! The user's own checkout is shared at all times, so it is decided path by path. Each turn or run of the checks
//! there is a visit. What was uncommitted when it began is the user's, unless an earlier visit left exactly that.

#[cfg(test)]
mod tests;

use tripdeck_git::{ObjectId, TreeId};
use tripdeck_protocol::Access;

use crate::run::LaneId;
use crate::run::records::{Contents, CrashMarker, SharedFiles, Visit};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Owner {
    User,
    Run,
    /// In the user's checkout: it appeared while the code was only tested. That may be the user's new file, so it is
    /// neither committed nor in anybody's way.
    Nobody,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Phase {
    Resting,
    Working,
    Waiting,
}

pub enum Event<'a> {
    /// A turn, a check or set-up is about to start.
    WorkBegins(Access),
    /// Nothing of the run is running, and nothing is about to.
    Rests,
    /// The same for a while, in the middle of some work.
    WaitBegins,
    WaitEnds,
    /// A runner was killed, and left this marker.
    Crashed(&'a CrashMarker, &'a LaneId),
    /// These paths of the user's checkout are uncommitted now.
    Found(&'a Contents),
    /// `uncommitted` is what was just found.
    VisitBegins {
        start: &'a TreeId,
        uncommitted: &'a Contents,
        access: Access,
    },
    VisitEnds(&'a [VisitChange]),
    /// These paths turned out not to be the visit's.
    GivenToUser(&'a [String]),
}

/// A path that differs from how a visit found it.
pub struct VisitChange {
    pub path: String,
    pub content: Option<ObjectId>,
    pub is_new: bool,
    /// Whether it was written after the run's last program had died.
    pub is_late: bool,
}

#[derive(Debug, Clone)]
pub struct Ownership {
    phase: Phase,
    /// Without the sandbox, even a turn that may only read can write.
    is_sandboxed: bool,
    /// Only for the user's own checkout.
    shared: Option<SharedFiles>,
}

impl Ownership {
    pub fn new(is_sandboxed: bool, shared: Option<SharedFiles>) -> Self {
        Self { phase: Phase::Resting, is_sandboxed, shared }
    }

    pub fn apply(&mut self, event: &Event) {
        match (event, self.phase) {
            (Event::WorkBegins(Access::Read), _) if self.is_sandboxed => self.phase = Phase::Resting,
            (Event::WorkBegins(_), _) | (Event::WaitEnds, Phase::Waiting) => self.phase = Phase::Working,
            (Event::WaitBegins, Phase::Working) => self.phase = Phase::Waiting,
            (Event::Rests, _) => self.phase = Phase::Resting,
            (Event::Crashed(marker, lane), _) => {
                let was_working = marker.is_writable && !marker.resting.contains(lane);
                self.phase = if was_working { Phase::Working } else { Phase::Resting };
            }
            _ => {}
        }
        if let Some(shared) = &mut self.shared {
            apply_to_paths(shared, event);
        }
    }

    /// Of all that changes in a worktree now. In the user's checkout, `Run` only means that some of it may be.
    pub fn owner(&self) -> Owner {
        if self.phase == Phase::Working { Owner::Run } else { Owner::User }
    }

    /// Of an uncommitted change to one path.
    pub fn owner_of(&self, path: &str) -> Owner {
        let Some(shared) = &self.shared else { return self.owner() };
        match &shared.visit {
            Some(visit) if visit.users.iter().any(|users| users == path) => Owner::User,
            _ if shared.leftovers.contains_key(path) => Owner::Nobody,
            Some(_) => Owner::Run,
            None if shared.unfinished.contains_key(path) => Owner::Run,
            None => Owner::User,
        }
    }

    /// Of what is found between two steps, when all accepted work is committed. Only a hook of the last commit can
    /// have left anything of the run's.
    pub fn owner_between_steps(&self, has_hooks: bool) -> Owner {
        if has_hooks && self.shared.is_none() { self.owner() } else { Owner::User }
    }

    /// Of a commit that the runner did not make. The sandbox keeps agents from making any.
    pub fn owner_of_commits(&self) -> Owner {
        if self.is_sandboxed || self.shared.is_some() { Owner::User } else { self.owner() }
    }

    /// Whether uncommitted changes may be saved as a patch and dropped.
    pub fn may_drop_changes(&self) -> bool {
        self.shared.is_none() && self.owner() == Owner::Run
    }

    pub fn shared(&self) -> Option<&SharedFiles> {
        self.shared.as_ref()
    }

    /// What lets the next runner tell the same, through [`Event::Crashed`].
    pub fn crash_marker<'a>(lanes: impl Iterator<Item = (&'a LaneId, Owner)>) -> CrashMarker {
        let mut marker =
            CrashMarker { is_writable: false, resting: Vec::new(), committing: None, consumes: None };
        for (lane, owner) in lanes {
            if owner == Owner::Run {
                marker.is_writable = true;
            } else {
                marker.resting.push(lane.clone());
            }
        }
        marker
    }
}

fn apply_to_paths(shared: &mut SharedFiles, event: &Event) {
    match event {
        Event::Found(uncommitted) => {
            for left in [&mut shared.unfinished, &mut shared.leftovers] {
                left.retain(|path, content| uncommitted.get(path) == Some(content));
            }
        }
        Event::VisitBegins { start, uncommitted, access } => {
            let is_left =
                |path: &String| shared.unfinished.contains_key(path) || shared.leftovers.contains_key(path);
            let users = uncommitted.keys().filter(|path| !is_left(path)).cloned().collect();
            shared.visit = Some(Visit { start: (*start).clone(), users, builds: access.keeps_changes() });
        }
        Event::VisitEnds(changes) => {
            let Some(visit) = shared.visit.take() else { return };
            for change in
                changes.iter().filter(|change| !change.is_late && !visit.users.contains(&change.path))
            {
                let was_leftover = shared.leftovers.contains_key(&change.path);
                if was_leftover || (!visit.builds && change.is_new) {
                    shared.leftovers.insert(change.path.clone(), change.content.clone());
                } else if visit.builds {
                    shared.unfinished.insert(change.path.clone(), change.content.clone());
                }
            }
        }
        Event::GivenToUser(paths) => {
            if let Some(visit) = &mut shared.visit {
                visit.users.extend_from_slice(paths);
            }
        }
        _ => {}
    }
}
