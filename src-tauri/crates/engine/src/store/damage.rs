//! Records that are cut short. Writes are atomic, so that takes a power cut or a careless copy.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::{
    Accepted, Busy, Checked, Fork, FormerBases, Journal, Made, Notes, State, Store, Summaries, json_files,
};
use crate::{Result, Status, files, host};

impl Store {
    /// Moves a record that cannot be read among the saved things. Says whether it did.
    fn set_aside_if_damaged<T: DeserializeOwned>(&self, path: &Path) -> Result<bool> {
        if files::read(path)?.is_none_or(|bytes| serde_json::from_slice::<T>(&bytes).is_ok()) {
            return Ok(false);
        }
        let saved = self.next_saved(&format!("damaged-{}", files::name_of(path)));
        files::mirror(path, &saved, true).and_then(|()| files::remove(path))?;
        let impact = format!("It could not be read, and is saved as {}", files::name_of(&saved));
        self.note("record-damaged", &files::name_of(path), impact, "Log a damaged record").map(|()| true)
    }

    /// The records that a runner can do without, or make again. Any other that is damaged is named when it is read.
    pub fn set_aside_damaged(&self) -> Result<()> {
        self.set_aside_if_damaged::<Notes>(&self.path_of::<Notes>())?;
        self.set_aside_if_damaged::<Journal>(&self.path_of::<Journal>())?;
        self.set_aside_if_damaged::<Checked>(&self.path_of::<Checked>())?;
        self.set_aside_if_damaged::<Fork>(&self.path_of::<Fork>())?;
        self.set_aside_if_damaged::<FormerBases>(&self.path_of::<FormerBases>())?;
        self.set_aside_if_damaged::<Made>(&self.path_of::<Made>())?;
        self.set_aside_if_damaged::<Summaries>(&self.path_of::<Summaries>())?;
        if self.set_aside_if_damaged::<Busy>(&self.path_of::<Busy>())? {
            self.put(&Busy { exposed: true, spared: Vec::new(), committing: None, consumes: None })?;
        }
        for record in json_files(&self.dir.join("accepted")) {
            if self.set_aside_if_damaged::<Accepted>(&record)? {
                self.shelve_accepted(&files::name_of(&record.with_extension("")))?;
            }
        }
        Ok(())
    }

    /// How the last runner left the run. A record that is cut short was being written when it died.
    pub fn state(&self) -> Result<Option<State>> {
        let cut_short = || State {
            status: Status::Running,
            reason: None,
            needs: None,
            pid: None,
            cost_usd: None,
            cost_estimated: false,
            updated_at: host::instant(),
            head: None,
            review_id: None,
        };
        let bytes = files::read(&self.path_of::<State>())?;
        Ok(bytes.map(|bytes| serde_json::from_slice(&bytes).unwrap_or_else(|_| cut_short())))
    }
}
