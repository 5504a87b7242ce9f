//! The plugins that come with Tripdeck. An optimized program has them inside, so it has them however it is installed.

/// Every plugin's name, in order.
pub const NAMES: &[&str] = include!(concat!(env!("OUT_DIR"), "/names.rs"));

/// Their core WebAssembly modules in the same order, or why this build has none.
pub static MODULES: Result<&[&[u8]], Missing> = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

#[derive(Debug, Clone, Copy)]
pub enum Missing {
    /// Such a build is for working on Tripdeck, and should not wait for them.
    Unoptimized,
    /// Its Rust could not compile to WebAssembly.
    NoTarget,
    /// With Cargo's first error.
    Failed(&'static str),
}
