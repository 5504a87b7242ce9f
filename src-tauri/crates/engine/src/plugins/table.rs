//! A plugin's table in `tripdeck.toml`: Tripdeck's two keys, and the plugin's settings.

use tripdeck_plugin_host::{RESERVED_KEYS, Table};

#[derive(Debug, Clone, Default)]
pub(super) struct Enabled {
    pub source: Option<String>,
    pub sha256: Option<String>,
    pub settings: Table,
}

impl From<&Table> for Enabled {
    fn from(table: &Table) -> Self {
        let mut settings = table.clone();
        let [source, sha256] = RESERVED_KEYS.map(|key| Some(settings.remove(key)?.as_str()?.to_owned()));
        Self { source, sha256: sha256.as_deref().and_then(as_digest), settings }
    }
}

/// A SHA-256 digest as Tripdeck writes it, from one as people paste it.
pub(crate) fn as_digest(text: &str) -> Option<String> {
    let text = text.trim().to_lowercase();
    let digits = text.strip_prefix("sha256:").unwrap_or(&text);
    (digits.len() == 64 && digits.chars().all(|c| c.is_ascii_hexdigit())).then(|| digits.to_owned())
}
