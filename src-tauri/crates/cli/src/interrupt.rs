//! Ctrl-C while an operation is in flight.
//!
//! The terminal sends it to the operation's process too, which undoes its work and answers. This process outlives the
//! first one to print that answer. At any other time, and the second time, Ctrl-C ends it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::SIGINT;
use signal_hook::flag;

/// Whether the next Ctrl-C ends this process.
static IS_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let is_fatal = Arc::new(AtomicBool::new(true));
    // Handlers run in this order, so a signal is judged before it makes the next one fatal.
    // If they cannot be set, Ctrl-C ends this process, and the operation still undoes its work.
    if flag::register_conditional_default(SIGINT, is_fatal.clone()).is_ok() {
        let _ = flag::register(SIGINT, is_fatal.clone());
    }
    is_fatal
});

/// Does `work` to its end in spite of one Ctrl-C, and says whether there was one.
pub fn survive_once<T>(work: impl FnOnce() -> T) -> (T, bool) {
    IS_FATAL.store(false, Ordering::SeqCst);
    let outcome = work();
    let was_interrupted = IS_FATAL.swap(true, Ordering::SeqCst);
    (outcome, was_interrupted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_ctrl_c_is_survived_and_reported() {
        assert_eq!(survive_once(|| 1), (1, false));
        let ((), was_interrupted) = survive_once(|| signal_hook::low_level::raise(SIGINT).unwrap());
        assert!(was_interrupted);
        assert_eq!(survive_once(|| 2), (2, false));
    }
}
