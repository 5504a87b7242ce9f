//! A client's pipes as lines of the protocol.

use std::io;

use agent_client_protocol::Lines;
use futures::{Sink, SinkExt, Stream, StreamExt, TryStreamExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec, LinesCodecError};

/// Screenshots and whole files travel in messages, and are a few times smaller.
const LONGEST_MESSAGE: usize = 16 * 1024 * 1024;

pub(super) fn is_message(line: &str) -> bool {
    line.trim_start().starts_with('{')
}

/// Shows every line to `watch`, and passes the messages on.
pub(super) fn over(
    stdin: ChildStdin,
    stdout: ChildStdout,
    watch: impl Fn(&str) + Send + 'static,
) -> Lines<impl Sink<String, Error = io::Error> + Send, impl Stream<Item = io::Result<String>> + Send> {
    let outgoing =
        SinkExt::<String>::sink_map_err(FramedWrite::new(stdin, LinesCodec::new()), io::Error::other);
    let explain = |error| match error {
        LinesCodecError::MaxLineLengthExceeded => {
            io::Error::other(format!("it sent a message of more than {} MB", LONGEST_MESSAGE >> 20))
        }
        LinesCodecError::Io(error) => error,
    };
    let incoming = FramedRead::new(stdout, LinesCodec::new_with_max_length(LONGEST_MESSAGE))
        .map_err(explain)
        // Each line waits for the last to be handled, or a client that floods would fill the memory.
        .then(|line| async {
            tokio::task::yield_now().await;
            line
        })
        .inspect_ok(move |line| watch(line))
        .try_filter(|line| std::future::ready(is_message(line)));
    Lines::new(outgoing, incoming)
}
