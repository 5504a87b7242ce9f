//! The repositories that the window has open, remembered between its starts.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::files::{self, Durability};
use crate::{Host, Result};

#[derive(Serialize, Deserialize)]
struct Remembered {
    version: u32,
    repositories: Vec<String>,
}

impl Host {
    fn remembered_path(&self) -> PathBuf {
        self.data_dir().join("repositories.json")
    }

    pub fn remembered_repositories(&self) -> Result<Vec<String>> {
        Ok(files::read_json::<Remembered>(&self.remembered_path())?
            .map(|list| list.repositories)
            .unwrap_or_default())
    }

    /// Adds a root to the list, or takes it off.
    pub fn remember_repository(&self, root: &str, open: bool) -> Result<()> {
        let mut repositories = self.remembered_repositories()?;
        if !open {
            repositories.retain(|other| other != root);
        } else if !repositories.iter().any(|other| other == root) {
            repositories.push(root.to_owned());
        }
        files::write_json(
            &self.remembered_path(),
            &Remembered { version: 1, repositories },
            Durability::OnDisk,
        )
    }
}
