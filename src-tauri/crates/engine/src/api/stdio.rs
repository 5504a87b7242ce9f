//! `serve --stdio`: the API as JSON-RPC 2.0, with one message on each line.
//!
//! Requests are answered side by side, so that `stop` can reach a merge. Events are notifications of the method `event`.

use std::io::{BufRead, Read, Write};

use serde_json::{Value, json};

use super::Session;
use crate::sys::{Code, Host, Problem, Result};

/// Enough for the most attachments that a run takes.
const LONGEST_LINE: u64 = 600 * 1024 * 1024;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const UNKNOWN_METHOD: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
/// Any other failure. Its `data` has the code, the hint and the suggestions.
const PROBLEM: i32 = -32000;

/// Returns when the input has ended and every request is answered.
pub fn serve_stdio(host: Host) -> Result<()> {
    let session =
        Session::new(host, |event| send(&json!({ "jsonrpc": "2.0", "method": "event", "params": event })));
    let session = &session;
    let mut input = std::io::stdin().lock();
    std::thread::scope(|scope| {
        loop {
            let mut line = Vec::new();
            let read = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            match read
                .map_err(|error| Problem::new(Code::System, format!("The input cannot be read: {error}.")))?
                as u64
            {
                0 => return Ok(()),
                LONGEST_LINE => {
                    return Err(Problem::new(
                        Code::BadRequest,
                        format!("A message is over {} MB.", LONGEST_LINE >> 20),
                    ));
                }
                _ if line.trim_ascii().is_empty() => {}
                _ => {
                    scope.spawn(move || answer_line(session, &line).as_ref().map(send));
                }
            }
        }
    })
}

fn send(message: &Value) {
    // A client that has gone also closes the input, which ends the server.
    let _ = writeln!(std::io::stdout().lock(), "{message}");
}

/// `None` for a notification.
fn answer_line(session: &Session, line: &[u8]) -> Option<Value> {
    match serde_json::from_slice(line) {
        Err(error) => Some(failure(Value::Null, PARSE_ERROR, &format!("This is not JSON: {error}."))),
        Ok(Value::Array(batch)) if !batch.is_empty() => {
            let answers: Vec<Value> =
                batch.into_iter().filter_map(|message| answer(session, message)).collect();
            if answers.is_empty() { None } else { Some(answers.into()) }
        }
        Ok(message) => answer(session, message),
    }
}

fn answer(session: &Session, mut message: Value) -> Option<Value> {
    let id = message.get("id").cloned();
    let params = message.get_mut("params").map(Value::take).unwrap_or_default();
    let (Some("2.0"), Some(method)) = (message["jsonrpc"].as_str(), message["method"].as_str()) else {
        let cause = "A request is an object with \"jsonrpc\": \"2.0\" and a \"method\".";
        return Some(failure(id.unwrap_or_default(), INVALID_REQUEST, cause));
    };
    let outcome = session.dispatch(method, params);
    let id = id?;
    Some(match outcome {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(problem) => {
            let code = match problem.code {
                Code::UnknownMethod => UNKNOWN_METHOD,
                Code::BadRequest => INVALID_PARAMS,
                _ => PROBLEM,
            };
            let mut answer = failure(id, code, &problem.message);
            answer["error"]["data"] = json!(problem);
            answer
        }
    })
}

fn failure(id: Value, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer_to(line: &str) -> Option<Value> {
        let home = tempfile::tempdir().unwrap();
        answer_line(&Session::new(Host::in_folder(home.path()), |_| {}), line.as_bytes())
    }

    #[test]
    fn each_kind_of_bad_message_gets_its_own_code() {
        for (line, code) in [
            ("{", PARSE_ERROR),
            ("[]", INVALID_REQUEST),
            ("7", INVALID_REQUEST),
            (r#"{"id":1,"method":"hello"}"#, INVALID_REQUEST),
            (r#"{"jsonrpc":"2.0","id":1,"method":"nothing"}"#, UNKNOWN_METHOD),
            (r#"{"jsonrpc":"2.0","id":1,"method":"repository"}"#, INVALID_PARAMS),
            (r#"{"jsonrpc":"2.0","id":1,"method":"hello","params":{"x":1}}"#, INVALID_PARAMS),
            (r#"{"jsonrpc":"2.0","id":1,"method":"repository","params":{"folder":"."}}"#, INVALID_PARAMS),
            (r#"{"jsonrpc":"2.0","id":1,"method":"remove_plugin","params":{"name":"none"}}"#, PROBLEM),
        ] {
            assert_eq!(answer_to(line).unwrap()["error"]["code"], code, "{line}");
        }
    }

    #[test]
    fn a_notification_gets_no_answer_and_a_batch_gets_one_for_each_request() {
        assert_eq!(answer_to(r#"{"jsonrpc":"2.0","method":"hello"}"#), None);
        let batch = r#"[{"jsonrpc":"2.0","id":"a","method":"hello"},{"jsonrpc":"2.0","method":"hello"}]"#;
        let answers = answer_to(batch).unwrap();
        assert_eq!(answers.as_array().unwrap().len(), 1);
        assert_eq!((&answers[0]["id"], &answers[0]["result"]["version"]), (&json!("a"), &json!(1)));
    }
}
