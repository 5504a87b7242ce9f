//! Holds a plugin's table against the settings that its manifest declares.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::bindings::{Setting, SettingKind, Value};
use crate::{Fault, Settings};

/// The keys of a plugin's table that say where it comes from.
pub const RESERVED_KEYS: [&str; 2] = ["source", "sha256"];

pub type Table = BTreeMap<String, Json>;

#[derive(Debug, thiserror::Error)]
pub enum BadSettings {
    #[error("there is no setting `{name}`")]
    Unknown { name: String, known: Vec<String> },
    #[error("the setting `{name}` is missing")]
    Missing { name: String, expected: String },
    #[error("the setting `{name}` is not {expected}")]
    WrongKind { name: String, expected: String },
    /// By the plugin's own check.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Fault(#[from] Fault),
}

pub(crate) fn read(declared: &[Setting], table: &Table) -> Result<Settings, BadSettings> {
    let known: Vec<String> = declared.iter().map(|setting| setting.name.clone()).collect();
    if let Some(name) = table.keys().find(|name| !known.contains(name)) {
        return Err(BadSettings::Unknown { name: name.clone(), known });
    }
    let value = |setting: &Setting| {
        let name = setting.name.clone();
        let expected = expectation(&setting.kind);
        let value = match table.get(&name) {
            Some(given) => from_json(&setting.kind, given).ok_or(BadSettings::WrongKind { name, expected }),
            None => setting.default.clone().ok_or(BadSettings::Missing { name, expected }),
        };
        value.map(|value| (setting.name.clone(), value))
    };
    Ok(Settings { values: declared.iter().map(value).collect::<Result<_, _>>()? })
}

pub(crate) fn check_declared(declared: &[Setting]) -> Result<(), String> {
    for (index, Setting { name, kind, default, .. }) in declared.iter().enumerate() {
        if name.is_empty() || RESERVED_KEYS.contains(&name.as_str()) {
            return Err(format!("a setting may not be called `{name}`"));
        }
        if declared[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(format!("two settings are called `{name}`"));
        }
        if default.as_ref().is_some_and(|value| from_json(kind, &to_json(value)).is_none()) {
            return Err(format!("the default of `{name}` is not {}", expectation(kind)));
        }
    }
    Ok(())
}

pub(crate) fn schema(declared: &[Setting]) -> Json {
    let property = |setting: &Setting| {
        let texts = json!({ "type": "array", "items": { "type": "string" } });
        let mut property = match &setting.kind {
            SettingKind::Flag => json!({ "type": "boolean" }),
            SettingKind::Integer => json!({ "type": "integer" }),
            SettingKind::Number => json!({ "type": "number" }),
            SettingKind::Text => json!({ "type": "string" }),
            SettingKind::Choice(choices) => json!({ "type": "string", "enum": choices }),
            SettingKind::Texts => texts,
            SettingKind::Table => json!({ "type": "object", "additionalProperties": texts }),
        };
        property["description"] = json!(setting.description);
        if let Some(default) = &setting.default {
            property["default"] = to_json(default);
        }
        (setting.name.clone(), property)
    };
    let required = declared.iter().filter(|setting| setting.default.is_none());
    json!({
        "type": "object",
        "additionalProperties": false,
        "properties": declared.iter().map(property).collect::<Table>(),
        "required": required.map(|setting| &setting.name).collect::<Vec<_>>(),
        "x-order": declared.iter().map(|setting| &setting.name).collect::<Vec<_>>(),
    })
}

fn expectation(kind: &SettingKind) -> String {
    match kind {
        SettingKind::Flag => "true or false".to_owned(),
        SettingKind::Integer => "a whole number".to_owned(),
        SettingKind::Number => "a number".to_owned(),
        SettingKind::Text => "a text".to_owned(),
        SettingKind::Choice(choices) => format!("one of {choices:?}"),
        SettingKind::Texts => r#"a list of strings, as in ["a", "b"]"#.to_owned(),
        SettingKind::Table => r#"a table of lists, as in { name = ["a", "b"] }"#.to_owned(),
    }
}

