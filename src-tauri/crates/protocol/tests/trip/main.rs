//! The trip protocol's rules, each under its own name, played in memory.
#![allow(clippy::unwrap_used)]

mod coding;
mod followups;
mod planning;
mod properties;
mod records;
mod remarks;
mod reviews;
mod rollbacks;
mod table;
