//! Asks a client whether it is logged in, by opening a session. No prompt is sent, so it costs nothing.

use std::time::Duration;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::NewSessionRequest;
use agent_client_protocol::{Agent, Client};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use tokio::sync::watch;

use super::{errors, greeting, transport};
use crate::process::{relay, with_output};
use crate::{Ending, Launch, Tail};

/// How long after the session a client's word on its login may come, where it has promised one.
const STATUS_PATIENCE: Duration = Duration::from_secs(6);
const LOG_IN: &str = "Start it once in a terminal, and log in there";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Login {
    pub state: LoginState,
    /// What the client said, or why nothing is known.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum LoginState {
    LoggedIn,
    LoggedOut,
    Unknown,
}

impl Login {
    pub fn new(state: LoginState, detail: &str) -> Self {
        Self { state, detail: strip_ansi_escapes::strip_str(detail) }
    }

    /// Claude Code and Codex announce their login in a notification of their own.
    fn announced(line: &str) -> Option<Self> {
        let message: Value = serde_json::from_str(line).ok()?;
        let status =
            &Some(&message).filter(|it| it["method"] == "_auth/status_update")?["params"]["authStatus"];
        Some(match status["kind"].as_str()? {
            "none" => Self::new(LoginState::LoggedOut, LOG_IN),
            _ => Self::new(LoginState::LoggedIn, status["label"].as_str()?),
        })
    }
}

pub async fn check_login(launch: &Launch) -> Login {
    let unknown = |how: &str| Login::new(LoginState::Unknown, &format!("It {how}"));
    let (mut process, stdin, stdout, stderr) = match launch.spawn() {
        Ok(started) => started,
        Err(_) => return unknown("could not be started"),
    };
    let (announce, mut announced) = watch::channel(None);
    let lines = transport::over(stdin, stdout, move |line| {
        Login::announced(line).map(|login| announce.send_replace(Some(login)));
    });
    let ask = Client.v1().connect_with(lines, async |agent: ConnectionTo<Agent>| {
        let abilities = agent.send_request(greeting()).block_task().await?.agent_capabilities;
        agent.send_request(NewSessionRequest::new(launch.folder.clone())).block_task().await?;
        if abilities.meta.is_some_and(|meta| meta.contains_key("authStatus")) {
            let _ = tokio::time::timeout(STATUS_PATIENCE, announced.wait_for(Option::is_some)).await;
        }
        Ok(announced.borrow().clone())
    });
    let life = async {
        let login = tokio::select! {
            answer = ask => match answer {
                Ok(login) => login.unwrap_or_else(|| unknown("opens a session, and does not say with which login")),
                Err(error) if matches!(errors::classify(&error), Ending::Unavailable(_)) => {
                    Login::new(LoginState::LoggedOut, LOG_IN)
                }
                Err(error) => unknown(&format!("failed: {}", errors::words(&error))),
            },
            _ = launch.interruption() => unknown("gave no answer in time"),
        };
        process.kill_tree().await;
        login
    };
    with_output(life, relay(stderr, &Tail::default())).await
}
