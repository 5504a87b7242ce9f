//! A lane's claim: one line in the scratchpad, from before the first edit until after the work log.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use tripdeck_protocol::Turn;
use tripdeck_protocol::text::excerpt;

use super::{Flow, Halt, Lane, Runner};
use crate::run::Run;
use crate::store::Claim;
use crate::{Needs, Problem, Result, files};

impl Run {
    fn claim_path(&self) -> Option<PathBuf> {
        Some(self.documents_dir().join(self.names(self.record.ticket.as_ref()?).claim(self.repo())))
    }

    /// Who has claimed this lane, and what to do about it. A claim has no process id, so only a person can call it stale.
    pub(crate) fn claimant(&self) -> Option<String> {
        let path = self.claim_path()?;
        let line = files::lenient(&files::read(&path).ok()??);
        let since = line.split_whitespace().find_map(|word| word.parse::<jiff::Timestamp>().ok());
        let hours = since.map(|since| (jiff::Timestamp::now().as_second() - since.as_second()) / 3600);
        let age = hours
            .filter(|hours| *hours >= 2)
            .map(|hours| format!(" It is {hours} hours old, and may be stale."));
        Some(format!(
            "The lane {} is claimed by {}.{}\nIf nobody works there any more, delete {}.",
            files::name_of(&path),
            if line.trim().is_empty() {
                "somebody who left no name".to_owned()
            } else {
                format!("`{}`", excerpt(&line, 120))
            },
            age.unwrap_or_default(),
            path.display()
        ))
    }

    /// Removes the lane's claim if it is this run's, and says whether it was.
    pub(crate) fn release_own_claim(&self) -> Result<bool> {
        let (Some(path), Some(Claim(line))) = (self.claim_path(), self.local.get()?) else {
            return Ok(false);
        };
        let is_ours = files::read(&path)?.is_some_and(|found| line.as_bytes().starts_with(&found));
        if is_ours {
            files::remove(&path)?;
        }
        files::remove(&self.local.path_of::<Claim>()).map(|()| is_ours)
    }
}

impl Runner {
    /// Returns the lane, if the turn is one that needs a claim.
    pub(super) fn claim_lane(&self, turn: &Turn) -> Flow<Option<&Lane>> {
        let lane = self.lane_of(turn);
        let Some(path) = lane.run.claim_path().filter(|_| turn.access.keeps_changes()) else {
            return Ok(None);
        };
        let line = format!("{} {}\n", turn.role, jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ"));
        path.parent().map(files::make_dir).transpose()?;
        // Noted first, so that a claim of ours is known as ours whenever a crash comes.
        lane.run.local.put(&Claim(line.clone()))?;
        match std::fs::File::create_new(&path).and_then(|mut file| file.write_all(line.as_bytes())) {
            Ok(()) => Ok(Some(lane)),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                files::remove(&lane.run.local.path_of::<Claim>())?;
                let holder = lane.run.claimant().unwrap_or_else(|| format!("{} is claimed.", path.display()));
                Err(Halt::Blocked(Needs::Claim, format!("{holder} Then resume.")))
            }
            Err(error) => Err(Problem::at(&path)(error).into()),
        }
    }
}
