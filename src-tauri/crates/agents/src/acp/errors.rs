//! Tells errors that another attempt may get past from those that it cannot.
//!
//! That there was an error is taken from codes and structured fields alone. An agent's own words may
//! mention a rate limit innocently.

use agent_client_protocol::Error;

use crate::Ending;

const AUTHENTICATION_REQUIRED: i32 = -32000;

pub(super) fn classify(error: &Error) -> Ending {
    let field = |name| error.data.as_ref().and_then(|data| data[name].as_str());
    let kind = field("errorKind").or(field("codexErrorInfo")).or(field("errorName"));
    match (i32::from(error.code), kind) {
        (AUTHENTICATION_REQUIRED | 401 | 403, _)
        | (_, Some("authentication_failed" | "oauth_org_not_allowed")) => refused(&words(error)),
        (402, _) | (_, Some("billing_error" | "account_on_hold")) => unpaid(&words(error)),
        (_, Some("model_not_found")) => unknown_model(&words(error)),
        (_, Some("verification_required")) => refused(&words(error)),
        (_, Some("APIError")) => of_provider(&words(error)),
        (429, _) | (_, Some("rate_limit" | "usageLimitExceeded")) => Ending::Limited(words(error), None),
        _ => Ending::Failed(format!("failed: {}", words(error))),
    }
}

fn refused(said: &str) -> Ending {
    Ending::Unavailable(format!("is not logged in, or its key was refused: {said}"))
}

fn unpaid(said: &str) -> Ending {
    Ending::Unavailable(format!("was refused for a billing reason: {said}"))
}

fn unknown_model(said: &str) -> Ending {
    Ending::Unavailable(format!("asks for a model that its provider does not offer it: {said}"))
}

/// Codex and OpenCode report that their provider failed, and leave the kind to the provider's own message.
pub(super) fn of_provider(said: &str) -> Ending {
    let said = strip_ansi_escapes::strip_str(said.trim());
    let plain = format!(" {} ", said.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
    let has = |marks: &[&str]| marks.iter().any(|mark| plain.contains(mark));
    // A rate limit's message may link to a billing page, and a spent balance's speaks of a quota.
    if has(&["rate limit", "usage limit"]) {
        Ending::Limited(said, None)
    } else if has(&[" 402 ", "billing", "credit balance", "insufficient"]) {
        unpaid(&said)
    } else if has(&[" 429 ", "too many requests", "quota"]) {
        Ending::Limited(said, None)
    } else if has(&["model not found"]) {
        unknown_model(&said)
    } else if has(&[" 401 ", " 403 ", "unauthorized", "authentication", "api key"]) {
        refused(&said)
    } else {
        Ending::Failed(format!("got an error from its model provider: {said}"))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_providers_message_tells_a_limit_from_a_bill_a_login_and_a_fault() {
        let kind = |said| match of_provider(said) {
            Ending::Limited(..) => "limit",
            Ending::Unavailable(how) if how.contains("billing reason") => "bill",
            Ending::Unavailable(_) => "login",
            _ => "fault",
        };
        assert_eq!(kind("last status: 429 Too Many Requests"), "limit");
        assert_eq!(kind("rate_limit_error: see the billing page to raise it"), "limit");
        assert_eq!(kind("429: the quota is spent; check your billing"), "bill");
        assert_eq!(kind("invalid x-api-key"), "login");
        assert_eq!(kind("status 500, request 14290"), "fault");
    }

    #[test]
    fn an_unknown_model_and_an_account_on_hold_are_not_tried_again() {
        for kind in ["model_not_found", "account_on_hold"] {
            let error = Error::new(-32603, "Internal error").data(serde_json::json!({ "errorKind": kind }));
            assert!(matches!(classify(&error), Ending::Unavailable(_)), "{kind}");
        }
        assert!(matches!(of_provider(r#"404 {"code": "model_not_found"}"#), Ending::Unavailable(_)));
    }

    #[test]
    fn words_alone_make_no_limit() {
        let error = Error::new(-32603, "a tool failed on line 429: rate limit");
        assert!(matches!(classify(&error), Ending::Failed(_)));
    }
}
