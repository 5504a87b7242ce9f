//! A Tripdeck plugin. `tripdeck plugin test` builds it and runs `cases.toml`.
//!
//! Every call that it can answer is in `tripdeck/plugins/sdk/src/lib.rs`.

use tripdeck_plugin::{Context, Diff, Finding, Manifest, Plugin, Result, RolePolicy, Setting, Validator};

pub struct Rules;

tripdeck_plugin::export!(Rules: Validator, RolePolicy);

impl Plugin for Rules {
    fn manifest() -> Manifest {
        tripdeck_plugin::manifest!().setting(Setting::texts("words", &["FIXME"], "What no new line may hold"))
    }
}

impl Validator for Rules {
    fn check_diff(context: &Context, diff: &Diff) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for file in &diff.files {
            for (number, line) in file.added_lines() {
                for word in context.settings.texts("words").iter().filter(|word| line.contains(*word)) {
                    findings.push(
                        Finding::error(format!("`{word}` is left in the code."))
                            .at(&file.path, number)
                            .fix("Finish the work, or remove the mark."),
                    );
                }
            }
        }
        Ok(findings)
    }
}

impl RolePolicy for Rules {
    fn instructions(context: &Context) -> Result<Option<String>> {
        Ok(Some(format!("Leave none of these in the code: {}.", context.settings.texts("words").join(", "))))
    }
}
