//! Trips that other tools wrote read as they should.

use serde_json::{Value, json};

use crate::project::*;

fn expected(key: &str, text: &str) -> Value {
    match (key, text) {
        ("directions" | "models" | "designs", _) => {
            text.split(',').filter_map(|number| number.parse::<u32>().ok()).collect()
        }
        (_, "none" | "unknown") => Value::Null,
        _ => text.parse::<u32>().map_or_else(|_| json!(text), Value::from),
    }
}

#[test]
fn every_trip_in_the_corpus_reads_as_expected_even_outside_git() {
    let (project, corpus) = (Project::bare(), required_variable("TRIPDECK_CORPUS"));
    let table = std::fs::read_to_string(corpus.join("EXPECT.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|row| row.split('\t').collect()).collect();
    let trips: Vec<_> = rows.iter().filter(|row| row[1] == "trip").collect();
    assert!(!trips.is_empty());
    for row in trips {
        let folder = corpus.join("trips").join(row[0]);
        let shown = project.run(&["show", folder.to_str().unwrap(), "--json"]).exits(0).json();
        for (key, text) in
            row[2].split(' ').filter_map(|fact| fact.split_once('=')).filter(|(key, _)| *key != "step_raw")
        {
            assert_eq!(shown["trip"][key], expected(key, text), "{} {key}", row[0]);
        }
        project.run(&["show", folder.to_str().unwrap()]).exits(0);
    }
}
