//! Write a Tripdeck plugin in Rust: implement [`Plugin`] and one or both of [`Validator`] and
//! [`RolePolicy`], and name them in [`export!`].
//!
//! The types are those of `wit/`, which says what each field means, with helpers added.

mod answers;
#[doc(hidden)]
pub mod bindings;
mod capabilities;
mod diff;
mod globs;
mod manifest;
pub mod tracked;

pub use bindings::base::exports::tripdeck::plugin::about::{Manifest, Setting, SettingKind};
pub use bindings::base::tripdeck::plugin::types::{Context, Diff, FileChange, Hunk, Settings, Status, Value};
pub use bindings::policy::exports::tripdeck::plugin::policy::{Decision, Objection, ToolCall};
pub use bindings::validation::exports::tripdeck::plugin::validation::{Document, Finding, Severity};
pub use capabilities::{actors, base, check_files, checks, commits};
pub use globs::Globs;

/// An error blocks the run, and its text is shown to the person.
pub type Result<T> = std::result::Result<T, String>;

pub trait Plugin {
    fn manifest() -> Manifest;

    /// Refuses settings of the right kinds that make no sense.
    fn check_settings(_settings: &Settings) -> Result<()> {
        Ok(())
    }
}

/// Finds fault with documents and code. Errors go back to the agent, and warnings show in review.
pub trait Validator: Plugin {
    /// Sees what an agent wrote, before it is published.
    fn check_document(_context: &Context, _document: &Document) -> Result<Vec<Finding>> {
        Ok(Vec::new())
    }

    /// Sees all that the run has changed: after each turn that writes code, and before a gate.
    fn check_diff(_context: &Context, _diff: &Diff) -> Result<Vec<Finding>> {
        Ok(Vec::new())
    }
}

/// Says what a role may do.
pub trait RolePolicy: Plugin {
    /// Markdown for the prompt of the turn that is about to start.
    fn instructions(_context: &Context) -> Result<Option<String>> {
        Ok(None)
    }

    fn judge_tool_call(_context: &Context, _call: &ToolCall) -> Result<Decision> {
        Ok(Decision::Allow)
    }

    /// Sees what a turn changed, and all that the run has changed with it.
    fn judge_changes(_context: &Context, _turn: &Diff, _run: &Diff) -> Result<Vec<Decision>> {
        Ok(Vec::new())
    }

    fn judge_gate(_context: &Context, _gate: &str, _run: &Diff) -> Result<Vec<Decision>> {
        Ok(Vec::new())
    }
}

/// Whether this is the gate at which a run of any kind finishes.
pub fn finishes(gate: &str) -> bool {
    ["done", "ship", "release"].contains(&gate)
}

/// Writes a line that `tripdeck plugin test` shows.
pub fn log(line: &str) {
    #[cfg(target_family = "wasm")]
    bindings::base::tripdeck::plugin::log::write(line);
    #[cfg(not(target_family = "wasm"))]
    eprintln!("{line}");
}

/// Makes a type the plugin of this crate, as in `export!(Mine: Validator, RolePolicy);`.
#[macro_export]
macro_rules! export {
    ($plugin:ident: $($world:ident),+) => {
        #[cfg(target_family = "wasm")]
        const _: () = {
            $crate::bindings::base::export_about!($plugin with_types_in $crate::bindings::base);
            $($crate::export!(@$world $plugin);)+
        };
    };
    (@Validator $plugin:ident) => {
        $crate::bindings::validation::export_validation!($plugin with_types_in $crate::bindings::validation);
    };
    (@RolePolicy $plugin:ident) => {
        $crate::bindings::policy::export_policy!($plugin with_types_in $crate::bindings::policy);
    };
}
