//! A text setting `X` that is declared beside a text setting `X_file` holds the contents of that file.

use crate::bindings::{Setting, SettingKind, Value};

pub struct FileSetting {
    /// The setting that takes the file's text. No table sets it, and no form shows it.
    pub text: String,
    /// The setting that names the file.
    pub file: String,
    /// The default of that.
    pub usual_path: Option<String>,
}

impl FileSetting {
    pub const SUFFIX: &str = "_file";

    pub(crate) fn among(declared: &[Setting]) -> Vec<Self> {
        let texts = || declared.iter().filter(|setting| matches!(setting.kind, SettingKind::Text));
        let pair = |file: &Setting| {
            let name = file.name.strip_suffix(Self::SUFFIX)?;
            let text = texts().find(|setting| setting.name == name)?;
            let usual_path = match &file.default {
                Some(Value::Text(path)) => Some(path.clone()),
                _ => None,
            };
            Some(Self { text: text.name.clone(), file: file.name.clone(), usual_path })
        };
        texts().filter_map(pair).collect()
    }
}
