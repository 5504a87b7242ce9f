//! What a writing turn does to files that git does not see, and so no review would.

use std::collections::BTreeMap;
use std::time::SystemTime;

use tripdeck_protocol::Turn;
use tripdeck_protocol::text::listed_briefly;

use super::desk::Spot;
use super::{OUTBOX, Runner};
use crate::store::IgnoredByAgents;
use crate::{Result, junk};

/// The ignored paths that are no dependencies, caches or bytecode, with when each was last written.
pub(super) struct Unseen(BTreeMap<String, Option<SystemTime>>);

impl Unseen {
    pub fn of(Spot { lane, checkout, .. }: &Spot) -> Result<Self> {
        let is_generated = |path: &str| {
            [path, &format!("{path}/")].iter().any(|path| junk::generated_in(&checkout.path, path).is_some())
        };
        let counts =
            |path: &String| !is_generated(path) && !path.starts_with(OUTBOX) && !lane.run.is_document(path);
        let paths = checkout.ignored()?.into_iter().filter(counts);
        let written =
            |path: &str| checkout.path.join(path).symlink_metadata().and_then(|found| found.modified()).ok();
        Ok(Self(paths.map(|path| (written(&path), path)).map(|(time, path)| (path, time)).collect()))
    }
}

impl Runner {
    /// A file of set-up's that the agent rewrote is its work now. New ignored files are logged. One that is not an
    /// agent's, such as the user's `.env`, does not become its work because it has changed the ignore rules.
    pub(super) fn account_for_unseen(&self, turn: &Turn, spot: &Spot, before: &Unseen) -> Result<()> {
        let (after, generated, checkout) = (Unseen::of(spot)?, spot.lane.run.excluded()?, &spot.checkout);
        let run = &spot.lane.run;
        let IgnoredByAgents(own) = run.local.get_or_default()?;
        let is_bared = |path: &&String| {
            !after.0.contains_key(*path) && !own.contains(*path) && checkout.path.join(path).exists()
        };
        let bared: Vec<String> = before.0.keys().filter(is_bared).cloned().collect();
        run.leave_out(&bared, "Git ignored these until this turn, and no agent made them")?;
        let (mut rewritten, mut new) = (Vec::new(), Vec::new());
        for (path, time) in after.0 {
            match before.0.get(&path) {
                None => new.push(path),
                Some(earlier)
                    if *earlier != time
                        && !checkout.borrowed
                        && generated.contains(&path)
                        && checkout.path.join(&path).is_file() =>
                {
                    rewritten.push(path);
                }
                Some(_) => {}
            }
        }
        checkout.stage(&rewritten)?;
        if new.is_empty() {
            return Ok(());
        }
        run.local.update(|IgnoredByAgents(own): &mut IgnoredByAgents| own.extend(new.iter().cloned()))?;
        let impact = format!(
            "The turn made {}, which git ignores: not committed, and not reviewed",
            listed_briefly(&new)
        );
        self.run.store.note("files-ignored", &turn.id, impact, "Log new files that git ignores")
    }
}
