//! What is known about the agent clients that need no configuration.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

#[derive(Debug)]
pub struct Preset {
    pub name: &'static str,
    pub title: &'static str,
    pub command: &'static [&'static str],
    pub install: &'static str,
    /// Variables whose key the client bills in place of a subscription.
    pub key_variables: &'static [&'static str],
    /// Its state, relative to the home folder. A name with an extension is a file.
    state: &'static [&'static str],
    /// A variable that moves its state elsewhere.
    state_variable: Option<&'static str>,
    pub(crate) session: fn(&Wishes) -> Session,
}

/// What one turn asks of a client.
pub(crate) struct Wishes<'a> {
    pub commands: bool,
    pub model: Option<&'a str>,
}

/// How a client is told so.
#[derive(Debug, Default)]
pub(crate) struct Session {
    pub arguments: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    /// Sent as `_meta` of `session/new`.
    pub meta: Option<Value>,
    /// The mode in which it asks before it acts.
    pub mode: Option<&'static str>,
    /// A model to set through the session's `model` option.
    pub model_option: Option<String>,
    /// Whether its command tool is gone, so that a failed call to it ran nothing.
    pub commands_off: bool,
    /// Whether it ends its turn at a refusal, and must be told to go on.
    pub stops_when_refused: bool,
}

impl Session {
    /// For a client that has no preset.
    pub fn plain(wishes: &Wishes) -> Self {
        Self { model_option: wishes.model.map(str::to_owned), ..Self::default() }
    }
}

pub static PRESETS: [Preset; 4] = [
    Preset {
        name: "claude",
        title: "Claude Code",
        command: &["claude-agent-acp"],
        install: "npm install -g @agentclientprotocol/claude-agent-acp",
        key_variables: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
        state: &[".claude", ".claude.json"],
        state_variable: Some("CLAUDE_CONFIG_DIR"),
        session: claude,
    },
    Preset {
        name: "codex",
        title: "Codex",
        command: &["codex-acp"],
        install: "npm install -g @agentclientprotocol/codex-acp",
        key_variables: &["CODEX_API_KEY", "OPENAI_API_KEY"],
        state: &[".codex"],
        state_variable: Some("CODEX_HOME"),
        session: codex,
    },
    Preset {
        name: "gemini",
        title: "Gemini CLI",
        command: &["gemini", "--acp"],
        install: "npm install -g @google/gemini-cli",
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        state: &[".gemini"],
        state_variable: None,
        session: gemini,
    },
    Preset {
        name: "opencode",
        title: "OpenCode",
        command: &["opencode", "acp"],
        install: "npm install -g opencode-ai",
        key_variables: &[],
        state: &[".config/opencode", ".cache/opencode", ".local/share/opencode", ".local/state/opencode"],
        state_variable: None,
        session: opencode,
    },
];

impl Preset {
    pub fn named(name: &str) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.name == name)
    }

    /// The preset whose program this is, wherever it is installed.
    pub fn of_program(program: &str) -> Option<&'static Self> {
        PRESETS
            .iter()
            .find(|preset| Path::new(program).file_stem().is_some_and(|stem| stem == preset.command[0]))
    }

    /// Where the client keeps its state, made if need be so that the sandbox can open it for writing.
    pub fn prepare_state(&self, home: &Path, variable: impl Fn(&str) -> Option<PathBuf>) -> Vec<PathBuf> {
        let moved = self.state_variable.and_then(variable);
        let paths: Vec<PathBuf> = self.state.iter().map(|path| home.join(path)).chain(moved).collect();
        for folder in paths.iter().filter(|path| path.extension().is_none()) {
            // If this fails, the client says so itself, in words that its users know.
            let _ = std::fs::create_dir_all(folder);
        }
        paths
    }
}

fn claude(wishes: &Wishes) -> Session {
    // Nobody is there to leave plan mode for, and the team has no further members.
    let mut off = vec!["EnterPlanMode", "ExitPlanMode", "EnterWorktree", "TeamCreate"];
    if !wishes.commands {
        off.extend(["Bash", "PowerShell", "Monitor"]);
    }
    // `ask` outranks the person's allow list, and covers commands that it would think harmless.
    let options = json!({ "disallowedTools": off, "settings": { "permissions": { "ask": ["Bash"] } } });
    Session {
        env: wishes.model.map(|model| ("ANTHROPIC_MODEL", model.to_owned())).into_iter().collect(),
        meta: Some(json!({ "claudeCode": { "options": options } })),
        mode: Some("default"),
        commands_off: !wishes.commands,
        ..Session::default()
    }
}

fn codex(wishes: &Wishes) -> Session {
    let mode = if wishes.commands { "workspace-write" } else { "read-only" };
    Session { mode: Some(mode), stops_when_refused: true, ..Session::plain(wishes) }
}

fn gemini(wishes: &Wishes) -> Session {
    let arguments =
        wishes.model.into_iter().flat_map(|model| ["--model".to_owned(), model.to_owned()]).collect();
    Session { arguments, mode: Some("default"), ..Session::default() }
}

fn opencode(wishes: &Wishes) -> Session {
    let permission = json!({ "edit": "ask", "bash": if wishes.commands { "ask" } else { "deny" } });
    Session {
        env: vec![("OPENCODE_PERMISSION", permission.to_string())],
        commands_off: !wishes.commands,
        stops_when_refused: true,
        ..Session::plain(wishes)
    }
}
