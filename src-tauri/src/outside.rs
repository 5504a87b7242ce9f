//! The user's own editor and terminal.

use std::process::{Command, Stdio};

use serde::Deserialize;
use specta::Type;
use tripdeck_engine::{Code, Problem, Result};

#[derive(Debug, Clone, Copy, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Application {
    Editor,
    Terminal,
}

const EDITORS: [&str; 6] = ["code", "cursor", "zed", "codium", "subl", "idea"];
const TERMINALS: [&str; 7] =
    ["xdg-terminal-exec", "x-terminal-emulator", "gnome-terminal", "konsole", "kitty", "alacritty", "wt"];

impl Application {
    /// Starts the one that a variable names, or else the first that is installed, in `folder`.
    pub fn open(self, folder: &str, variables: &[(String, String)]) -> Result<()> {
        let (variable, known, arguments): (_, &[&str], &[&str]) = match self {
            Self::Editor => ("TRIPDECK_EDITOR", &EDITORS, &[folder]),
            Self::Terminal if cfg!(target_os = "macos") => {
                ("TERMINAL", &["open"], &["-a", "Terminal", folder])
            }
            Self::Terminal => ("TERMINAL", &TERMINALS, &[]),
        };
        let named = std::env::var(variable).ok().filter(|program| !program.is_empty());
        let programs = named.as_deref().map_or_else(|| known.to_vec(), |program| vec![program]);
        let start = |program: &&str| {
            Command::new(program)
                .args(arguments)
                .envs(variables.iter().cloned())
                .current_dir(folder)
                .stdin(Stdio::null())
                .spawn()
                .ok()
        };
        let mut child = programs.iter().find_map(start).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("None of these could be started: {}.", programs.join(", ")))
                .hint(format!("Set {variable} to the program that you use."))
        })?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }
}