fn from_json(kind: &SettingKind, json: &Json) -> Option<Value> {
    let text = |json: &Json| json.as_str().map(str::to_owned);
    let texts = |json: &Json| json.as_array()?.iter().map(text).collect::<Option<Vec<_>>>();
    match kind {
        SettingKind::Flag => json.as_bool().map(Value::Flag),
        SettingKind::Integer => json.as_i64().map(Value::Integer),
        SettingKind::Number => json.as_f64().map(Value::Number),
        SettingKind::Text => text(json).map(Value::Text),
        SettingKind::Choice(choices) => text(json).filter(|text| choices.contains(text)).map(Value::Text),
        SettingKind::Texts => texts(json).map(Value::Texts),
        SettingKind::Table => {
            let rows = json.as_object()?.iter().map(|(name, list)| Some((name.clone(), texts(list)?)));
            rows.collect::<Option<_>>().map(Value::Table)
        }
    }
}

fn to_json(value: &Value) -> Json {
    match value {
        Value::Flag(flag) => json!(flag),
        Value::Integer(integer) => json!(integer),
        Value::Number(number) => json!(number),
        Value::Text(text) => json!(text),
        Value::Texts(texts) => json!(texts),
        Value::Table(rows) => json!(rows.iter().cloned().collect::<BTreeMap<_, _>>()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setting(name: &str, kind: SettingKind, default: Option<Value>) -> Setting {
        Setting { name: name.to_owned(), description: "About it".to_owned(), kind, default }
    }

    fn declared() -> Vec<Setting> {
        let modes = SettingKind::Choice(vec!["ask".into(), "deny".into()]);
        vec![
            setting("paths", SettingKind::Texts, None),
            setting("mode", modes, Some(Value::Text("deny".into()))),
            setting("limit", SettingKind::Integer, Some(Value::Integer(3))),
            setting("sections", SettingKind::Table, Some(Value::Table(Vec::new()))),
        ]
    }

    fn given(table: Json) -> Result<Settings, BadSettings> {
        read(&declared(), &serde_json::from_value(table).unwrap())
    }

    #[test]
    fn defaults_fill_what_the_table_leaves_out() {
        let settings = given(json!({ "paths": ["a"], "sections": { "design": ["Risks"] } })).unwrap();
        let values: Vec<Json> = settings.values.iter().map(|(_, value)| to_json(value)).collect();
        assert_eq!(json!(values), json!([["a"], "deny", 3, { "design": ["Risks"] }]));
    }

    #[test]
    fn a_mistake_names_its_setting() {
        for (table, expected) in [
            (json!({}), "`paths` is missing"),
            (json!({ "path": [] }), "no setting `path`"),
            (json!({ "paths": "a" }), "`paths` is not a list of strings"),
            (json!({ "paths": [1] }), "`paths` is not a list of strings"),
            (json!({ "paths": [], "mode": "Ask" }), r#"one of ["ask", "deny"]"#),
            (json!({ "paths": [], "limit": 1.5 }), "`limit` is not a whole number"),
            (json!({ "paths": [], "sections": { "design": "Risks" } }), "a table of lists"),
        ] {
            let said = given(table).unwrap_err().to_string();
            assert!(said.contains(expected), "{said}");
        }
    }

    #[test]
    fn a_manifest_cannot_declare_what_no_table_could_hold() {
        let flag = |name| setting(name, SettingKind::Flag, None);
        assert!(check_declared(&declared()).is_ok());
        assert!(check_declared(&[flag("sha256")]).is_err());
        assert!(check_declared(&[flag("a"), flag("a")]).is_err());
        assert!(check_declared(&[setting("a", SettingKind::Flag, Some(Value::Integer(1)))]).is_err());
    }

    #[test]
    fn the_schema_says_what_is_required_and_in_which_order() {
        let schema = schema(&declared());
        assert_eq!(schema["required"], json!(["paths"]));
        assert_eq!(schema["x-order"], json!(["paths", "mode", "limit", "sections"]));
        let mode = json!({ "type": "string", "enum": ["ask", "deny"], "default": "deny", "description": "About it" });
        assert_eq!(schema["properties"]["mode"], mode);
    }
}
