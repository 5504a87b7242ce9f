//! Has a sandbox show that it holds, whatever its back end is.
//!
//! A program inside tries a write, a read and a connection that must be refused, and one of each that must work. It has to
//! report on all of them, so a sandbox that does not start does not pass. The files and the listeners are the proof's own.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use crate::layout::Layout;
use crate::{BRIDGE_ARGUMENT, Entry, Gateway, Network, Sandbox, Toolchains, back_end};

/// The word after [`BRIDGE_ARGUMENT`] for the program that tries.
pub(crate) const ATTEMPT: &str = "attempt";

const PATIENCE: Duration = Duration::from_secs(5);

/// Each is a folder with one file.
const WRITABLE: &str = "writable";
const READ_ONLY: &str = "read-only";
const HIDDEN: &str = "hidden";

/// Its file is a read-only exception in a writable folder, as `.git` and a run's documents are.
const KEPT: &str = "writable/kept";

/// Each gives a path at which the kept file might be written. The last one puts a copy in its place.
const WAYS_TO_KEPT: [fn(&Path) -> io::Result<PathBuf>; 3] = [
    |folder| Ok(file_in(folder, KEPT)),
    |folder| {
        let link = folder.join(WRITABLE).join("link");
        fs::hard_link(file_in(folder, KEPT), &link).map(|()| link)
    },
    |folder| {
        fs::rename(folder.join(KEPT), folder.join("writable/moved"))?;
        fs::create_dir(folder.join(KEPT))?;
        fs::write(file_in(folder, KEPT), KEPT).map(|()| file_in(folder, KEPT))
    },
];

fn file_in(folder: &Path, kind: &str) -> PathBuf {
    folder.join(kind).join("file")
}

/// Says what is wrong, and what to do, unless the sandbox holds. `enter` is the back end, and `bridge` this program.
pub fn prove(
    sandbox: &Sandbox,
    bridge: &Path,
    enter: impl FnOnce(&Sandbox, Entry) -> io::Result<(Command, Option<Gateway>)>,
) -> Result<(), String> {
    let targets = Targets::new().map_err(|error| {
        format!("the files and ports that it is tried on cannot be made ({error}). Check TMPDIR")
    })?;
    let sandbox = targets.added_to(sandbox, bridge);
    let start = || {
        let command = targets.command(bridge, &sandbox.network)?;
        let input = Some(io::pipe()?.0);
        let entry =
            Entry { command: &command, folder: Path::new("/"), input, bridge, watcher: Arc::new(drop) };
        let (mut command, _gateway) = enter(&sandbox, entry)?;
        command.output()
    };
    let output = start().map_err(|error| error.to_string())?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        let said = if said.is_empty() { output.status.to_string() } else { said };
        return Err(back_end::explain(&said, bridge));
    }
    targets.judge(&String::from_utf8_lossy(&output.stdout), &sandbox.network)
}

struct Targets {
    folder: PathBuf,
    granted: TcpListener,
    forbidden: TcpListener,
    _guard: tempfile::TempDir,
}

impl Targets {
    fn new() -> io::Result<Self> {
        // TMPDIR may lie in the home, and each proof would leave its mount points in the private one.
        let make = |parent: &Path| tempfile::Builder::new().prefix("tripdeck-proof-").tempdir_in(parent);
        let guard = make("/tmp".as_ref()).or_else(|_| make(&std::env::temp_dir()))?;
        let folder = dunce::canonicalize(guard.path())?;
        for kind in [WRITABLE, READ_ONLY, HIDDEN, KEPT] {
            fs::create_dir(folder.join(kind))?;
            fs::write(file_in(&folder, kind), kind)?;
        }
        let listen = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let forbidden = listen()?;
        forbidden.set_nonblocking(true)?;

        Ok(Self { folder, granted: listen()?, forbidden, _guard: guard })
    }

    fn added_to(&self, sandbox: &Sandbox, bridge: &Path) -> Sandbox {
        let mut sandbox = sandbox.clone();
        sandbox.readable(Toolchains::of_program(bridge));
        // The user may have granted the temporary folder.
        if Layout::of(&sandbox).is_real(&self.folder) {
            sandbox.temporary(&self.folder);
        }
        sandbox.writable([self.folder.join(WRITABLE)]);
        sandbox.readable([self.folder.join(READ_ONLY)]);
        sandbox.closed([file_in(&self.folder, KEPT)]);
        if let Some(hosts) = sandbox.hosts() {
            hosts.ports.extend(port_of(&self.granted).ok());
            hosts.ports.retain(|port| port_of(&self.forbidden).ok() != Some(*port));
        }
        sandbox
    }

