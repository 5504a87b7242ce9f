//! Joins the traits to the interface.
//!
//! Each export is a world of its own here, and those that `export!` names are merged into the component.
//! So is the import of each capability, which stays only in a plugin that calls it.

use crate::{
    Context, Decision, Diff, Document, Finding, Manifest, Plugin, Result, RolePolicy, Settings, Severity,
    ToolCall, Validator,
};

pub mod base {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package tripdeck:sdk-base; world base {
            import tripdeck:plugin/log@1.0.0;
            import tripdeck:plugin/tracked-files@1.0.0;
            export tripdeck:plugin/about@1.0.0;
        }",
        world: "tripdeck:sdk-base/base",
        additional_derives: [PartialEq],
        generate_all,
        generate_unused_types: true,
        pub_export_macro: true,
        export_macro_name: "export_about",
    });
}

pub mod seen {
    wit_bindgen::generate!({
        path: "../../wit/capabilities",
        inline: "package tripdeck:sdk-seen; world seen {
            import tripdeck:capabilities/actors@1.0.0;
            import tripdeck:capabilities/base-files@1.0.0;
            import tripdeck:capabilities/check-files@1.0.0;
            import tripdeck:capabilities/checks@1.0.0;
            import tripdeck:capabilities/commits@1.0.0;
        }",
        world: "tripdeck:sdk-seen/seen",
        additional_derives: [PartialEq],
        generate_all,
    });
}

pub mod validation {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package tripdeck:sdk-validation; world validation { export tripdeck:plugin/validation@1.0.0; }",
        world: "tripdeck:sdk-validation/validation",
        additional_derives: [PartialEq],
        generate_all,
        with: { "tripdeck:plugin/types@1.0.0": crate::bindings::base::tripdeck::plugin::types },
        pub_export_macro: true,
        export_macro_name: "export_validation",
    });
}

pub mod policy {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package tripdeck:sdk-policy; world policy { export tripdeck:plugin/policy@1.0.0; }",
        world: "tripdeck:sdk-policy/policy",
        additional_derives: [PartialEq],
        generate_all,
        with: { "tripdeck:plugin/types@1.0.0": crate::bindings::base::tripdeck::plugin::types },
        pub_export_macro: true,
        export_macro_name: "export_policy",
    });
}

/// More findings than this are a flood to the host.
const MOST_FINDINGS: usize = 1000;

/// A panic is a trap, which by itself says nothing of its cause.
fn reporting<T>(call: impl FnOnce() -> T) -> T {
    std::panic::set_hook(Box::new(|panic| crate::log(&panic.to_string().replace('\n', " "))));
    call()
}

/// Warnings are the first to go, so that what is cut never turns a failure into a pass.
fn within_limit(mut findings: Vec<Finding>) -> Vec<Finding> {
    if findings.len() > MOST_FINDINGS {
        findings.sort_by_key(|finding| finding.severity != Severity::Error);
        let more = findings.drain(MOST_FINDINGS - 1..).count();
        findings.push(Finding::warning(format!("{more} more findings are left out.")));
    }
    findings
}

impl<T: Plugin> base::exports::tripdeck::plugin::about::Guest for T {
    fn describe() -> Manifest {
        reporting(T::manifest)
    }

    fn check_settings(settings: Settings) -> Result<()> {
        reporting(|| <T as Plugin>::check_settings(&settings))
    }
}

impl<T: Validator> validation::exports::tripdeck::plugin::validation::Guest for T {
    fn check_document(context: Context, document: Document) -> Result<Vec<Finding>> {
        reporting(|| <T as Validator>::check_document(&context, &document)).map(within_limit)
    }

    fn check_diff(context: Context, diff: Diff) -> Result<Vec<Finding>> {
        reporting(|| <T as Validator>::check_diff(&context, &diff)).map(within_limit)
    }
}

impl<T: RolePolicy> policy::exports::tripdeck::plugin::policy::Guest for T {
    fn instructions(context: Context) -> Result<Option<String>> {
        reporting(|| <T as RolePolicy>::instructions(&context))
    }

    fn judge_tool_call(context: Context, call: ToolCall) -> Result<Decision> {
        reporting(|| <T as RolePolicy>::judge_tool_call(&context, &call))
    }

    fn judge_changes(context: Context, turn: Diff, run: Diff) -> Result<Vec<Decision>> {
        reporting(|| <T as RolePolicy>::judge_changes(&context, &turn, &run))
    }

    fn judge_gate(context: Context, gate: String, run: Diff) -> Result<Vec<Decision>> {
        reporting(|| <T as RolePolicy>::judge_gate(&context, &gate, &run))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_outlasts_any_number_of_warnings() {
        let mut findings = vec![Finding::warning("Hm."); 2 * MOST_FINDINGS];
        findings.push(Finding::error("No."));
        let kept = within_limit(findings);
        assert_eq!((kept.len(), kept[0].severity), (MOST_FINDINGS, Severity::Error));
        assert_eq!(kept[MOST_FINDINGS - 1].message, "1002 more findings are left out.");
    }
}
