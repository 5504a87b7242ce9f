//! The store of one call: what the plugin can reach, and what it has used up.

use std::time::{Duration, Instant};

use wasmtime::{Engine, ResourceLimiter, Store, Trap, UpdateDeadline};

use crate::bindings::{actors, base_files, check_files, checks, commits, log, tracked_files, types};
use crate::clock::TICK;
use crate::output::printable;
use crate::{Fault, Granted, limits};

const NOTHING_UNDER_REVIEW: &str = "no commit is under review in this call";

pub(crate) struct State {
    granted: Granted,
    log: String,
    memory: usize,
    spent: Duration,
}

impl State {
    /// `input` is the size of what the call is given.
    pub fn store(engine: &Engine, granted: Granted, input: usize) -> Store<Self> {
        let allowed = limits::time(input + granted.seen.size());
        let mut store =
            Store::new(engine, Self { granted, log: String::new(), memory: 0, spent: Duration::ZERO });
        store.limiter(|state| state);
        store.set_hostcall_fuel(limits::ANSWER);
        store.set_epoch_deadline(1);
        // Only the ticks that find it running count, so a busy or sleeping machine is not the plugin's fault.
        store.epoch_deadline_callback(move |mut store| {
            store.data_mut().spent += TICK;
            if store.data().spent > allowed {
                return Err(Fault::Time(allowed.as_secs()).into());
            }
            Ok(UpdateDeadline::Continue(1))
        });
        store
    }

    pub fn log(&self) -> String {
        printable(self.log.trim())
    }

    /// Names what ended a call.
    pub fn fault(&self, error: &wasmtime::Error) -> Fault {
        if let Some(fault) = error.downcast_ref::<Fault>() {
            return fault.clone();
        }
        let cause =
            error.downcast_ref::<Trap>().map_or_else(|| error.root_cause().to_string(), Trap::to_string);
        // Wasmtime keeps the type of this error to itself.
        if cause.contains("fuel allocated for hostcalls") {
            return Fault::Flood;
        }
        let cause = cause.trim_start_matches("wasm trap: ");
        Fault::Trap(match self.log().lines().last() {
            Some(last_words) => format!("{last_words} ({cause})"),
            None => cause.to_owned(),
        })
    }

    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.memory = self.memory.saturating_add(bytes);
        if self.memory > limits::MEMORY { Err(Fault::Memory.into()) } else { Ok(true) }
    }

    /// No tick interrupts the host, so its work for the plugin is timed.
    fn timed<T>(&mut self, work: impl FnOnce(&Granted) -> T) -> T {
        let began = Instant::now();
        let result = work(&self.granted);
        self.spent += began.elapsed();
        result
    }
}

impl ResourceLimiter for State {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }

    /// Each reserves gigabytes of address space, however small it is.
    fn memories(&self) -> usize {
        8
    }
}

impl types::Host for State {}

impl log::Host for State {
    fn write(&mut self, line: String) {
        self.log.extend([&line, "\n"]);
        self.log.drain(..self.log.ceil_char_boundary(self.log.len().saturating_sub(limits::LOG)));
    }
}

impl tracked_files::Host for State {
    fn read(&mut self, path: String) -> Result<Option<Vec<u8>>, String> {
        self.timed(|granted| Ok(granted.files.as_ref().ok_or(NOTHING_UNDER_REVIEW)?.read(&path)))
    }

    fn paths(&mut self) -> Result<Vec<String>, String> {
        self.timed(|granted| granted.files.as_ref().ok_or(NOTHING_UNDER_REVIEW)?.paths())
    }
}

impl base_files::Host for State {
    fn read(&mut self, path: String) -> Result<Option<Vec<u8>>, String> {
        self.timed(|granted| Ok(granted.base_files.as_ref().ok_or(NOTHING_UNDER_REVIEW)?.read(&path)))
    }

    fn paths(&mut self) -> Result<Vec<String>, String> {
        self.timed(|granted| granted.base_files.as_ref().ok_or(NOTHING_UNDER_REVIEW)?.paths())
    }
}

impl checks::Host for State {
    fn configured(&mut self) -> Vec<checks::Check> {
        self.timed(|granted| granted.seen.checks.configured.clone())
    }

    fn results(&mut self) -> Option<Vec<checks::CheckResult>> {
        self.timed(|granted| granted.seen.checks.results.clone())
    }

    fn evidence(&mut self) -> Option<checks::Judgment> {
        self.timed(|granted| granted.seen.checks.evidence.clone())
    }
}

impl check_files::Host for State {
    fn all(&mut self) -> Vec<check_files::CheckFile> {
        self.timed(|granted| granted.seen.check_files.iter().map(|(file, _)| file.clone()).collect())
    }

    fn read(&mut self, check: String, path: String) -> Option<Vec<u8>> {
        self.timed(|granted| {
            let mut files = granted.seen.check_files.iter();
            let (_, bytes) = files.find(|(file, _)| file.check == check && file.path == path)?;
            Some(bytes.to_vec())
        })
    }
}

impl commits::Host for State {
    fn all(&mut self) -> Result<Vec<commits::Commit>, String> {
        self.timed(|granted| Ok(granted.seen.commits.clone().ok_or(NOTHING_UNDER_REVIEW)?))
    }
}

impl actors::Host for State {
    fn current(&mut self) -> Option<actors::Actor> {
        self.timed(|granted| granted.seen.actors.current.clone())
    }

    fn earlier(&mut self) -> Vec<actors::Turn> {
        self.timed(|granted| granted.seen.actors.earlier.clone())
    }

    fn roles(&mut self) -> Vec<actors::Role> {
        self.timed(|granted| granted.seen.actors.roles.clone())
    }
}
