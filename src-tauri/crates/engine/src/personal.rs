//! The person's own settings, for every repository on this machine, and what all their runs share there.

use std::path::PathBuf;

use serde::Deserialize;

use crate::files::{self, Durability};
use crate::{Host, Result, config, host};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Personal {
    pub sandbox: PersonalSandbox,
    pub limits: PersonalLimits,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PersonalSandbox {
    /// Their word counts over a project's, either way.
    pub enabled: Option<bool>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PersonalLimits {
    /// How many agents and checks may run at once, over all runs.
    pub processes: std::num::NonZeroU32,
}

impl Default for PersonalLimits {
    fn default() -> Self {
        Self { processes: std::num::NonZeroU32::MIN.saturating_add(15) }
    }
}

impl Host {
    pub(crate) fn personal_path(&self) -> PathBuf {
        self.config_dir().join("config.toml")
    }

    pub(crate) fn personal(&self) -> Result<Personal> {
        let path = self.personal_path();
        let text = files::read_text(&path)?.unwrap_or_default();
        toml::from_str(&text).map_err(|error| config::explain(&path.display().to_string(), &text, &error))
    }

    fn pause_path(&self) -> PathBuf {
        self.data_dir().join("paused-at")
    }

    /// Pauses every run on this machine that is running now. Those started later are not affected.
    pub fn pause_all(&self) -> Result<()> {
        files::write(&self.pause_path(), host::instant().as_bytes(), Durability::Cached)
    }

    pub(crate) fn has_paused_all_since(&self, instant: &str) -> bool {
        std::fs::read_to_string(self.pause_path()).is_ok_and(|paused| paused.as_str() >= instant)
    }
}
