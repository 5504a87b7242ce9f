//! One thing that a sandbox can be given.

use std::fmt;

use serde::{Deserialize, Serialize};
use specta::Type;

/// As the key is called in the settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "lowercase")]
pub enum GrantKey {
    Hosts,
    Ports,
    Sockets,
    Readable,
    Writable,
    Env,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
pub struct Grant {
    pub key: GrantKey,
    pub value: String,
}

impl GrantKey {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hosts => "hosts",
            Self::Ports => "ports",
            Self::Sockets => "sockets",
            Self::Readable => "readable",
            Self::Writable => "writable",
            Self::Env => "env",
        }
    }

    pub fn of(self, value: impl ToString) -> Grant {
        Grant { key: self, value: value.to_string() }
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let what = match self.key {
            GrantKey::Hosts => "the host",
            GrantKey::Ports => "this machine's port",
            GrantKey::Sockets => "the socket",
            GrantKey::Readable => "reading",
            GrantKey::Writable => "writing",
            GrantKey::Env => "the variable",
        };
        write!(out, "{what} {}", self.value)
    }
}
