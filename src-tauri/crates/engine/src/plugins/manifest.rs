//! What a plugin says of itself. The library stores it as the record of what was granted.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PluginVersion {
    pub digest: String,
    pub size: u32,
    pub source: String,
    pub manifest: PluginManifest,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PluginManifest {
    pub name: String,
    pub version: String,
    pub description: String,
    pub validator: bool,
    pub role_policy: bool,
    pub capabilities: Vec<PluginCapability>,
    pub schema: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PluginCapability {
    pub name: String,
    pub description: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PluginOffer {
    pub plugin: PluginVersion,
    pub replaces: Option<PluginVersion>,
    pub new_capabilities: Vec<PluginCapability>,
}
