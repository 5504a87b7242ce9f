//! The Agent Client Protocol driver: one process, one session, one prompt.
//!
//! Tripdeck offers neither files nor terminals. Clients use their own tools, inside the sandbox, and
//! ask for permission as far as they can be made to.

mod effort;
mod errors;
mod login;
mod steering;
mod stream;
mod transport;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    CancelNotification, ContentBlock, Implementation, InitializeRequest, NewSessionRequest, PromptRequest,
    RequestPermissionRequest, SessionId, SessionNotification, SetSessionConfigOptionRequest,
    SetSessionModeRequest, StopReason, TextContent,
};
use agent_client_protocol::{Agent, Client, on_receive_notification, on_receive_request};
use tokio::process::{ChildStdin, ChildStdout};

use crate::clients::{Session, Wishes};
use crate::process::{relay, with_output};
use crate::{Ending, EntryKind, Launch, Observer, Outcome, Preset, Rules, Tail};
use effort::Choice;
pub use login::{Login, LoginState, check_login};
pub use steering::Notes;
use stream::Stream;

/// How long a client gets to wind down before its process tree is killed.
const GRACE: Duration = Duration::from_secs(1);
/// How often a client that stops at a refusal is told to go on.
const NUDGES: usize = 5;

/// Held from a known client's start until it has a session. They fill their caches and migrate their state
/// unguarded, and OpenCode crashes when two do so at once.
static STARTING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

#[derive(Clone)]
struct Shared(Arc<Mutex<Stream>>);

impl Shared {
    fn stream(&self) -> MutexGuard<'_, Stream> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) async fn run(
    preset: Option<&Preset>,
    wishes: &Wishes,
    mut launch: Launch,
    prompt: &str,
    notes: Notes,
    rules: Arc<dyn Rules>,
    observer: Arc<dyn Observer>,
) -> Outcome {
    let session = match preset.map_or_else(|| Ok(Session::plain(wishes)), |preset| preset.session(wishes)) {
        Ok(session) => session,
        Err(fault) => {
            let ending = Ending::Unavailable(format!("cannot start: {fault}"));
            return Outcome { ending, tokens: None, violations: Vec::new() };
        }
    };
    launch.command.extend(session.arguments.iter().map(Into::into));
    launch.env.extend(session.env.iter().map(|(name, value)| (name.into(), Some(value.into()))));
    let shared = Shared(Arc::new(Mutex::new(Stream::new(rules, observer.clone(), session.commands_off))));
    let starting = Mutex::new(if preset.is_some() { Some(STARTING.lock().await) } else { None });
    let diagnostics = Tail::default();
    let ending = match launch.spawn() {
        Err(ending) => ending,
        Ok((mut process, stdin, stdout, stderr)) => {
            let talk = Talk {
                launch: &launch,
                session: &session,
                effort: wishes.effort.as_deref(),
                observer: &*observer,
                prompt,
                notes: notes.into(),
                shared: &shared,
                starting,
                id: OnceLock::new(),
            };
            let life = async {
                let spoken = tokio::select! {
                    biased;
                    ending = talk.connect(stdin, stdout, observer.clone()) => Some(ending),
                    // Its last answer may still be in the pipe, and a child may hold the pipe open.
                    () = async { process.exit().await; tokio::time::sleep(GRACE).await } => None,
                };
                // Its input is closed by now, which is a client's cue to save its state and leave.
                let exit = tokio::time::timeout(GRACE, process.exit()).await;
                process.kill_tree().await;
                match (spoken, exit) {
                    (None | Some(Ending::Failed(_)), Ok(Ending::Failed(how))) => Ending::Failed(how),
                    (Some(ending), _) => ending,
                    (None, _) => Ending::Failed("exited before its turn was over".to_owned()),
                }
            };
            with_output(life, relay(stderr, &diagnostics)).await
        }
    };
    // Clients log freely while all is well.
    if !matches!(ending, Ending::Finished | Ending::Cancelled) {
        observer.say(EntryKind::Output, &diagnostics.into_text());
    }
    let stream = shared.stream();
    let ending = match ending {
        Ending::Limited(words, _) => Ending::Limited(words, stream.limit_resets_at),
        other => other,
    };
    Outcome { ending, tokens: stream.tokens, violations: stream.violations() }
}

fn greeting() -> InitializeRequest {
    InitializeRequest::new(ProtocolVersion::V1)
        .client_info(Implementation::new("tripdeck", env!("CARGO_PKG_VERSION")))
}

struct Talk<'a> {
    launch: &'a Launch,
    session: &'a Session,
    effort: Option<&'a str>,
    observer: &'a dyn Observer,
    prompt: &'a str,
    notes: tokio::sync::Mutex<Notes>,
    shared: &'a Shared,
    starting: Mutex<Option<tokio::sync::MutexGuard<'static, ()>>>,
    id: OnceLock<SessionId>,
}

