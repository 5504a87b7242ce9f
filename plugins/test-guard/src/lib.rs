//! Compares the tests before and after a change. A test that was moved or renamed is not a deleted one.

mod compare;
mod find;
mod kept;
mod twins;
mod words;

use compare::{Harm, Version};
use tripdeck_plugin::{
    Context, Diff, Finding, Globs, Manifest, Plugin, Result, Setting, Settings, Severity, Status, Validator,
    manifest,
};

pub struct TestGuard;

tripdeck_plugin::export!(TestGuard: Validator);

impl Plugin for TestGuard {
    fn manifest() -> Manifest {
        manifest!()
            .setting(Setting::severity("deleted", "What a test that is gone is"))
            .setting(Setting::severity(
                "skipped",
                "What a newly skipped test is, or one that is to run alone",
            ))
            .setting(Setting::severity("emptied", "What a test that has lost all its assertions is"))
            .setting(Setting::texts("ignore", &[], "Paths whose tests are not guarded, as in .gitignore"))
            .reads_tracked_files()
    }

    fn check_settings(settings: &Settings) -> Result<()> {
        Globs::new(settings.texts("ignore")).map(drop)
    }
}

impl Validator for TestGuard {
    fn check_diff(context: &Context, diff: &Diff) -> Result<Vec<Finding>> {
        let ignored = Globs::new(context.settings.texts("ignore"))?;
        let mut before = Vec::new();
        let mut after = Vec::new();
        let mut findings = Vec::new();
        for file in diff.files.iter().filter(|file| !ignored.matches(file.old_path())) {
            let [was, is] = [file.old_path(), &file.path].map(find::Language::of);
            if was.or(is).is_some() {
                let (old, new) = file.texts()?;
                let path = file.path.as_str();
                let tests = |language: Option<find::Language>, text: &str| {
                    language.map(|it| it.tests(text)).into_iter().flatten().map(|test| Version { path, test })
                };
                before.extend(tests(was, &old));
                after.extend(tests(is, &new));
            } else if file.status == Status::Deleted && find::is_test_script(&file.path) {
                let gone = Finding::new(context.settings.severity("deleted"), "This test was deleted.");
                findings.push(gone.in_file(&file.path).fix("Restore it, and make it pass."));
            }
        }
        let mut twins = twins::Search::new(diff, &ignored);
        for (harm, it) in compare::harms(before, after) {
            let twin = if harm == Harm::Deleted { twins.file_with(&it)? } else { None };
            findings.push(match twin {
                Some(twin) => {
                    let message =
                        format!("The test `{}` was deleted, and {twin} has the same test.", it.test.name);
                    Finding::warning(message)
                        .in_file(it.path)
                        .fix("Make sure that it runs there in the same way.")
                }
                None => finding(&context.settings, harm, &it),
            });
        }
        Ok(findings)
    }
}

fn finding(settings: &Settings, harm: Harm, Version { path, test }: &Version) -> Finding {
    let (severity, what, fix) = match harm {
        Harm::Deleted => (settings.severity("deleted"), "was deleted", "Restore it, and make it pass."),
        Harm::Skipped => (settings.severity("skipped"), "is skipped", "Let it run, and make it pass."),
        Harm::Focused => (settings.severity("skipped"), "is to run alone", "Let the others run too."),
        Harm::Emptied => {
            (settings.severity("emptied"), "no longer asserts anything", "Restore its assertions.")
        }
        Harm::Weakened => {
            (Severity::Warning, "has no assertion of its own left", "Make sure that it can still fail.")
        }
    };
    let finding = Finding::new(severity, format!("The test `{}` {what}.", test.name)).fix(fix);
    if harm == Harm::Deleted { finding.in_file(path) } else { finding.at(path, test.line) }
}
