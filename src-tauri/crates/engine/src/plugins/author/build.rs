//! Builds a Rust plugin with the user's own Cargo.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::plugins::Candidate;
use crate::sys::files::{self, Durability};
use crate::sys::{Code, Host, PluginAction, Problem, Result, Suggestion};

const TARGET: &str = "wasm32-unknown-unknown";

/// Writes `NAME.wasm` into the project, if Tripdeck would accept it. The compiler's words go to standard error.
pub fn build_plugin(host: &Host, folder: &Path) -> Result<Candidate> {
    if !folder.join("Cargo.toml").is_file() {
        return Err(Problem::new(Code::NotFound, format!("{} has no Cargo.toml.", folder.display()))
            .hint("Name a plugin's folder, or make one.")
            .suggest(Suggestion::plugin(PluginAction::New, None)));
    }
    let libraries = run(folder, "rustc", &["--print", "target-libdir", "--target", TARGET])?;
    if !Path::new(libraries.trim()).exists() {
        return Err(Problem::new(Code::NotFound, format!("This Rust lacks the target {TARGET}.")).hint(
            format!("Run `rustup target add {TARGET}`, or put a Rust that has it first on your PATH."),
        ));
    }
    let format = "--message-format=json-render-diagnostics";
    let messages = run(folder, "cargo", &["build", "--release", "--target", TARGET, format])?;
    let module = messages.lines().rev().find_map(module_in).ok_or_else(|| {
        Problem::new(Code::Refused, "The build made no WebAssembly module.")
            .hint("Give Cargo.toml a table [lib] with `crate-type = [\"cdylib\"]`.")
    })?;
    let bytes = tripdeck_plugin_host::componentize(&std::fs::read(&module).map_err(Problem::at(&module))?)
        .map_err(|refusal| Problem::new(Code::Refused, format!("{} {refusal}.", module.display())))?;
    let mut built = Candidate::of(host, "The plugin", bytes, None)?;
    let file = folder.join(format!("{}.wasm", built.offer.plugin.manifest.name));
    files::write(&file, &built.bytes, Durability::Cached)?;
    built.offer.plugin.source = dunce::canonicalize(&file).map_err(Problem::at(&file))?.display().to_string();
    Ok(built)
}

fn run(folder: &Path, program: &str, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).stdin(Stdio::null()).stderr(Stdio::inherit());
    let output = command.output().map_err(|error| {
        Problem::new(Code::NotFound, format!("`{program}` could not be started: {error}."))
            .hint("Install Rust from https://rustup.rs.")
    })?;
    if !output.status.success() {
        return Err(Problem::new(Code::Refused, "The plugin does not build.")
            .hint(format!("See the output of `{program}` above.")));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The module that one of Cargo's messages announces.
fn module_in(message: &str) -> Option<PathBuf> {
    let message: Value = serde_json::from_str(message).ok()?;
    let mut made = message["filenames"].as_array()?.iter().filter_map(Value::as_str);
    made.find(|file| file.ends_with(".wasm")).map(PathBuf::from)
}
