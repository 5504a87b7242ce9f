//! What a driver asks before it lets a tool call through.

use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq)]
pub struct ToolCall {
    pub action: Action,
    pub paths: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Read,
    Write,
    /// A shell line.
    Run(String),
    /// A tool of this MCP server.
    Mcp(String),
    /// The client wants to change how it asks for permission.
    SwitchMode,
    Other,
}

/// A role's limits for one turn.
pub trait Rules: Send + Sync {
    /// `Err` is the reason for a refusal, written to the agent.
    fn judge(&self, call: &ToolCall) -> Result<(), String>;
}
