//! Where a plugin's bytes come from: a file, an HTTPS address, or Tripdeck's own.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tripdeck_plugin_host::{LARGEST_PLUGIN, Refusal};
use tripdeck_protocol::text;

use super::first_party;
use crate::sys::{Code, Host, PluginAction, Problem, Result, Suggestion};

/// Curl's exit code for a file over `--max-filesize`.
const CURL_TOO_LARGE: i32 = 63;

pub(super) enum Source {
    Address(String),
    File(PathBuf),
    FirstParty(String),
}

impl Source {
    /// A source as the user or a table gives it. A relative path starts at `base`.
    pub fn parse(host: &Host, base: &Path, given: &str) -> Result<Self> {
        let given = given.trim();
        match given.split_once("://") {
            Some(("https", _)) => return Ok(Self::Address(given.to_owned())),
            Some(_) => {
                return Err(Problem::new(Code::Refused, format!("{given} is not an HTTPS address."))
                    .hint("Give one that starts with https://, or the path of a file."));
            }
            None => {}
        }
        let path = base.join(host.expand(Path::new(given)));
        let own = first_party::names(host);
        // No file of a repository can pass itself off as one of Tripdeck's own.
        if own.iter().any(|name| name == given) {
            return Ok(Self::FirstParty(given.to_owned()));
        }
        if path.is_file() {
            return dunce::canonicalize(&path).map(Self::File).map_err(Problem::at(&path));
        }
        let hint = format!("Give a .wasm file, an HTTPS address, or one of {}.", text::listed(&own));
        Err(Problem::new(Code::NotFound, format!("{} is not a file.", path.display())).hint(hint))
    }

    /// What [`parse`](Self::parse) reads back from anywhere.
    pub fn label(&self) -> String {
        match self {
            Self::Address(label) | Self::FirstParty(label) => label.clone(),
            Self::File(path) => path.display().to_string(),
        }
    }

    pub fn read(&self, host: &Host) -> Result<Vec<u8>> {
        match self {
            Self::Address(address) => download(address),
            Self::File(file) => File::open(file).and_then(within_reason).map_err(Problem::at(file)),
            Self::FirstParty(name) => first_party::read(host, name),
        }
    }
}

/// One byte more than a plugin may have, which is enough to refuse it.
fn within_reason(reader: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(LARGEST_PLUGIN as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// Through curl, so that the user's proxy and certificates hold.
fn download(address: &str) -> Result<Vec<u8>> {
    let mut command = Command::new("curl");
    command.args(["--silent", "--show-error", "--fail", "--location", "--globoff"]);
    command.args([
        "--proto",
        "=https",
        "--proto-redir",
        "=https",
        "--connect-timeout",
        "30",
        "--max-time",
        "600",
    ]);
    command.args(["--max-filesize", &LARGEST_PLUGIN.to_string(), "--url", address]);
    let fetch = |command: &mut Command| {
        let mut curl = command.spawn()?;
        // Closing the pipe ends a download that never said how large it is.
        let bytes = curl.stdout.take().map(within_reason).transpose()?.unwrap_or_default();
        curl.wait_with_output().map(|output| (bytes, output))
    };
    let hint = "Install curl, or download the file yourself and install that.";
    let (bytes, output) = fetch(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))
        .map_err(|error| {
        Problem::new(Code::System, format!("curl could not be run: {error}.")).hint(hint)
    })?;
    if output.status.code() == Some(CURL_TOO_LARGE) || bytes.len() > LARGEST_PLUGIN {
        return Err(refused(address, &Refusal::TooLarge));
    }
    if !output.status.success() {
        let said =
            text::excerpt(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default(), 300);
        return Err(Problem::new(Code::System, format!("{address} could not be downloaded ({said})."))
            .hint("Check the address and your connection."));
    }
    Ok(bytes)
}

pub(super) fn refused(source: &str, refusal: &Refusal) -> Problem {
    let hint = match refusal {
        Refusal::TooLarge => "Build it for release, and without debug information.",
        Refusal::NotWasm | Refusal::Invalid(_) => "Give the .wasm file that building the plugin writes.",
        Refusal::CoreModule => "Build the plugin, or make a component of it with `wasm-tools component new`.",
        Refusal::UnknownVersion(_) => "Upgrade Tripdeck, or get a build of the plugin for this version.",
        Refusal::ForeignImport(_) => {
            "A plugin has no WASI. Build it for wasm32-unknown-unknown, or with WASI stubbed."
        }
        Refusal::Ungranted(_) => "Its author must add that to the manifest's capabilities.",
        Refusal::NoWorld | Refusal::Mismatch(_) => {
            "Build it against the worlds in Tripdeck's wit/plugin.wit."
        }
        Refusal::Manifest(_) | Refusal::Silent(_) => "Its author must correct that.",
        Refusal::Unsupported(_) => "Plugins need a 64-bit system that lets programs compile code.",
    };
    let problem = Problem::new(Code::Refused, format!("{source} {refusal}.")).hint(hint);
    match refusal {
        Refusal::NotWasm | Refusal::Invalid(_) | Refusal::CoreModule => {
            problem.suggest(Suggestion::plugin(PluginAction::Build, None))
        }
        _ => problem,
    }
}
