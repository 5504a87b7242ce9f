//! A settings file as plain text, for when it is too broken to be shown as a form.

use std::path::{Path, PathBuf};

use tripdeck_protocol::text::{decode_lossy, encode_like};

use crate::config::{Config, UserConfig};
use crate::repository::Engine;
use crate::sys::files::{self, Durability};
use crate::sys::{Problem, Result};

/// Without a repository's root, the user's own file. A link, as a dotfiles manager makes them, stays a link.
fn path(engine: &Engine, root: Option<&Path>) -> PathBuf {
    let path = root.map_or_else(|| UserConfig::path(&engine.host), Config::path);
    dunce::canonicalize(&path).unwrap_or(path)
}

pub fn text(engine: &Engine, root: Option<&Path>) -> Result<String> {
    Ok(decode_lossy(&files::read(&path(engine, root))?.unwrap_or_default()))
}

/// What the text asks of the sandbox still needs the user's consent, since they may not have written that part.
pub fn save_text(engine: &Engine, root: Option<&Path>, before: &str, after: &str) -> Result<()> {
    let path = path(engine, root);
    let bytes = files::read(&path)?.unwrap_or_default();
    if decode_lossy(&bytes) != before {
        return Err(Problem::refused(format!("{} has changed since you opened it.", path.display()))
            .hint("Copy your text, and open the file again."));
    }
    match root {
        Some(root) => engine.check_config(root, &Config::parse(after)?)?,
        None => drop(UserConfig::parse(&path, after)?),
    }
    files::write(&path, &encode_like(&bytes, after), Durability::OnDisk)
}
