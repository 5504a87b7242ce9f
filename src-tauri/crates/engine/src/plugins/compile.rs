//! Compiles each plugin once in a process, and once on a machine.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use tripdeck_plugin_host::{Plugin, Refusal, Runtime, digest};

use super::{PluginCapability, PluginManifest};
use crate::sys::Host;

struct Compiler {
    runtime: Option<Runtime>,
    /// By digest.
    compiled: BTreeMap<String, Arc<Plugin>>,
}

static COMPILER: Mutex<Compiler> = Mutex::new(Compiler { runtime: None, compiled: BTreeMap::new() });

pub(super) fn compile(host: &Host, bytes: &[u8]) -> Result<Arc<Plugin>, Refusal> {
    let digest = digest(bytes);
    let mut compiler = COMPILER.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(plugin) = compiler.compiled.get(&digest) {
        return Ok(Arc::clone(plugin));
    }
    let runtime = match compiler.runtime.take() {
        Some(runtime) => runtime,
        // Not the user's cache folder, which agents may write.
        None => Runtime::new(Some(&host.data_dir().join("compiled-plugins")))?,
    };
    let plugin = Arc::new(compiler.runtime.insert(runtime).load(bytes)?);
    compiler.compiled.insert(digest, Arc::clone(&plugin));
    Ok(plugin)
}

impl From<&Plugin> for PluginManifest {
    fn from(plugin: &Plugin) -> Self {
        let capabilities = plugin.capabilities().into_iter().map(|capability| PluginCapability {
            name: capability.name.to_owned(),
            description: capability.description.to_owned(),
        });
        Self {
            name: plugin.manifest.name.clone(),
            version: plugin.manifest.version.clone(),
            description: plugin.manifest.description.clone(),
            validator: plugin.is_validator(),
            role_policy: plugin.is_role_policy(),
            capabilities: capabilities.collect(),
            schema: plugin.schema().to_string(),
        }
    }
}
