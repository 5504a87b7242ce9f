//! Gets the user's notes into a turn that is running, through the extension `_session/steering`.

use std::convert::Infallible;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{InitializeResponse, SessionId};
use agent_client_protocol::{Agent, UntypedMessage};
use serde_json::json;

use crate::{EntryKind, Observer};

pub type Notes = tokio::sync::mpsc::UnboundedReceiver<String>;

pub(super) fn is_offered(greeting: &InitializeResponse) -> bool {
    greeting.meta.as_ref().and_then(|meta| meta.get("steering")).is_some_and(|it| it["supported"] == true)
}

/// Goes on until it is dropped. A note that the client does not take still reaches the next turn.
pub(super) async fn pass_on(
    agent: &ConnectionTo<Agent>,
    session: &SessionId,
    notes: &mut Notes,
    observer: &dyn Observer,
) -> Infallible {
    while let Some(note) = notes.recv().await {
        let params = json!({
            "sessionId": session,
            "prompt": [{ "type": "text", "text": format!("A note from the user. Take it into account, and finish your turn:\n\n{note}") }],
            // A client whose turn has just ended would otherwise begin another.
            "_meta": { "steering": { "idleBehavior": "promptRequired" } },
        });
        let request = UntypedMessage { method: "_session/steering".to_owned(), params };
        if agent.send_request(request).block_task().await.is_ok_and(|answer| answer["outcome"] == "injected")
        {
            observer.say(EntryKind::Note, &format!("Your note has reached this turn: {note}"));
        }
    }
    std::future::pending().await
}
