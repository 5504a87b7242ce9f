//! The files at the commit under review.
//!
//! A plugin that calls these is refused unless its manifest has [`reads_tracked_files`](crate::Manifest::reads_tracked_files).

use crate::Result;
pub use crate::bindings::base::tripdeck::plugin::tracked_files::{paths, read};

/// A file as hunks show it: with `\n` line ends and no byte order mark, also if it was saved as UTF-16.
pub fn text(path: &str) -> Result<Option<String>> {
    Ok(read(path)?.map(|bytes| decode(&bytes)))
}

fn decode(bytes: &[u8]) -> String {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.chunks(2).flat_map(<[u8; 2]>::try_from).map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
