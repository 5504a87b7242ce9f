//! Follows a session's updates, and answers its permission requests from the role's rules.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    RequestPermissionResponse, SelectedPermissionOutcome, SessionUpdate, ToolCallContent, ToolCallStatus,
    ToolCallUpdate, ToolKind,
};
use serde_json::Value;

use crate::{Action, EntryKind, Observer, Rules, ToolCall};

/// A tool's result is shown up to this many characters; the agent saw all of it.
const SHOWN_OUTPUT: usize = 4000;

pub(super) struct Stream {
    rules: Arc<dyn Rules>,
    observer: Arc<dyn Observer>,
    commands_off: bool,
    calls: BTreeMap<String, Call>,
    pub tokens: Option<u64>,
    /// The reason, if the last thing that the agent tried was refused.
    pub last_refusal: Option<String>,
    /// Codex reports a provider's error here, and then ends its turn as if all were well.
    pub provider_failed: bool,
    /// The start of the last piece of a message, which after such an error is the error.
    pub last_chunk: String,
    /// When the limit ends that Claude Code has reported as reached, in seconds since 1970.
    pub limit_resets_at: Option<i64>,
}

/// A tool call, pieced together from its updates.
#[derive(Default)]
struct Call {
    kind: ToolKind,
    title: String,
    command: Option<String>,
    /// The MCP server whose tool it is.
    server: Option<String>,
    paths: Vec<PathBuf>,
    status: ToolCallStatus,
    shown: bool,
    refused: bool,
}

impl Call {
    fn request(&self) -> ToolCall {
        let action = match self.kind {
            _ if let Some(server) = &self.server => Action::Mcp(server.clone()),
            ToolKind::Read | ToolKind::Search => Action::Read,
            ToolKind::Edit | ToolKind::Delete | ToolKind::Move => Action::Write,
            ToolKind::SwitchMode => Action::SwitchMode,
            ToolKind::Execute => Action::Run(self.command.clone().unwrap_or_else(|| self.title.clone())),
            _ => self.command.clone().map_or(Action::Other, Action::Run),
        };
        ToolCall { action, paths: self.paths.clone() }
    }

    fn description(&self) -> String {
        let named = |path: &&PathBuf| {
            path.file_name().is_some_and(|name| self.title.contains(&*name.to_string_lossy()))
        };
        match (&self.command, self.paths.first().filter(|path| !named(path))) {
            (Some(command), _) => command.clone(),
            (None, Some(path)) => format!("{} {}", self.title, path.display()),
            (None, None) => self.title.clone(),
        }
    }

    fn show(&mut self, observer: &dyn Observer) {
        if !std::mem::replace(&mut self.shown, true) {
            observer.say(EntryKind::Tool, &self.description());
        }
    }

    fn refuse(&mut self, observer: &dyn Observer, reason: &str) {
        self.refused = true;
        observer.say(EntryKind::Refusal, reason);
    }
}

impl Stream {
    pub fn new(rules: Arc<dyn Rules>, observer: Arc<dyn Observer>, commands_off: bool) -> Self {
        let calls = BTreeMap::new();
        Self {
            rules,
            observer,
            commands_off,
            calls,
            tokens: None,
            last_refusal: None,
            provider_failed: false,
            last_chunk: String::new(),
            limit_resets_at: None,
        }
    }