impl Talk<'_> {
    async fn connect(&self, stdin: ChildStdin, stdout: ChildStdout, observer: Arc<dyn Observer>) -> Ending {
        // Launchers print banners where the protocol should be.
        let limits = self.shared.clone();
        let lines = transport::over(stdin, stdout, move |line| {
            if !transport::is_message(line) {
                observer.say(EntryKind::Output, &format!("{line}\n"));
            } else if line.contains("rate_limit_event") {
                limits.stream().note_limit(line);
            }
        });
        let updates = self.shared.clone();
        let requests = self.shared.clone();
        let connected = Client
            .v1()
            .on_receive_notification(
                async move |notification: SessionNotification, _| {
                    updates.stream().update(notification.update);
                    Ok(())
                },
                on_receive_notification!(),
            )
            .on_receive_request(
                async move |request: RequestPermissionRequest, responder, _| {
                    let answer = requests.stream().permit(request);
                    responder.respond(answer)
                },
                on_receive_request!(),
            )
            .connect_with(lines, async |agent: ConnectionTo<Agent>| Ok(self.interruptible(&agent).await));
        // A client that stops reading would otherwise keep the connection from closing.
        let overdue = async {
            let ending = self.launch.interruption().await;
            tokio::time::sleep(2 * GRACE).await;
            ending
        };
        tokio::select! {
            result = connected => result.unwrap_or_else(|error| errors::classify(&error)),
            ending = overdue => ending,
        }
    }

    async fn interruptible(&self, agent: &ConnectionTo<Agent>) -> Ending {
        let conversation = self.converse(agent);
        tokio::pin!(conversation);
        let interruption = tokio::select! {
            result = &mut conversation => return result.unwrap_or_else(|error| errors::classify(&error)),
            ending = self.launch.interruption() => ending,
        };
        if let Some(id) = self.id.get()
            && agent.send_notification(CancelNotification::new(id.clone())).is_ok()
        {
            // The answer to a cancelled prompt carries what it cost.
            let _ = tokio::time::timeout(GRACE, conversation).await;
        }
        interruption
    }

    async fn converse(&self, agent: &ConnectionTo<Agent>) -> agent_client_protocol::Result<Ending> {
        let steers = steering::is_offered(&agent.send_request(greeting()).block_task().await?);
        let meta = self.session.meta.as_ref().and_then(|meta| meta.as_object().cloned());
        let request = NewSessionRequest::new(self.launch.folder.clone()).meta(meta);
        let opened = agent.send_request(request).block_task().await?;
        let mut options = opened.config_options.unwrap_or_default();
        let id = self.id.get_or_init(|| opened.session_id);
        self.starting.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(mode) = self.session.mode {
            agent.send_request(SetSessionModeRequest::new(id.clone(), mode)).block_task().await?;
        }
        if let Some(model) = &self.session.model_option {
            let request = SetSessionConfigOptionRequest::new(id.clone(), "model", model.as_str());
            match agent.send_request(request).block_task().await {
                // Each model has levels of effort of its own.
                Ok(answer) => options = answer.config_options,
                Err(error) => {
                    return Ok(Ending::Unavailable(format!(
                        "did not accept the model {model}: {}",
                        errors::words(&error)
                    )));
                }
            }
        }
        if let Some(effort) = self.effort {
            match effort::choose(&options, effort) {
                Choice::Set(option, level) => {
                    agent
                        .send_request(SetSessionConfigOptionRequest::new(id.clone(), option, level.as_str()))
                        .block_task()
                        .await?;
                    self.observer.say(EntryKind::Note, &format!("Its effort is {level}."));
                }
                Choice::Unknown(levels) => {
                    return Ok(Ending::Unavailable(format!(
                        "has no effort `{effort}`. It has: {}",
                        levels.join(", ")
                    )));
                }
                Choice::NotOffered => self
                    .observer
                    .say(EntryKind::Note, "It offers no choice of effort for this model, and uses its own."),
            }
        }
        let mut text = self.prompt.to_owned();
        for _ in 0..=NUDGES {
            let request = PromptRequest::new(id.clone(), vec![ContentBlock::Text(TextContent::new(text))]);
            let answering = agent.send_request(request).block_task();
            let mut notes = self.notes.lock().await;
            let answer = tokio::select! {
            answer = answering => answer?,
            never = steering::pass_on(agent, id, &mut notes, self.observer), if steers => match never {},
            };
            let mut stream = self.shared.stream();
            if let Some(usage) = answer.usage {
                *stream.tokens.get_or_insert(0) += usage.total_tokens;
            }
            let refusal = stream.last_refusal.take();
            text = match (answer.stop_reason, refusal) {
                _ if stream.provider_failed => return Ok(errors::of_provider(&stream.last_chunk)),
                (_, Some(reason))
                    if self.session.stops_when_refused && !self.launch.cancel.is_cancelled() =>
                {
                    format!("That call was refused: {reason} Go on with the task without it.")
                }
                (StopReason::EndTurn, _) => return Ok(Ending::Finished),
                (other, _) => return Ok(Ending::Failed(format!("ended its turn early ({other:?})"))),
            };
        }
        Ok(Ending::Failed("kept making calls that were refused".to_owned()))
    }
}
