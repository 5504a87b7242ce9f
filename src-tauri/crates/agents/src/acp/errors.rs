//! Tells errors that another attempt may get past from those that it cannot.
//!
//! Only codes and structured fields count. An agent's own words may mention a rate limit innocently.

use agent_client_protocol::Error;

use crate::Ending;

const AUTHENTICATION_REQUIRED: i32 = -32000;

pub(super) fn classify(error: &Error) -> Ending {
    let field = |name| error.data.as_ref().and_then(|data| data[name].as_str());
    let kind = field("errorKind").or(field("codexErrorInfo"));
    match (i32::from(error.code), kind) {
        (AUTHENTICATION_REQUIRED | 401 | 403, _) | (_, Some("authentication_failed" | "billing_error")) => {
            Ending::Unavailable(format!("is not logged in, or its key was refused: {}", words(error)))
        }
        (429, _) | (_, Some("rate_limit" | "usageLimitExceeded")) => Ending::Limited(words(error), None),
        _ => Ending::Failed(format!("failed: {}", words(error))),
    }
}

pub(super) fn words(error: &Error) -> String {
    let details = error
        .data
        .as_ref()
        .and_then(|data| data.as_str().or(data["details"].as_str()).or(data["message"].as_str()));
    let text =
        details.map_or_else(|| error.message.clone(), |details| format!("{} ({details})", error.message));
    strip_ansi_escapes::strip_str(text)
}