    pub fn update(&mut self, update: SessionUpdate) {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => self.say(EntryKind::Message, &chunk),
            SessionUpdate::AgentThoughtChunk(chunk) => self.say(EntryKind::Thought, &chunk),
            SessionUpdate::ToolCall(call) => self.advance(call.into()),
            SessionUpdate::ToolCallUpdate(update) => self.advance(update),
            SessionUpdate::UsageUpdate(usage) => {
                if let Some(cost) = usage.cost.filter(|cost| cost.currency.eq_ignore_ascii_case("USD")) {
                    self.observer.cost(cost.amount);
                }
            }
            SessionUpdate::SessionInfoUpdate(info) => {
                let status =
                    info.meta.as_ref().and_then(|meta| meta.get("codex")?.pointer("/threadStatus/type"));
                self.provider_failed |= status.is_some_and(|status| status == "systemError");
            }
            _ => {}
        }
    }

    /// Claude Code's own word on a limit. Its usage updates repeat that only once a request has been answered.
    pub fn note_limit(&mut self, line: &str) {
        let message: Value = serde_json::from_str(line).unwrap_or_default();
        let limit = &message["params"]["message"]["rate_limit_info"];
        // A request that it makes on the side may be allowed a moment later.
        if limit["status"] == "rejected" {
            self.limit_resets_at = limit["resetsAt"].as_i64();
        }
    }

    fn say(&mut self, kind: EntryKind, chunk: &ContentChunk) {
        if let ContentBlock::Text(content) = &chunk.content {
            self.last_chunk = content.text[..content.text.floor_char_boundary(500)].to_owned();
            self.observer.say(kind, &content.text);
        }
    }

    fn advance(&mut self, update: ToolCallUpdate) {
        let (call, output) = merge(&mut self.calls, update);
        if call.refused || call.status == ToolCallStatus::Pending {
            return;
        }
        // Some clients announce a call before they know its arguments.
        if call.status == ToolCallStatus::InProgress && call.command.is_none() && call.paths.is_empty() {
            return;
        }
        call.show(&*self.observer);
        let switched_off =
            self.commands_off && call.kind == ToolKind::Execute && call.status == ToolCallStatus::Failed;
        if switched_off && let Err(reason) = self.rules.judge(&call.request()) {
            return call.refuse(&*self.observer, &reason);
        }
        if call.status == ToolCallStatus::Completed {
            self.last_refusal = None;
        }
        let worth_showing = call.kind == ToolKind::Execute || call.status == ToolCallStatus::Failed;
        if worth_showing && call.status != ToolCallStatus::InProgress && !output.is_empty() {
            let shown: String = output.chars().take(SHOWN_OUTPUT).collect();
            self.observer.say(EntryKind::Output, &format!("{}\n", shown.trim_end()));
        }
    }

    pub fn permit(&mut self, request: RequestPermissionRequest) -> RequestPermissionResponse {
        let (call, _) = merge(&mut self.calls, request.tool_call);
        call.show(&*self.observer);
        self.last_refusal = self.rules.judge(&call.request()).err();
        // Never "always": the client would stop asking, or write the choice into the project.
        let wanted = match &self.last_refusal {
            None => PermissionOptionKind::AllowOnce,
            Some(reason) => {
                call.refuse(&*self.observer, reason);
                PermissionOptionKind::RejectOnce
            }
        };
        let option = request.options.into_iter().find(|option| option.kind == wanted);
        RequestPermissionResponse::new(option.map_or(RequestPermissionOutcome::Cancelled, |option| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id))
        }))
    }

    /// The forbidden calls that ran because the client did not ask.
    pub fn violations(&self) -> Vec<String> {
        let ran = |call: &&Call| match call.status {
            ToolCallStatus::Pending => false,
            ToolCallStatus::Completed => true,
            // A command that failed ran all the same.
            _ => call.kind == ToolKind::Execute,
        };
        let unasked = self.calls.values().filter(|call| !call.refused).filter(ran);
        let violation = |call: &Call| {
            let reason = self.rules.judge(&call.request()).err()?;
            let what = strip_ansi_escapes::strip_str(call.description());
            Some(format!("You made a forbidden call (`{what}`). {reason}"))
        };
        unasked.filter_map(violation).collect()
    }
}

/// Folds an update into its call, and returns the call and any text that the tool gave back.
fn merge(calls: &mut BTreeMap<String, Call>, update: ToolCallUpdate) -> (&mut Call, String) {
    let call = calls.entry(update.tool_call_id.to_string()).or_default();
    let fields = update.fields;
    call.kind = fields.kind.unwrap_or(call.kind);
    call.status = fields.status.unwrap_or(call.status);
    call.title = fields.title.unwrap_or_else(|| std::mem::take(&mut call.title));
    call.server = call.server.take().or_else(|| server_of(call, fields.raw_input.as_ref()));
    let mut paths: Vec<PathBuf> =
        fields.locations.into_iter().flatten().map(|location| location.path).collect();
    if let Some(input) = &fields.raw_input {
        call.command = command_line(input).or(call.command.take());
        paths.extend(
            ["file_path", "filePath", "filepath"]
                .iter()
                .filter_map(|key| input[key].as_str().map(PathBuf::from)),
        );
    }
    let mut output = String::new();
    for content in fields.content.into_iter().flatten() {
        match content {
            ToolCallContent::Diff(diff) => paths.push(diff.path),
            ToolCallContent::Content(content) => {
                if let ContentBlock::Text(text) = content.content {
                    output += &text.text;
                }
            }
            _ => {}
        }
    }
    for path in paths {
        if !call.paths.contains(&path) {
            call.paths.push(path);
        }
    }
    (call, output)
}

/// The protocol has no field for it. Claude Code and Gemini name it in the title, and Codex in the input.
fn server_of(call: &Call, input: Option<&Value>) -> Option<String> {
    let in_title = || {
        let claudes = call.title.strip_prefix("mcp__").and_then(|rest| rest.split("__").next());
        claudes.or_else(|| Some(call.title.strip_suffix(" MCP Server)")?.rsplit_once(" (")?.1))
    };
    // A command's title is whatever the model wrote.
    let server = match call.kind {
        ToolKind::Execute => {
            input?["server"].as_str().filter(|server| call.title.starts_with(&format!("{server}: ")))
        }
        _ => in_title(),
    };
    server.map(str::to_owned)
}

/// A command given as a shell line or as a list of words.
fn command_line(input: &Value) -> Option<String> {
    match input.get("command").or(input.get("cmd"))? {
        Value::String(line) => Some(line.clone()),
        Value::Array(words) => shlex::try_join(words.iter().filter_map(Value::as_str)).ok(),
        _ => None,
    }
}
