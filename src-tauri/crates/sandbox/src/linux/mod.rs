//! The back end for Linux: bubblewrap's namespaces, with a bridge from the sandbox's loopback to the proxy.
//!
//! The PID namespace ends every descendant, even one that detached itself, when the program ends or its starter dies.

mod bridge;
mod channel;
mod gateway;
mod mounts;
mod probe;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::process::Command;

pub use bridge::bridge;
pub(crate) use bridge::listening_ports;
pub use gateway::Gateway;
pub use probe::probe;

use crate::layout::Layout;
use crate::{Entry, Network, Sandbox, Toolchains};
use channel::Channel;

/// The command that starts a program in a sandbox. Its network lasts as long as the gateway.
///
/// Drop the command once it has started, so that the gateway notices a sandbox that fails.
pub fn enter(sandbox: &Sandbox, entry: Entry) -> io::Result<(Command, Option<Gateway>)> {
    let mut sandbox = sandbox.clone();
    sandbox.readable(Toolchains::of_program(entry.bridge));
    // By our own `PATH`, and not by one that the program is to have.
    let mut command = Command::new(which::which("bwrap").map_err(io::Error::other)?);
    // In the user's session, a program could type into their terminal.
    command.args(["--die-with-parent", "--unshare-pid", "--unshare-ipc", "--new-session"]);
    // Root would otherwise keep the capability to mount things writable again.
    command.args(["--cap-drop", "ALL"]);
    // Root needs this one to map its own id in a nested sandbox, such as Codex's.
    if rustix::process::geteuid().is_root() {
        command.args(["--cap-add", "CAP_SETFCAP"]);
    }
    if !matches!(sandbox.network, Network::Open) {
        command.arg("--unshare-net");
    }
    mounts::add(&mut command, &Layout::of(&sandbox))?;
    for (name, value) in &sandbox.variables {
        // These would load code into bubblewrap itself. The others stay off the command line, which anybody can read.
        let steers_loader = pattern!(r"^(?:LD_|GCONV_|GLIBC_|LOCPATH)").is_match(&name.to_string_lossy());
        match value {
            Some(value) if steers_loader => command.arg("--setenv").arg(name).arg(value),
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.arg("--chdir").arg(entry.folder).arg("--");

    let input: OwnedFd = match entry.input {
        Some(pipe) => pipe.into(),
        None => io::stdin().as_fd().try_clone_to_owned()?,
    };
    let Network::Listed(hosts) = &sandbox.network else {
        command.args(entry.command).stdin(input);
        return Ok((command, None));
    };
    let (outside, inside) = Channel::pair()?;
    outside.send(0, Some(input.as_fd()))?;
    command.arg(entry.bridge).args(bridge::arguments(hosts)).args(entry.command);
    command.envs(hosts.variables(|name| sandbox.value_of(name))).stdin(inside);
    Ok((command, Some(Gateway::open(outside, hosts.clone(), entry.watcher)?)))
}
