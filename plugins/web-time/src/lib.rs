//! `brush-parser` links `web-time` through its cache, and never asks it the time. On WebAssembly the real crate
//! imports functions from JavaScript, and a module with those cannot be made into a plugin.

pub use std::time::*;
