//! Makes what a plugin says safe to print, and refuses too much of it.

use crate::bindings::{Setting, SettingKind};
use crate::{Decision, Fault, Finding, Manifest, Objection, limits};

/// Text without terminal escapes, control characters, or marks that turn its direction around.
pub(crate) fn printable(text: &str) -> String {
    let is_hidden =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let plain = strip_ansi_escapes::strip_str(text.replace('\t', "    "));
    plain.chars().filter(|c| *c == '\n' || !is_hidden(*c)).collect()
}

pub(crate) trait Output: Sized {
    fn cleaned(self) -> Result<Self, Fault>;
}

impl Output for () {
    fn cleaned(self) -> Result<Self, Fault> {
        Ok(())
    }
}

impl Output for String {
    fn cleaned(self) -> Result<Self, Fault> {
        if self.len() > limits::TEXT { Err(Fault::Flood) } else { Ok(printable(&self)) }
    }
}

impl<T: Output> Output for Option<T> {
    fn cleaned(self) -> Result<Self, Fault> {
        self.map(T::cleaned).transpose()
    }
}

impl<T: Output> Output for Result<T, String> {
    fn cleaned(self) -> Result<Self, Fault> {
        match self {
            Ok(answer) => answer.cleaned().map(Ok),
            Err(reason) => reason.cleaned().map(Err),
        }
    }
}

impl<T: Output> Output for Vec<T> {
    fn cleaned(self) -> Result<Self, Fault> {
        if self.len() > limits::ITEMS {
            Err(Fault::Flood)
        } else {
            self.into_iter().map(T::cleaned).collect()
        }
    }
}

impl Output for Finding {
    fn cleaned(self) -> Result<Self, Fault> {
        let file = self.file.cleaned()?;
        let message = self.message.cleaned()?;
        let fix = self.fix.cleaned()?;
        Ok(Self { file, message, fix, line: self.line.filter(|line| *line > 0), ..self })
    }
}

/// Its paths stay as they are, since they must match those of the change.
impl Output for Decision {
    fn cleaned(self) -> Result<Self, Fault> {
        let clean = |objection: Objection| Ok(Objection { reason: objection.reason.cleaned()?, ..objection });
        match self {
            Self::Allow => Ok(Self::Allow),
            Self::Ask(objection) => clean(objection).map(Self::Ask),
            Self::Deny(objection) => clean(objection).map(Self::Deny),
        }
    }
}

impl Output for Setting {
    fn cleaned(self) -> Result<Self, Fault> {
        let kind = match self.kind {
            SettingKind::Choice(choices) => SettingKind::Choice(choices.cleaned()?),
            other => other,
        };
        Ok(Self { name: self.name.cleaned()?, description: self.description.cleaned()?, kind, ..self })
    }
}

impl Output for Manifest {
    fn cleaned(self) -> Result<Self, Fault> {
        Ok(Self {
            name: self.name.cleaned()?,
            version: self.version.cleaned()?,
            description: self.description.cleaned()?,
            settings: self.settings.cleaned()?,
            capabilities: self.capabilities.cleaned()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_plugin_says_can_steer_a_terminal() {
        assert_eq!(printable("\x1b[2J\x1b]0;title\x07a\r\n\tb\u{202e}é\x08"), "a\n    bé");
    }

    #[test]
    fn too_long_a_text_or_list_is_a_flood() {
        assert_eq!("x".repeat(limits::TEXT + 1).cleaned(), Err(Fault::Flood));
        assert_eq!(vec![(); limits::ITEMS + 1].cleaned(), Err(Fault::Flood));
        assert!(vec![(); limits::ITEMS].cleaned().is_ok());
    }
}
