//! A plugin that has been looked at and not yet agreed to. What is installed is the very bytes that were shown.

use std::path::Path;

use tripdeck_plugin_host::{LARGEST_PLUGIN, Refusal, Table, digest};

use super::compile::compile;
use super::file_settings::ProjectFiles;
use super::library::Library;
use super::source::{Source, refused};
use super::{PluginManifest, PluginOffer, PluginVersion};
use crate::config::{Pin, as_digest};
use crate::sys::{Code, Host, Problem, Result};

#[derive(Clone)]
pub struct Candidate {
    pub offer: PluginOffer,
    pub(super) bytes: Vec<u8>,
}

impl Candidate {
    /// Reads a plugin from a file, an HTTPS address or Tripdeck's own. A relative path starts at `base`.
    pub fn read(host: &Host, base: &Path, source: &str, sha256: Option<&str>) -> Result<Self> {
        let source = Source::parse(host, base, source)?;
        if expected_digest(sha256)?.is_none() && matches!(source, Source::Address(_)) {
            return Err(Problem::refused("A plugin from an address needs its SHA-256 digest.")
                .hint("Get the digest from its author, and give it as `sha256`."));
        }
        Self::of(host, &source.label(), source.read(host)?, sha256)
    }

    pub fn of(host: &Host, source: &str, bytes: Vec<u8>, sha256: Option<&str>) -> Result<Self> {
        let expected = expected_digest(sha256)?;
        if bytes.len() > LARGEST_PLUGIN {
            return Err(refused(source, &Refusal::TooLarge));
        }
        let digest = digest(&bytes);
        if let Some(expected) = expected.filter(|expected| *expected != digest) {
            return Err(Problem::new(
                Code::Refused,
                format!("{source} has the SHA-256 digest {digest}, not {expected}."),
            )
            .hint("It is not the file that was meant. Ask whoever gave you the digest."));
        }
        let manifest =
            PluginManifest::from(&*compile(host, &bytes).map_err(|refusal| refused(source, &refusal))?);
        let replaces = Library::of(host).find(&manifest.name, None)?;
        let granted = replaces.iter().flat_map(|old| &old.manifest.capabilities);
        let is_new = |name: &str| granted.clone().all(|old| old.name != name);
        let new_capabilities = manifest.capabilities.iter().filter(|it| is_new(&it.name)).cloned().collect();
        let plugin = PluginVersion { digest, size: bytes.len() as u32, source: source.to_owned(), manifest };
        Ok(Self { offer: PluginOffer { plugin, replaces, new_capabilities }, bytes })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The version with this digest or else the latest, if it is installed.
    pub fn installed(host: &Host, name: &str, sha256: Option<&str>) -> Result<Option<Self>> {
        let offer = |plugin| PluginOffer { plugin, replaces: None, new_capabilities: Vec::new() };
        Ok(Library::of(host)
            .intact(name, sha256)?
            .map(|(plugin, bytes)| Self { offer: offer(plugin), bytes }))
    }

    /// The project's file that fills one of its settings, if there is one.
    pub fn file_for(&self, host: &Host, setting: &str, settings: &Table) -> Result<Option<String>> {
        let plugin =
            compile(host, &self.bytes).map_err(|refusal| refused(&self.offer.plugin.source, &refusal))?;
        match plugin.file_settings().iter().find(|pair| pair.text == setting) {
            Some(pair) => super::file_settings::path_of(&plugin.manifest.name, pair, settings),
            None => Ok(None),
        }
    }

    /// Grants what it asks for. It does nothing until a repository switches it on.
    pub fn install(&self, host: &Host) -> Result<()> {
        Library::of(host).add(&self.offer.plugin, &self.bytes)
    }

    /// Refuses settings that this version would not take.
    pub fn check_settings(&self, host: &Host, settings: Table, project: &dyn ProjectFiles) -> Result<()> {
        super::pin::checked(host, self.pin(settings), &self.bytes, project).map(drop)
    }

    pub(super) fn pin(&self, settings: Table) -> Pin {
        super::pin::to(&self.offer.plugin, settings)
    }

    /// Refuses a file that has another plugin than the one that was asked for.
    pub fn named(self, name: &str) -> Result<Self> {
        let plugin = &self.offer.plugin;
        if plugin.manifest.name == name {
            return Ok(self);
        }
        let cause = format!("{} is the plugin `{}`, not `{name}`.", plugin.source, plugin.manifest.name);
        Err(Problem::new(Code::Refused, cause).hint("Correct the name or the source."))
    }
}

fn expected_digest(given: Option<&str>) -> Result<Option<String>> {
    let Some(given) = given.filter(|given| !given.trim().is_empty()) else { return Ok(None) };
    let digest = as_digest(given).ok_or_else(|| {
        Problem::refused(format!("`{given}` is not a SHA-256 digest."))
            .hint("Give its 64 hexadecimal digits.")
    })?;
    Ok(Some(digest))
}
