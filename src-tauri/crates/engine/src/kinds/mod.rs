//! The kinds of run. A new one is a module here with a [`Kind`], and a line in [`KINDS`].

pub mod loops;
pub mod rehearsal;
pub mod ticket;
#[cfg(test)]
mod toy;
pub mod trip;
pub mod workflow;

use crate::repository::Kind;

/// Their roles are listed in this order. Of two folders with one name, the earlier kind's counts.
pub static KINDS: &[&Kind] = &[
    &trip::KIND,
    &loops::KIND,
    &ticket::KIND,
    &workflow::KIND,
    #[cfg(test)]
    &toy::KIND,
];
