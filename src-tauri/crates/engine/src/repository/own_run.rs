//! A run with its repository and its kind.

use std::ops::Deref;

use super::{Control, Kind, Repository, Views};
use crate::run::{Record, Run};
use crate::runner::Enter;

#[derive(Clone)]
pub struct OwnRun {
    pub repository: Repository,
    run: Run,
    registered: &'static Kind,
}

impl OwnRun {
    pub(super) fn new(repository: &Repository, kind: &'static Kind, run: Run) -> Self {
        Self { repository: repository.clone(), run, registered: kind }
    }

    /// The same run with another record, which is not stored yet.
    pub fn changed(&self, change: impl FnOnce(&mut Record)) -> Self {
        Self::new(&self.repository, self.registered, self.run.with_record(change))
    }

    pub fn views(&self) -> &'static dyn Views {
        self.registered.views
    }

    pub fn control(&self) -> &'static dyn Control {
        self.registered.control
    }

    pub fn enter(&self) -> Enter {
        self.registered.enter
    }
}

impl Deref for OwnRun {
    type Target = Run;

    fn deref(&self) -> &Run {
        &self.run
    }
}
