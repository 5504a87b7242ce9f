//! Each rule of the ticket protocol by name, in memory, and a property test with random agents.
#![allow(clippy::unwrap_used)]

mod cycles;
mod planning;
mod properties;
mod release;
mod table;
mod verdicts;
