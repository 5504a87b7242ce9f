//! What the user can do next, as data. The CLI words it as a command, and the window as a button.

use serde::{Deserialize, Serialize};
use specta::Type;
use tripdeck_protocol::Remedy;

/// Something to do with a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Pause,
    Stop,
    Resume,
    /// Run one more iteration, or several.
    Iterate,
    /// Raise the cap on iterations.
    Raise,
    Approve,
    Revise,
    Vote,
    Rollback,
    Followup,
    /// Show its worktree.
    Reveal,
    Note,
    /// Comment on an artifact.
    Comment,
    /// Send the code back.
    Change,
    Merge,
    /// Open a pull request.
    Propose,
    Remove,
    Restore,
    Discard,
    Try,
    Takeover,
    Handback,
    Update,
    Rewind,
    /// Read its pull request's comments.
    Remarks,
    /// Take its merged change out of the base again.
    Revert,
    /// Change its budget, its limits or its agents.
    Adjust,
}

/// A part of a request that the user can set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum RequestOption {
    /// The branch to merge into.
    Target,
    /// The branch to push to.
    Branch,
    Message,
    CodeOnly,
    NoFetch,
    Turn,
    Lane,
    Folder,
    Worktree,
    Archive,
    Budget,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum PluginAction {
    List,
    Inspect,
    Install,
    /// Install what the repository names.
    Sync,
    Disable,
    /// Make the project of a new plugin.
    New,
    Build,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Suggestion {
    Act {
        action: Action,
        run: String,
    },
    /// Answer its questions.
    Answer {
        run: String,
    },
    /// Resume it with all the settings as they are now.
    Reload {
        run: Option<String>,
    },
    /// Correct the checks or the set-up in the settings, and resume it with those.
    CorrectCommands {
        run: String,
    },
    /// Resume it with a higher value for this key of `[limits]`.
    RaiseLimit {
        run: String,
        key: String,
    },
    /// Have its conflicts with a branch resolved.
    Resolve {
        run: String,
        into: Option<String>,
    },
    MergeWithoutReview {
        run: String,
    },
    /// Make the same request again, with this set.
    Retry {
        option: RequestOption,
        value: Option<String>,
    },
    Show {
        run: String,
    },
    ShowDiff {
        run: String,
    },
    /// The same with the change that plugins hold back.
    ShowHeld {
        run: String,
    },
    Follow {
        run: String,
    },
    ListTurns {
        run: String,
    },
    ListRuns,
    /// Begin a run with its documents in this folder.
    Begin {
        folder: String,
    },
    /// Agree to the project's sandbox settings.
    Trust,
    /// Grant what its sandbox has refused.
    Grant {
        run: String,
        /// Empty for what it waits for.
        #[serde(default)]
        what: Vec<String>,
    },
    /// Let one of its plugins' findings through.
    Waive {
        run: String,
    },
    /// See which tools and agents are installed.
    Diagnose,
    /// Make a folder of repositories a workspace.
    MakeWorkspace,
    Plugin {
        action: PluginAction,
        name: Option<String>,
    },
}

impl Suggestion {
    pub fn act(action: Action, run: &str) -> Self {
        Self::Act { action, run: run.to_owned() }
    }

    pub fn retry(option: RequestOption) -> Self {
        Self::Retry { option, value: None }
    }

    pub fn retry_with(option: RequestOption, value: &str) -> Self {
        Self::Retry { option, value: Some(value.to_owned()) }
    }

    pub fn show(run: &str) -> Self {
        Self::Show { run: run.to_owned() }
    }

    pub fn waive(run: &str) -> Self {
        Self::Waive { run: run.to_owned() }
    }

    pub fn reload(run: &str) -> Self {
        Self::Reload { run: Some(run.to_owned()) }
    }

    pub fn plugin(action: PluginAction, name: Option<&str>) -> Self {
        Self::Plugin { action, name: name.map(str::to_owned) }
    }
}

impl From<Remedy> for Suggestion {
    fn from(remedy: Remedy) -> Self {
        match remedy {
            Remedy::Begin(folder) => Self::Begin { folder },
            Remedy::Reload(run) => Self::reload(&run),
        }
    }
}
