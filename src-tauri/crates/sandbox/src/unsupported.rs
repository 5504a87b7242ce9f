//! The back end of a system that has none.

use std::ffi::OsString;
use std::io;
use std::process::{Command, ExitCode};

use crate::{Entry, Sandbox};

const NEEDS_LINUX: &str = "the sandbox needs Linux";

pub struct Gateway;

pub fn probe(_: &Sandbox, _: &std::path::Path) -> Result<(), String> {
    Err(NEEDS_LINUX.to_owned())
}

pub fn enter(_: &Sandbox, _: Entry) -> io::Result<(Command, Option<Gateway>)> {
    Err(io::Error::other(NEEDS_LINUX))
}

pub fn bridge(_: &[OsString]) -> ExitCode {
    ExitCode::FAILURE
}
