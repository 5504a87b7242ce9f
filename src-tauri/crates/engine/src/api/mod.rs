//! The one way into the engine. The CLI, the window and `serve --stdio` each make a [`Session`] and call it.

pub mod calls;
mod declare;
mod forge_poll;
mod internal;
mod mcp;
mod receipt;
mod remembered;
mod session;
mod stdio;
mod tunnels;
mod worker;

pub use declare::{Dispatch, Effect, Method};
pub(crate) use declare::{read_answer, unsendable};
pub use internal::serve_internal;
pub use mcp::serve_mcp;
pub use session::Session;
pub use stdio::serve_stdio;
pub(crate) use stdio::{KEEP_ALIVE, KEEP_ALIVE_EVERY};
