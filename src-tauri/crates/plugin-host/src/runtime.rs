//! Turns bytes into a plugin, or says why they are none.

use std::path::Path;

use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Cache, CacheConfig, Config, Engine};

use crate::bindings::{Everything, VERSION, about, interface, policy, validation};
use crate::clock::Clock;
use crate::output::printable;
use crate::plugin::{Code, Plugin};
use crate::state::State;
use crate::{Capability, LARGEST_PLUGIN, Manifest, Refusal, settings};

/// One serves a whole process.
pub struct Runtime {
    linker: Linker<State>,
    clock: Clock,
}

impl Runtime {
    /// Machine code is kept in `cache` and loaded unchecked, so no agent may be able to write there.
    pub fn new(cache: Option<&Path>) -> Result<Self, Refusal> {
        let cache = cache.and_then(|folder| {
            let mut config = CacheConfig::new();
            config.with_directory(folder);
            // A folder that cannot be made only costs time.
            Cache::new(config).ok()
        });
        let mut config = Config::new();
        config.cache(cache).epoch_interruption(true).wasm_backtrace_max_frames(None);
        let start = || -> wasmtime::Result<Self> {
            let engine = Engine::new(&config)?;
            let mut linker = Linker::new(&engine);
            Everything::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
            Ok(Self { linker, clock: Clock::start(engine)? })
        };
        start().map_err(|error| Refusal::Unsupported(format!("{error:#}")))
    }

    /// Compiles a plugin and asks for its manifest, with nothing granted.
    pub fn load(&self, bytes: &[u8]) -> Result<Plugin, Refusal> {
        check_header(bytes)?;
        let engine = self.linker.engine();
        let component = Component::from_binary(engine, bytes)
            .map_err(|error| Refusal::Invalid(printable(&error.root_cause().to_string())))?;
        let shape = component.component_type();
        let imports: Vec<&str> = shape.imports(engine).map(|(name, _)| name).collect();
        let exports: Vec<&str> = shape.exports(engine).map(|(name, _)| name).collect();
        let mut ours = imports.iter().chain(&exports).filter_map(|name| interface(name));
        if let Some((_, version)) = ours.find(|(_, version)| *version != VERSION) {
            return Err(Refusal::UnknownVersion(printable(version)));
        }
        let used = capabilities(&imports)?;
        let serves = |wanted| exports.iter().any(|name| interface(name) == Some((wanted, VERSION)));
        if !serves("validation") && !serves("policy") {
            return Err(Refusal::NoWorld);
        }
        let link = || -> wasmtime::Result<Code> {
            let linked = self.linker.instantiate_pre(&component)?;
            Ok(Code {
                about: about::GuestIndices::new(&linked)?,
                validation: serves("validation")
                    .then(|| validation::GuestIndices::new(&linked))
                    .transpose()?,
                policy: serves("policy").then(|| policy::GuestIndices::new(&linked)).transpose()?,
                linked,
                clock: self.clock.clone(),
            })
        };
        let plugin = Plugin::new(link().map_err(Refusal::mismatch)?)?;
        check_manifest(&plugin.manifest).map_err(Refusal::Manifest)?;
        match used.iter().find(|used| !plugin.capabilities().contains(used)) {
            Some(capability) => Err(Refusal::Ungranted(capability.name)),
            None => Ok(plugin),
        }
    }
}

impl Refusal {
    pub(crate) fn mismatch(error: wasmtime::Error) -> Self {
        Self::Mismatch(printable(&format!("{error:#}")))
    }
}

fn check_header(bytes: &[u8]) -> Result<(), Refusal> {
    match bytes.strip_prefix(b"\0asm") {
        _ if bytes.len() > LARGEST_PLUGIN => Err(Refusal::TooLarge),
        // After the version comes the layer, which is 0 for a module and 1 for a component.
        Some([_, _, 0, 0, ..]) => Err(Refusal::CoreModule),
        Some([_, _, 1, 0, ..]) => Ok(()),
        _ => Err(Refusal::NotWasm),
    }
}

/// What a component's imports would have to be granted.
fn capabilities(imports: &[&str]) -> Result<Vec<Capability>, Refusal> {
    let needed = |name: &&str| match interface(name) {
        Some(("types" | "log", _)) => None,
        other => Some(
            other
                .and_then(|(interface, _)| Capability::named(interface))
                .ok_or_else(|| Refusal::ForeignImport(printable(name))),
        ),
    };
    imports.iter().filter_map(needed).collect()
}

/// Whether a plugin may be called this. Its name becomes a folder's, and a key in TOML.
pub fn is_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
}

fn check_manifest(manifest: &Manifest) -> Result<(), String> {
    if !is_name(&manifest.name) {
        return Err(format!("the name `{}` is not lower-case letters, digits and hyphens", manifest.name));
    }
    if !(1..=64).contains(&manifest.version.len()) || manifest.version.contains(char::is_whitespace) {
        return Err("the version is not one word, such as 1.2.0".to_owned());
    }
    if let Some(name) = manifest.capabilities.iter().find(|name| Capability::named(name).is_none()) {
        return Err(format!("it asks for the capability `{name}`, which this Tripdeck does not have"));
    }
    settings::check_declared(&manifest.settings)
}
