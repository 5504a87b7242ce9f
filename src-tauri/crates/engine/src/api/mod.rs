//! The one way into the engine. The CLI, the window and `serve --stdio` each make a [`Session`] and call it.

pub mod calls;
mod declare;
mod internal;
mod mcp;
mod remembered;
mod session;
mod stdio;
mod worker;

pub use declare::Method;
pub use internal::serve_internal;
pub use mcp::serve_mcp;
pub use session::Session;
pub use stdio::serve_stdio;
