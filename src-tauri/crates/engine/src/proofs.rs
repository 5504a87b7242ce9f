//! A ticket's proof or a test's screenshot, fit to be shown.

use base64::Engine;
use tripdeck_protocol::text;

use crate::run::{Depth, Run};
use crate::{Code, Problem, Proof, Repository, Result, Screenshot, files};

const LARGEST_TEXT: usize = 256 * 1024;

/// By their first bytes. An SVG could hold a script, so it is shown as the text that it is.
const PICTURES: [(&[u8], &str); 4] =
    [(b"\x89PNG", "png"), (b"\xFF\xD8\xFF", "jpeg"), (b"GIF8", "gif"), (b"RIFF", "webp")];

impl Run {
    pub(crate) fn screenshots(&self) -> Vec<Screenshot> {
        let of_turn = |folder: std::path::PathBuf| {
            let turn = files::name_of(&folder);
            files::readable_entries(&folder)
                .into_iter()
                .map(move |path| Screenshot { turn: turn.clone(), path: path.display().to_string() })
        };
        files::readable_entries(&self.store.screenshots()).into_iter().flat_map(of_turn).collect()
    }
}

impl Repository {
    pub fn proof(&self, name: &str, path: &str) -> Result<Proof> {
        let run = self.own(name)?;
        // Only a listed file is read, whatever the path says.
        let file = match path.starts_with("proofs/") && run.documents(Depth::Ledger)?.contains_key(path) {
            true => {
                Some(if run.has_lost_documents() { run.copies_dir() } else { run.documents_dir() }.join(path))
            }
            false => run.screenshots().iter().any(|screenshot| screenshot.path == path).then(|| path.into()),
        };
        let bytes =
            file.filter(|file| !file.is_symlink()).map(|file| files::read(&file)).transpose()?.flatten();
        let bytes = bytes.ok_or_else(|| {
            Problem::new(Code::NotFound, format!("`{name}` has no proof {path}."))
                .hint("Restoring the run brings back one that was deleted.")
        })?;
        let is_of = |(start, kind): &(&[u8], &str)| {
            bytes.starts_with(start) && (*kind != "webp" || bytes.get(8..12) == Some(b"WEBP"))
        };
        let picture = PICTURES.into_iter().find(is_of).map(|(_, kind)| {
            format!("data:image/{kind};base64,{}", base64::engine::general_purpose::STANDARD.encode(&bytes))
        });
        Ok(Proof {
            text: (picture.is_none() && bytes.len() <= LARGEST_TEXT).then(|| text::decode(&bytes)).flatten(),
            size_kb: u32::try_from(bytes.len().div_ceil(1024)).unwrap_or(u32::MAX),
            picture,
        })
    }
}
