//! A run's transcripts, its log, its proofs and its screenshots, fit to be shown.

use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tripdeck_protocol::text;

use crate::run::{Depth, Run};
use crate::sys::{Action, Code, Problem, Result, Suggestion, files};
use crate::wire::{Convert, Proof, Screenshot, TranscriptPage};

const LARGEST_TEXT: usize = 256 * 1024;
/// By their first bytes. An SVG could hold a script, so it is shown as the text that it is.
const PICTURES: [(&[u8], &str); 4] =
    [(b"\x89PNG", "png"), (b"\xFF\xD8\xFF", "jpeg"), (b"GIF8", "gif"), (b"RIFF", "webp")];

pub fn transcript(run: &Run, turn: &str, number: u32, cursor: u32) -> Result<TranscriptPage> {
    Ok(run.store.attempts().transcript(turn, number, cursor)?.convert())
}

pub fn log(run: &Run) -> Result<String> {
    Ok(text::decode_lossy(&files::read(&run.store.log())?.unwrap_or_default()))
}

pub fn screenshots(run: &Run) -> Vec<Screenshot> {
    let of_turn = |folder: PathBuf| {
        let turn = files::name_of(&folder);
        files::readable_entries(&folder)
            .into_iter()
            .map(move |path| Screenshot { turn: turn.clone(), path: path.display().to_string() })
    };
    files::readable_entries(&run.store.screenshots()).into_iter().flat_map(of_turn).collect()
}

pub fn proof(run: &Run, path: &str) -> Result<Proof> {
    let bytes = match listed_file(run, path)? {
        Some(file) if !file.is_symlink() => files::read(&file)?,
        _ => None,
    };
    let bytes = bytes.ok_or_else(|| {
        Problem::new(Code::NotFound, format!("`{}` has no proof {path}.", run.name()))
            .hint("If it was deleted, restore the run to bring it back.")
            .suggest(Suggestion::act(Action::Restore, run.name()))
    })?;
    let is_of = |(start, kind): &(&[u8], &str)| {
        bytes.starts_with(start) && (*kind != "webp" || bytes.get(8..12) == Some(b"WEBP"))
    };
    let picture = PICTURES
        .into_iter()
        .find(is_of)
        .map(|(_, kind)| format!("data:image/{kind};base64,{}", STANDARD.encode(&bytes)));
    Ok(Proof {
        text: if picture.is_none() && bytes.len() <= LARGEST_TEXT { text::decode(&bytes) } else { None },
        size_kb: u32::try_from(bytes.len().div_ceil(1024)).unwrap_or(u32::MAX),
        picture,
    })
}

/// Only a listed file is read, whatever the path says.
fn listed_file(run: &Run, path: &str) -> Result<Option<PathBuf>> {
    let documents = run.documents();
    if path.starts_with("proofs/") && documents.read(Depth::Summary)?.contains_key(path) {
        return Ok(Some(
            if documents.are_lost() { documents.copies_dir() } else { documents.dir() }.join(path),
        ));
    }
    Ok(screenshots(run).iter().any(|screenshot| screenshot.path == path).then(|| path.into()))
}
