//! What is refused before anything is installed or started.

use super::*;

/// A real component in which one name is replaced by another of its length.
fn renamed(name: &str, from: &str, to: &str) -> Vec<u8> {
    let mut bytes = fs::read(component(name)).unwrap();
    for start in 0..bytes.len() {
        if bytes[start..].starts_with(from.as_bytes()) {
            bytes[start..start + from.len()].copy_from_slice(to.as_bytes());
        }
    }
    bytes
}

#[test]
fn a_file_that_is_no_plugin_is_refused_with_the_reason() {
    let (project, real) = (Project::new(""), fs::read(component("unruly")).unwrap());
    for (bytes, reason) in [
        (Vec::new(), "is not a WebAssembly component"),
        (b"<html>Not found</html>".to_vec(), "is not a WebAssembly component"),
        (b"\0asm\x01\0\0\0".to_vec(), "is a core WebAssembly module"),
        (real[..real.len() / 2].to_vec(), "is not a valid WebAssembly component"),
        (real[..8].to_vec(), "is neither a validator nor a role policy"),
        ([real.clone(), vec![0; 32 << 20]].concat(), "is larger than 32 MB"),
        (renamed("unruly", "@1.0.0", "@2.0.0"), "is built for version 2.0.0 of the plugin interface"),
        (
            renamed("unruly", "tripdeck:plugin/log", "acme:network/socket"),
            "imports `acme:network/socket@1.0.0`",
        ),
        (renamed("unruly", "judge-gate", "judge-door"), "does not fit the plugin interface"),
        (renamed("unruly-mended", "unruly", "../../"), "the name `../../` is not lower-case"),
        (fs::read(component("overreach")).unwrap(), "imports `tracked-files`, which is not granted"),
    ] {
        fs::write(project.root.join("bad.wasm"), bytes).unwrap();
        project.plugin(&["install", "bad.wasm", "--yes"]).exits(1).says(reason).says("hint:");
    }
    project.plugin(&["install", "absent.wasm", "--yes"]).exits(1).says("is not a file");
    project.plugin(&["remove", ".."]).exits(1).says("is not installed");
    assert!(project.plugins().is_empty());
}

#[test]
fn a_digest_that_differs_is_refused_at_install_and_at_the_start_of_a_run() {
    let (project, other) = (Project::new(""), "0".repeat(64));
    let install =
        |digest: &str| project.plugin(&["install", &component("secret-scan"), "--yes", "--sha256", digest]);
    install(&other).exits(1).says(&format!("not {other}"));
    install("abc").exits(1).says("is not a SHA-256 digest");
    assert!(project.plugins().is_empty());
    install(&project.digest_of(&component("secret-scan")).to_uppercase()).exits(0);

    let project = project.configure(&format!("[plugins.secret-scan]\nsha256 = \"{other}\""));
    project.start().exits(1).says("but the installed plugin's digest is").says("tripdeck plugin sync");
    assert!(!project.worktree().exists());
}

#[test]
fn bad_settings_keep_a_run_from_starting() {
    let mut project = Project::new("").with_plugin("protected-paths", "");
    for (settings, reason) in [
        ("", "the setting `paths` is missing"),
        ("path = []", "Did you mean `paths`?"),
        ("paths = 'infra/**'", "`paths` is not a list of strings"),
        ("paths = ['infra/[']", "`infra/[` is no pattern"),
    ] {
        project = project.configure(&format!("[plugins.protected-paths]\n{settings}"));
        project.start().exits(1).says("[plugins.protected-paths]").says(reason);
        assert!(project.plugins()[0]["problem"].is_string());
    }
    assert!(!project.worktree().exists());
}
