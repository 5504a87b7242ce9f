//! Runs that other tools wrote, from the folder that `TRIPDECK_CORPUS` names.

mod adoption;
mod mailboxes;
mod trips;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::project::required_variable;

fn corpus(path: &str) -> PathBuf {
    required_variable("TRIPDECK_CORPUS").join(path)
}

/// Each run of a kind by its name, with the keys and values that the corpus expects of it.
fn expectations(kind: &str) -> Vec<(String, Vec<(String, Value)>)> {
    let value = |key: &str, text: &str| match (key, text) {
        ("directions" | "models" | "designs", _) => {
            text.split(',').filter_map(|number| number.parse::<u32>().ok()).collect()
        }
        (_, "none") => Value::Null,
        (_, "unknown") if kind == "trip" => Value::Null,
        _ => text.parse::<u32>().map_or_else(|_| json!(text), Value::from),
    };
    let facts = |cell: &str| {
        let pairs = cell.split(' ').filter_map(|fact| fact.split_once('='));
        pairs.map(|(key, text)| (key.to_owned(), value(key, text))).collect()
    };
    let table = std::fs::read_to_string(corpus("EXPECT.tsv")).unwrap();
    let rows = table.lines().map(|row| row.split('\t').collect::<Vec<_>>()).filter(|row| row[1] == kind);
    let runs: Vec<_> = rows.map(|row| (row[0].to_owned(), facts(row[2]))).collect();
    assert!(!runs.is_empty());
    runs
}
