//! A plugin that has been looked at and not yet agreed to. What is installed is the very bytes that were shown.

use std::path::Path;

use tripdeck_plugin_host::{LARGEST_PLUGIN, Refusal, digest};

use super::compile::compile;
use super::library::Library;
use super::source::Source;
use super::table::as_digest;
use crate::{Code, Host, PluginManifest, PluginOffer, PluginVersion, Problem, Result};

pub struct Candidate {
    pub offer: PluginOffer,
    pub(super) bytes: Vec<u8>,
}

impl Host {
    /// Reads a plugin from a file, an HTTPS address or Tripdeck's own. A relative path starts at `base`.
    pub fn inspect_plugin(&self, base: &Path, source: &str, sha256: Option<&str>) -> Result<Candidate> {
        let source = Source::parse(self, base, source)?;
        let expected = match sha256.filter(|given| !given.trim().is_empty()) {
            Some(given) => Some(as_digest(given).ok_or_else(|| {
                Problem::new(Code::Refused, format!("`{given}` is not a SHA-256 digest."))
                    .hint("Give its 64 hexadecimal digits.")
            })?),
            None if matches!(source, Source::Address(_)) => {
                return Err(Problem::new(
                    Code::Refused,
                    "A plugin from an address needs its SHA-256 digest.",
                )
                .hint("Get the digest from its author, and give it as `sha256`."));
            }
            None => None,
        };
        Candidate::of(self, &source.label(), source.read()?, expected.as_deref())
    }
}

impl Candidate {
    pub(super) fn of(host: &Host, source: &str, bytes: Vec<u8>, expected: Option<&str>) -> Result<Self> {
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

    /// Grants what it asks for. It does nothing until a repository switches it on.
    pub fn install(&self, host: &Host) -> Result<()> {
        Library::of(host).add(&self.offer.plugin, &self.bytes)
    }
}

pub(super) fn refused(source: &str, refusal: &Refusal) -> Problem {
    let hint = match refusal {
        Refusal::TooLarge => "Build it for release, and without debug information.",
        Refusal::NotWasm | Refusal::Invalid(_) => "Give the .wasm file that `tripdeck plugin build` writes.",
        Refusal::CoreModule => {
            "`tripdeck plugin build` or `wasm-tools component new` makes a component of it."
        }
        Refusal::UnknownVersion(_) => "Upgrade Tripdeck, or get a build of the plugin for this version.",
        Refusal::ForeignImport(_) => {
            "A plugin has no WASI. Build it for wasm32-unknown-unknown, or with WASI stubbed."
        }
        Refusal::Ungranted(_) => "Its author must add that to the manifest's capabilities.",
        Refusal::NoWorld | Refusal::Mismatch(_) => {
            "Build it against the worlds in Tripdeck's wit/plugin.wit."
        }
        Refusal::Manifest(_) | Refusal::Silent(_) => "Its author must correct that.",
        Refusal::Unsupported(_) => "Plugins need a 64-bit system that lets programs compile code.",
    };
    Problem::new(Code::Refused, format!("{source} {refusal}.")).hint(hint)
}
