//! The types of `wit/`. A plugin may leave out either world, so its exports are looked up one by one.

wasmtime::component::bindgen!({
    path: ["../../../wit", "../../../wit/capabilities"],
    inline: "
        package tripdeck:host;

        world everything {
            include tripdeck:plugin/validator@1.0.0;
            include tripdeck:plugin/role-policy@1.0.0;
            import tripdeck:plugin/tracked-files@1.0.0;
            import tripdeck:capabilities/actors@1.0.0;
            import tripdeck:capabilities/base-files@1.0.0;
            import tripdeck:capabilities/check-files@1.0.0;
            import tripdeck:capabilities/checks@1.0.0;
            import tripdeck:capabilities/commits@1.0.0;
        }
    ",
    world: "tripdeck:host/everything",
});

pub use about::{Manifest, Setting, SettingKind};
pub(crate) use exports::tripdeck::plugin::{about, policy, validation};
pub use policy::{Decision, Objection, ToolCall};
pub(crate) use tripdeck::capabilities::{actors, base_files, check_files, checks, commits};
pub(crate) use tripdeck::plugin::{log, tracked_files, types};
pub use types::{Context, Diff, FileChange, Hunk, Settings, Status, Value};
pub use validation::{Document, Finding, Severity};

pub(crate) const VERSION: &str = "1.0.0";

/// The interface and the version in a name such as `tripdeck:plugin/about@1.0.0`, if it is one of ours.
pub(crate) fn interface(name: &str) -> Option<(&str, &str)> {
    let rest =
        name.strip_prefix("tripdeck:plugin/").or_else(|| name.strip_prefix("tripdeck:capabilities/"))?;
    Some(rest.split_once('@').unwrap_or((rest, "none")))
}
