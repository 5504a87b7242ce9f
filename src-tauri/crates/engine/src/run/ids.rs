//! The names of runs and lanes. Both become parts of paths and refs.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::sys::{Code, Problem, Result};

/// Safe as a folder's name, a branch's, and a word on a command line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RunName(String);

impl RunName {
    pub fn parse(name: &str) -> Result<Self> {
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.len() <= 120
            && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
            && !name.contains("..")
            && !name.ends_with('.')
            && !name.ends_with(".lock");
        if !is_plain {
            return Err(Problem::new(Code::Name, format!("{name:?} cannot name a run."))
                .hint("Use at most 120 letters, digits and hyphens."));
        }
        Ok(Self(name.to_owned()))
    }
}

impl TryFrom<String> for RunName {
    type Error = Problem;

    fn try_from(name: String) -> Result<Self> {
        Self::parse(&name)
    }
}

impl Deref for RunName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RunName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.0)
    }
}

/// Tells a run's lanes apart. In a workspace it is the repository's name; a run with no workspace has the default.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LaneId(String);

impl LaneId {
    pub fn of_repository(name: &str) -> Self {
        Self(name.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "-"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name that protocols and agents know it by, if it is in a workspace.
    pub fn repo(&self) -> Option<String> {
        if self.0.is_empty() { None } else { Some(self.0.clone()) }
    }
}

impl fmt::Display for LaneId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_can_leave_its_folder_or_pass_for_an_option() {
        for name in ["", "..", "a/b", "a..b", "-x", ".hidden", "a b", "a.lock", "a.", &"a".repeat(121)] {
            assert_eq!(RunName::parse(name).unwrap_err().code, Code::Name, "{name}");
            assert!(serde_json::from_value::<RunName>(name.into()).is_err(), "{name}");
        }
        assert_eq!(&*RunName::parse("PAY-12_é.v2").unwrap(), "PAY-12_é.v2");
    }
}
