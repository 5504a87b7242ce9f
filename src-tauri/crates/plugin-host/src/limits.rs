//! How much a plugin may take. `docs/plugins.md` states the same figures.

use std::time::Duration;

pub(crate) const MB: usize = 1024 * 1024;

/// Compiling is outside every other limit. A Python interpreter comes to 18 MB.
pub const LARGEST_PLUGIN: usize = 32 * MB;

/// All memories and tables of a call together.
pub(crate) const MEMORY: usize = 512 * MB;

/// All that one call returns.
pub(crate) const ANSWER: usize = 4 * MB;

/// One text of an answer, and its number of findings or decisions: they end up in a prompt.
pub(crate) const TEXT: usize = 64 * 1024;
pub(crate) const ITEMS: usize = 1000;

/// How much of its log is kept: the end.
pub(crate) const LOG: usize = 4096;

/// Five seconds, and one more for each megabyte that the call is given.
pub(crate) fn time(input: usize) -> Duration {
    Duration::from_secs(5 + (input / MB) as u64)
}
