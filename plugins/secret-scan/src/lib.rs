//! Finds secrets in added lines and in documents. A finding never repeats the secret.

mod assignments;
mod scan;
mod tokens;
mod vendored;

use tripdeck_plugin::{
    Context, Diff, Document, Finding, Globs, Manifest, Plugin, Result, Setting, Settings, Severity,
    Validator, manifest,
};

pub struct SecretScan;

tripdeck_plugin::export!(SecretScan: Validator);

impl Plugin for SecretScan {
    fn manifest() -> Manifest {
        manifest!()
            .setting(Setting::texts("ignore", &[], "Paths that are not scanned, as in .gitignore"))
            .setting(Setting::texts(
                "allow",
                &[],
                "Texts that are known to be no secret; a match that holds one passes",
            ))
            .setting(Setting::choice(
                "guesses",
                &["error", "warning", "off"],
                "What a random-looking password or token of no known form is",
            ))
    }

    fn check_settings(settings: &Settings) -> Result<()> {
        if settings.texts("allow").iter().any(|text| text.trim().is_empty()) {
            return Err("a blank text in `allow` would let every secret pass".to_owned());
        }
        Globs::new(settings.texts("ignore")).map(drop)
    }
}

impl Validator for SecretScan {
    fn check_document(context: &Context, document: &Document) -> Result<Vec<Finding>> {
        // Only on a branch is a document's path one from the repository's root.
        if document.kind == "history" && Globs::new(context.settings.texts("ignore"))?.matches(&document.path)
        {
            return Ok(Vec::new());
        }
        let fix = "Documents are committed too. Name the secret without quoting it.";
        Ok(findings(&context.settings, &document.path, 1, &document.text, fix))
    }

    fn check_diff(context: &Context, diff: &Diff) -> Result<Vec<Finding>> {
        let fix = "Remove it, and read it from the environment or a secret store.";
        let ignored = Globs::new(context.settings.texts("ignore"))?;
        let files = diff.files.iter().filter(|file| !ignored.matches(&file.path));
        let hunks = files.flat_map(|file| file.hunks.iter().map(move |hunk| (&file.path, hunk)));
        Ok(hunks
            .flat_map(|(path, hunk)| findings(&context.settings, path, hunk.new_start, &hunk.added, fix))
            .collect())
    }
}

fn findings(settings: &Settings, path: &str, first_line: u32, text: &str, fix: &str) -> Vec<Finding> {
    let bundled = vendored::minified_lines(path, text);
    let finding = |secret: scan::Secret| {
        if settings.texts("allow").iter().any(|allowed| secret.text.contains(allowed)) {
            return None;
        }
        let severity = match settings.text("guesses") {
            "off" if secret.is_guess => return None,
            "warning" if secret.is_guess => Severity::Warning,
            _ => Severity::Error,
        };
        if secret.is_guess && bundled.contains(&secret.line) {
            let message = format!("This minified, vendored code has what looks like {}.", secret.what);
            let fix = "If the file is as its makers published it, the value is public already.";
            return Some(Finding::warning(message).at(path, first_line + secret.line).fix(fix));
        }
        let message = format!("This line holds a secret: {}.", secret.what);
        Some(Finding::new(severity, message).at(path, first_line + secret.line).fix(fix))
    };
    scan::secrets(text).into_iter().filter_map(finding).collect()
}