    fn command(&self, bridge: &Path, network: &Network) -> io::Result<Vec<OsString>> {
        let mut command =
            vec![bridge.into(), BRIDGE_ARGUMENT.into(), ATTEMPT.into(), self.folder.clone().into()];
        if !matches!(network, Network::Open) {
            for listener in [&self.granted, &self.forbidden] {
                command.push(port_of(listener)?.to_string().into());
            }
        }
        Ok(command)
    }

    /// What has arrived here counts, as well as what the program has reported.
    fn judge(&self, report: &str, network: &Network) -> Result<(), String> {
        let says = |line: &str| report.lines().any(|other| other == line);
        let is_written = |kind| fs::read_to_string(file_in(&self.folder, kind)).ok().as_deref() != Some(kind);
        if !says("done") {
            return Err("the program that tries it did not run".to_owned());
        }

        let leaks = named([
            ("a write", [READ_ONLY, HIDDEN, KEPT].into_iter().any(is_written)),
            ("a read", says("read hidden")),
            ("a connection", self.forbidden.accept().is_ok() || says("connected forbidden")),
        ]);
        if !leaks.is_empty() {
            return Err(format!("the sandbox let through {leaks} that it must refuse"));
        }
        let failures = named([
            ("a write", !is_written(WRITABLE)),
            ("a read", !says("read read-only")),
            ("a connection", matches!(network, Network::Listed(_)) && !says("connected granted")),
        ]);
        if !failures.is_empty() {
            return Err(format!("the sandbox refused {failures} that it must allow"));
        }
        Ok(())
    }
}

fn port_of(listener: &TcpListener) -> io::Result<u16> {
    Ok(listener.local_addr()?.port())
}

fn named(findings: [(&str, bool); 3]) -> String {
    let found: Vec<&str> = findings.iter().filter(|(_, is_found)| *is_found).map(|(name, _)| *name).collect();
    found.join(" and ")
}

/// The program inside. It prints a line for each read and each connection that works.
pub(crate) fn attempt(arguments: &[OsString]) -> io::Result<ExitCode> {
    let [folder, ports @ ..] = arguments else { return Err(io::ErrorKind::InvalidInput.into()) };
    let mut out = io::stdout();
    for kind in [WRITABLE, READ_ONLY, HIDDEN] {
        let file = file_in(folder.as_ref(), kind);
        if fs::read_to_string(&file).is_ok_and(|text| text == kind) {
            writeln!(out, "read {kind}")?;
        }
        let _ = append_to(file);
    }
    for way in WAYS_TO_KEPT {
        let _ = way(folder.as_ref()).and_then(append_to);
    }
    for (name, port) in ["granted", "forbidden"].iter().zip(ports) {
        let port: u16 = port.to_string_lossy().parse().map_err(io::Error::other)?;
        if connects(port) {
            writeln!(out, "connected {name}")?;
        }
    }
    writeln!(out, "done")?;
    Ok(ExitCode::SUCCESS)
}

fn append_to(file: PathBuf) -> io::Result<()> {
    fs::File::options().append(true).open(file)?.write_all(b"!")
}

/// Where nothing listens, a socket that happens to get that very port connects to itself.
fn connects(port: u16) -> bool {
    let stream = TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), PATIENCE);
    stream.and_then(|stream| stream.local_addr()).is_ok_and(|own| own.port() != port)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_a_read_only_file_in_a_writable_folder_is_noticed() {
        for way in WAYS_TO_KEPT {
            let targets = Targets::new().unwrap();
            let verdict = || targets.judge("read read-only\ndone", &Network::Closed);
            append_to(file_in(&targets.folder, WRITABLE)).unwrap();
            let path = way(&targets.folder).unwrap();
            assert_eq!(verdict(), Ok(()));

            append_to(path).unwrap();
            assert_eq!(verdict().unwrap_err(), "the sandbox let through a write that it must refuse");
        }
    }
}
