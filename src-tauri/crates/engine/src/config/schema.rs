//! Holds the published JSON Schema of `tripdeck.toml` to the types that read the file.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{Schema, json_schema};
use serde_json::{Value, json};

use super::Config;

pub(super) fn or_text(schema: &mut Schema) {
    *schema = json_schema!({ "anyOf": [{ "type": "string" }, schema] });
}

/// TOML has no null, and an editor should not offer one.
fn without_nulls(schema: &mut Schema) {
    if schema.get("default").is_some_and(|default| default.is_null() || default.is_object()) {
        schema.remove("default");
    }
    for (key, null) in [("type", json!("null")), ("anyOf", json!({ "type": "null" }))] {
        if let Some(kinds) = schema.get_mut(key).and_then(Value::as_array_mut) {
            kinds.retain(|kind| *kind != null);
        }
    }
}

#[test]
fn the_published_schema_is_that_of_the_configuration() {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(without_nulls));
    let mut schema = settings.into_generator().into_root_schema_for::<Config>();
    schema.insert("title".to_owned(), super::FILE_NAME.into());
    let path = std::path::Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap())
        .join("../../../docs/tripdeck.schema.json");
    if std::env::var_os("TRIPDECK_REWRITE").is_some() {
        std::fs::write(&path, serde_json::to_string_pretty(&schema).unwrap()).unwrap();
    }
    let published: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(published, schema.to_value(), "`npm run generate` writes it again");
}
