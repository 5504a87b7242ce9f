//! Making findings and decisions.

use crate::{Decision, Finding, Objection, Severity};

impl Finding {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, file: None, line: None, message: message.into(), fix: None }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    pub fn in_file(self, path: &str) -> Self {
        Self { file: Some(path.to_owned()), ..self }
    }

    pub fn at(self, path: &str, line: u32) -> Self {
        Self { line: Some(line), ..self.in_file(path) }
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

impl Decision {
    /// The person's answer is remembered by this very reason.
    pub fn ask(reason: impl Into<String>) -> Self {
        Self::Ask(Objection { reason: reason.into(), paths: Vec::new() })
    }

    pub fn deny(reason: impl Into<String>) -> Self {
        Self::Deny(Objection { reason: reason.into(), paths: Vec::new() })
    }

    /// Narrows it from the whole change to these paths.
    pub fn about(mut self, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        if let Self::Ask(objection) | Self::Deny(objection) = &mut self {
            objection.paths.extend(paths.into_iter().map(Into::into));
        }
        self
    }
}
