//! A commit carries no file of a submodule, so an edit in one would pass the checks and then be missing.

use std::collections::BTreeMap;

use tripdeck_protocol::text::listed_briefly;

use super::Lane;
use crate::store::{AttemptLog, SubmoduleTrees};
use crate::{Result, files, junk};

impl Lane {
    /// Notes what the submodules hold before a turn, since that may be the user's or set-up's.
    pub fn watch_submodules(&self) -> Result<()> {
        let submodules = self.checkout.submodules()?;
        if submodules.is_empty() {
            return Ok(());
        }
        let trees = submodules.iter().map(|it| Ok((it.path.clone(), it.snapshot()?)));
        self.run.local.put(&SubmoduleTrees(trees.collect::<Result<BTreeMap<_, _>>>()?))
    }

    /// Saves and undoes what has changed in them since, except in the user's own checkout. Returns feedback.
    ///
    /// New files count only if the turn `builds`; a test may leave some.
    pub fn undo_submodule_edits(&self, builds: bool, log: Option<&AttemptLog>) -> Result<Option<String>> {
        let Some(SubmoduleTrees(before)) = self.run.local.get()? else { return Ok(None) };
        let mut edited = Vec::new();
        for submodule in self.checkout.submodules()? {
            let now = submodule.snapshot()?;
            let Some(before) = before.get(&submodule.path).filter(|before| **before != now) else { continue };
            let changes = submodule.changes(before, &now)?.into_iter();
            let meant = changes.filter(|it| !it.added || (builds && !junk::is_cached_bytecode(&it.path)));
            edited.extend(meant.map(|change| format!("{}/{}", submodule.path, change.path)));
            if !self.checkout.borrowed {
                let patch = self.run.store.save_patch("submodule", &submodule.patch(before, &now)?)?;
                log.inspect(|log| log.saved(&patch));
                submodule.restore(before)?;
            }
        }
        files::remove(&self.run.local.path_of::<SubmoduleTrees>())?;
        Ok((!edited.is_empty()).then(|| {
            format!(
                "{} changed inside a submodule, and no commit of this repository would carry that.",
                listed_briefly(&edited)
            )
        }))
    }
}
