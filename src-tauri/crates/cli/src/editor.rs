//! Editing a message in git's editor, on this process's terminal.

use std::process::Command;

use tripdeck_engine::{Code, EnginePath, Problem, RequestOption, Result, Suggestion, text};

/// `repository` is the one whose configuration may name the editor.
pub fn edit(repository: &EnginePath, draft: &str) -> Result<String> {
    let editor = find_editor(repository)?;
    let not_edited = |error| failure(Code::System, format!("The message could not be edited: {error}."));

    let file = tempfile::Builder::new().prefix("MESSAGE-").suffix(".md").tempfile().map_err(not_edited)?;
    let path = file.into_temp_path();
    std::fs::write(&path, format!("{draft}\n")).map_err(not_edited)?;

    // As for git, the editor is a shell line.
    let script = format!("{editor} \"$0\"");
    let status = Command::new("sh").args(["-c", &script]).arg(&path).status().map_err(not_edited)?;
    if !status.success() {
        return Err(failure(Code::Refused, format!("The editor, `{editor}`, failed, so nothing was done.")));
    }

    let bytes = std::fs::read(&path).map_err(not_edited)?;
    Ok(text::decode_lossy(&bytes))
}

fn find_editor(EnginePath(repository): &EnginePath) -> Result<String> {
    let output = Command::new("git")
        .args(["-C", repository, "var", "GIT_EDITOR"])
        .output()
        .map_err(|error| failure(Code::System, format!("git did not start: {error}.")))?;
    if !output.status.success() {
        let message = format!("Git names no editor. {}", String::from_utf8_lossy(&output.stderr).trim());
        return Err(failure(Code::Refused, message).hint("Set `core.editor` or EDITOR."));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn failure(code: Code, message: String) -> Problem {
    Problem::new(code, message).suggest(Suggestion::retry(RequestOption::Message))
}
