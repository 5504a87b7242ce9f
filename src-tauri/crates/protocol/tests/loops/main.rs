//! Each rule of the loop protocol by name, in memory, and a property test with random agents.
#![allow(clippy::unwrap_used)]

mod files;
mod iterations;
mod preflight;
mod properties;
mod table;
