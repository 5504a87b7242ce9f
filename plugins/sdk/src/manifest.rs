//! Declaring settings, and reading them.

use crate::{Manifest, Setting, SettingKind, Settings, Severity, Value};

/// A manifest with the name, version and description in the crate's `Cargo.toml`.
#[macro_export]
macro_rules! manifest {
    () => {
        $crate::Manifest::new(
            env!("CARGO_PKG_NAME"),
            env!("CARGO_PKG_VERSION"),
            env!("CARGO_PKG_DESCRIPTION"),
        )
    };
}

impl Manifest {
    pub fn new(name: &str, version: &str, description: &str) -> Self {
        let [name, version, description] = [name, version, description].map(str::to_owned);
        Self { name, version, description, settings: Vec::new(), capabilities: Vec::new() }
    }

    pub fn setting(mut self, setting: Setting) -> Self {
        self.settings.push(setting);
        self
    }

    /// Asks the person for the use of [`tracked`](crate::tracked).
    pub fn reads_tracked_files(self) -> Self {
        self.asks_for("tracked-files")
    }

    /// The same for [`base`](crate::base).
    pub fn reads_base_files(self) -> Self {
        self.asks_for("base-files")
    }

    /// The same for [`checks`](crate::checks).
    pub fn sees_checks(self) -> Self {
        self.asks_for("checks")
    }

    /// The same for [`check_files`](crate::check_files).
    pub fn reads_check_files(self) -> Self {
        self.asks_for("check-files")
    }

    /// The same for [`commits`](crate::commits).
    pub fn sees_commits(self) -> Self {
        self.asks_for("commits")
    }

    /// The same for [`actors`](crate::actors).
    pub fn sees_actors(self) -> Self {
        self.asks_for("actors")
    }

    fn asks_for(mut self, capability: &str) -> Self {
        self.capabilities.push(capability.to_owned());
        self
    }
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}

impl Setting {
    /// One that every table must have.
    pub fn required(name: &str, kind: SettingKind, description: &str) -> Self {
        Self { name: name.to_owned(), description: description.to_owned(), kind, default: None }
    }

    fn optional(name: &str, kind: SettingKind, default: Value, description: &str) -> Self {
        Self { default: Some(default), ..Self::required(name, kind, description) }
    }

    pub fn flag(name: &str, default: bool, description: &str) -> Self {
        Self::optional(name, SettingKind::Flag, Value::Flag(default), description)
    }

    pub fn integer(name: &str, default: i64, description: &str) -> Self {
        Self::optional(name, SettingKind::Integer, Value::Integer(default), description)
    }

    pub fn number(name: &str, default: f64, description: &str) -> Self {
        Self::optional(name, SettingKind::Number, Value::Number(default), description)
    }

    pub fn text(name: &str, default: &str, description: &str) -> Self {
        Self::optional(name, SettingKind::Text, Value::Text(default.to_owned()), description)
    }

    /// The first choice is the default.
    pub fn choice(name: &str, choices: &[&str], description: &str) -> Self {
        let default = Value::Text(choices.first().copied().unwrap_or_default().to_owned());
        Self::optional(name, SettingKind::Choice(owned(choices)), default, description)
    }

    /// `error` or `warning`, to be read with [`Settings::severity`].
    pub fn severity(name: &str, description: &str) -> Self {
        Self::choice(name, &["error", "warning"], description)
    }

    pub fn texts(name: &str, default: &[&str], description: &str) -> Self {
        Self::optional(name, SettingKind::Texts, Value::Texts(owned(default)), description)
    }

    pub fn table(name: &str, default: &[(&str, &[&str])], description: &str) -> Self {
        let rows = default.iter().map(|(name, texts)| ((*name).to_owned(), owned(texts))).collect();
        Self::optional(name, SettingKind::Table, Value::Table(rows), description)
    }
}

/// The host has checked kinds and filled in defaults, so these panic only for a setting that the manifest
/// does not declare with that kind.
impl Settings {
    #[track_caller]
    fn get<'a, T>(&'a self, name: &str, read: impl Fn(&'a Value) -> Option<T>) -> T {
        match self.values.iter().find(|(key, _)| key == name).and_then(|(_, value)| read(value)) {
            Some(value) => value,
            None => panic!("the manifest declares no setting `{name}` of this kind"),
        }
    }

    #[track_caller]
    pub fn flag(&self, name: &str) -> bool {
        self.get(name, |value| if let Value::Flag(flag) = value { Some(*flag) } else { None })
    }

    #[track_caller]
    pub fn integer(&self, name: &str) -> i64 {
        self.get(name, |value| if let Value::Integer(integer) = value { Some(*integer) } else { None })
    }

    #[track_caller]
    pub fn number(&self, name: &str) -> f64 {
        self.get(name, |value| if let Value::Number(number) = value { Some(*number) } else { None })
    }

    /// A text or a choice.
    #[track_caller]
    pub fn text(&self, name: &str) -> &str {
        self.get(name, |value| if let Value::Text(text) = value { Some(text) } else { None })
    }

    #[track_caller]
    pub fn severity(&self, name: &str) -> Severity {
        if self.text(name) == "warning" { Severity::Warning } else { Severity::Error }
    }

    #[track_caller]
    pub fn texts(&self, name: &str) -> &[String] {
        self.get(name, |value| if let Value::Texts(texts) = value { Some(texts) } else { None })
    }

    #[track_caller]
    pub fn table(&self, name: &str) -> &[(String, Vec<String>)] {
        self.get(name, |value| if let Value::Table(rows) = value { Some(rows) } else { None })
    }
}
