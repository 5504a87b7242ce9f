//! The files at the commit under review.
//!
//! A plugin that calls these is refused unless its manifest has [`reads_tracked_files`](crate::Manifest::reads_tracked_files).

use crate::Result;
pub use crate::bindings::base::tripdeck::plugin::tracked_files::{paths, read};

/// A file as hunks show it: with `\n` line ends and no byte order mark, also if it was saved as UTF-16.
pub fn text(path: &str) -> Result<Option<String>> {
    Ok(read(path)?.map(|bytes| decode(&bytes)))
}

pub(crate) fn decode(bytes: &[u8]) -> String {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
