//! Workflows in memory, with scripted agents and a tree that is a number.

#![allow(clippy::unwrap_used)]

mod course;
mod loading;
mod properties;
mod race;
mod table;
