//! Puts a plugin where the rest of the team can get it.

use std::path::Path;

use tripdeck_plugin_host::digest;

use crate::config::FILE_NAME;
use crate::plugins::{PluginVersion, first_party};
use crate::repository::Repository;
use crate::sys::files::{self, Durability};
use crate::sys::{Problem, Result};

const FOLDER: &str = ".tripdeck/plugins";

/// The `source` for its table. `None` for one that comes with Tripdeck, or if the table is kept from the team.
///
/// A file that a clone would not have is copied into the repository.
pub(super) fn share(
    repository: &Repository,
    version: &PluginVersion,
    bytes: &[u8],
) -> Result<Option<String>> {
    if version.source.starts_with("https://") {
        return Ok(Some(version.source.clone()));
    }
    let git = &repository.git;
    if let Ok(inside) = Path::new(&version.source).strip_prefix(&git.root) {
        let inside = inside.to_string_lossy().replace('\\', "/");
        let is_there =
            files::read(&git.root.join(&inside))?.is_some_and(|now| digest(&now) == version.digest);
        if is_there && !git.ignores(&inside) {
            return Ok(Some(inside));
        }
    }
    if first_party::has(repository.host(), version) || git.ignores(FILE_NAME) {
        return Ok(None);
    }

    let copy = format!("{FOLDER}/{}.wasm", version.manifest.name);
    files::write(&git.root.join(&copy), bytes, Durability::OnDisk)?;
    // Many projects ignore `*.wasm`, and `git add` would then leave it out without a word.
    let exception = git.root.join(FOLDER).join(".gitignore");
    if git.ignores(&copy) && !exception.exists() {
        files::write(&exception, b"!*.wasm\n", Durability::OnDisk)?;
    }
    if git.ignores(&copy) {
        return Err(Problem::refused(format!(
            "Git ignores {copy}, so your colleagues would not get the plugin."
        ))
        .hint(format!("Run `git add --force {copy}`, and try again.")));
    }
    Ok(Some(copy))
}
