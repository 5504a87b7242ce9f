//! SARIF 2.1.0, with all that GitHub's code scanning asks for.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::notes::{Level, Note};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// Code scanning refuses a result with no place, so one about the whole change goes where its rule is switched on.
const WHOLE_CHANGE: &str = "tripdeck.toml";

pub fn log(notes: &[Note], skipped: &[String]) -> Value {
    let (notices, findings): (Vec<&Note>, Vec<&Note>) =
        notes.iter().partition(|note| note.level == Level::Notice);
    let rules: IndexSet<&str> = findings.iter().map(|note| note.rule.as_str()).collect();
    let skipped = skipped.iter().map(|clause| format!("Skipped, since no agent runs here: {clause}."));
    let notifications: Vec<Value> = (notices.iter().map(|note| note.text.clone()).chain(skipped))
        .map(|text| json!({ "level": "note", "message": message(&text) }))
        .collect();
    let driver = json!({
        "name": "Tripdeck",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.iter().copied().map(rule).collect::<Vec<_>>(),
    });
    let run = json!({
        "tool": { "driver": driver },
        "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications }],
        "results": findings.iter().map(|note| result(note, rules.get_index_of(note.rule.as_str()))).collect::<Vec<_>>(),
    });
    json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] })
}

fn rule(name: &str) -> Value {
    json!({
        "id": name,
        "shortDescription": { "text": format!("A finding of {name}") },
        "fullDescription": { "text": format!("What {name} reports under the rules of the base branch.") },
        "help": { "text": "Fix the code. If a plugin's finding is wrong, `tripdeck waive --base` lets it through." },
    })
}

fn result(note: &Note, rule_index: Option<usize>) -> Value {
    let level = match note.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Waived | Level::Notice => "note",
    };
    let line = note.file.as_ref().and(note.line).unwrap_or(1).max(1);
    let place = json!({
        "artifactLocation": { "uri": uri(note.file.as_deref().unwrap_or(WHOLE_CHANGE)), "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": line },
    });
    let mut result = json!({
        "ruleId": note.rule,
        "ruleIndex": rule_index,
        "level": level,
        "message": message(&note.text),
        "locations": [{ "physicalLocation": place }],
        "suppressions": [],
    });
    if let Some(id) = &note.id {
        result["partialFingerprints"] = json!({ "tripdeckFinding/v1": id });
    }
    if note.level == Level::Waived {
        result["suppressions"] =
            json!([{ "kind": "external", "status": "accepted", "justification": note.text }]);
    }
    result
}

/// Braces would be placeholders, and `[text](address)` a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (") })
}

/// A path as a relative reference.
fn uri(path: &str) -> String {
    let byte = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    path.trim_start_matches('/').bytes().map(byte).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_has_a_place_and_text_stays_text() {
        let notes = [
            Note::own(Level::Error, Some(&"c:a b/é#%.py".to_owned()), "Use {0}, [not](https://x)".into()),
            Note { line: Some(7), ..Note::own(Level::Waived, None, "Fine.".into()) },
            Note::own(Level::Notice, None, "Unused.".into()),
        ];
        let run = &log(&notes, &[])["runs"][0];
        let [first, second] = run["results"].as_array().unwrap().as_slice() else { panic!("{run}") };
        let place = |result: &Value| {
            let place = &result["locations"][0]["physicalLocation"];
            json!([place["artifactLocation"]["uri"], place["region"]["startLine"]])
        };
        assert_eq!(place(first), json!(["c%3Aa%20b/%C3%A9%23%25.py", 1]));
        assert_eq!(first["message"]["text"], "Use {{0}}, [not] (https://x)");
        assert_eq!(place(second), json!(["tripdeck.toml", 1]));
        assert_eq!(second["suppressions"][0]["status"], "accepted");
        assert_eq!(run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"], "Unused.");
    }
}
