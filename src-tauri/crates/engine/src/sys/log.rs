//! Sends `tracing` events to the log of the run that this process works on.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use super::Secrets;
use super::threads::lock;

/// Past this a log is set aside as `NAME.old`, in place of the one before.
const LARGEST: u64 = 4 * 1024 * 1024;

static TARGET: Mutex<Option<(PathBuf, Secrets)>> = Mutex::new(None);

/// Events are dropped until [`write_to`] is called.
pub fn install() {
    let ours = Targets::new().with_target("tripdeck", Level::DEBUG);
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(|| LogWriter);
    tracing_subscriber::registry().with(ours).with(lines).init();
}

pub fn write_to(path: PathBuf, secrets: Secrets) {
    if path.metadata().is_ok_and(|found| found.len() > LARGEST) {
        let _ = std::fs::rename(&path, path.with_added_extension("old"));
    }
    *lock(&TARGET) = Some((path, secrets));
}

struct LogWriter;

impl Write for LogWriter {
    /// The run's folder may be gone, or not there yet. No work fails for want of its log.
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        if let Some((path, secrets)) = &*lock(&TARGET)
            && let Ok(mut file) = File::options().create(true).append(true).open(path)
        {
            let _ = file.write_all(secrets.mask(&String::from_utf8_lossy(line)).as_bytes());
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
