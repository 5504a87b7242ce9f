//! Keeps the machine from sleeping, through the system's own program for that.

use std::process::{Child, Command, Stdio};

use crate::config::UserConfig;
use crate::sys::Host;

/// Each runs `cat`, which ends when this process does, however that ends.
const COMMAND: &[&str] = if cfg!(target_os = "macos") {
    &["caffeinate", "-i", "cat"]
} else {
    &["systemd-inhibit", "--what=sleep", "--who=Tripdeck", "--why=Agents are at work", "cat"]
};

/// It lasts until it is dropped.
pub struct Awake(Child);

impl Awake {
    /// `None` if the user has switched it off, or the system has no such program.
    pub fn keep(host: &Host) -> Option<Self> {
        if UserConfig::load(host).is_ok_and(|own| !own.limits.keep_awake) {
            return None;
        }
        let mut command = Command::new(COMMAND[0]);
        command.args(&COMMAND[1..]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().ok().map(Self)
    }
}

impl Drop for Awake {
    fn drop(&mut self) {
        // It may have ended already, as where nothing answers it.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
