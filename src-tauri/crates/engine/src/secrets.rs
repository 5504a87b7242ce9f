//! Keeps the values of credentials out of transcripts, logs and documents.

use std::sync::Arc;

use crate::files;
use crate::project::assignments;
use crate::run::Run;

const MASK: &str = "[masked]";
/// A shorter value, such as `true` or `3000`, is more likely to be an ordinary word.
const SHORTEST: usize = 8;

/// The values, longest first, so that one which holds another is masked whole.
#[derive(Debug, Clone, Default)]
pub(crate) struct Secrets(Arc<[String]>);

fn names_credential(name: &str) -> bool {
    let name = name.to_uppercase();
    let words: Vec<&str> = name.split('_').collect();
    let is_about =
        words.last().is_some_and(|last| ["FILE", "PATH", "DIR", "SOCK", "NAME", "ID"].contains(last));
    let marks = [
        "KEY",
        "APIKEY",
        "TOKEN",
        "SECRET",
        "PASSWORD",
        "PASSWD",
        "PASS",
        "CREDENTIAL",
        "CREDENTIALS",
        "PAT",
    ];
    !is_about && words.iter().any(|word| marks.contains(word))
}

impl Secrets {
    /// What to mask in all that is printed, and the part of it that is masked in documents too.
    ///
    /// An env file also holds hosts and names, which a plan must be free to mention.
    pub fn of(run: &Run) -> (Self, Self) {
        let own = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let variables = own.chain(run.config.agents.values().flat_map(|agent| agent.env.clone()));
        let mut filed = Vec::new();
        for lane in run.lanes() {
            let table = &lane.config.worktree;
            let named =
                table.copy.iter().chain(&table.link).map(String::as_str).chain([".env", ".env.local"]);
            let paths = named
                .map(|path| lane.git.root.join(path))
                .filter(|path| files::name_of(path).contains(".env"));
            filed.extend(
                paths
                    .filter_map(|path| std::fs::read(path).ok())
                    .flat_map(|bytes| assignments(&files::lenient(&bytes)).collect::<Vec<_>>()),
            );
        }
        let is_credential = |(name, value): &(String, String)| {
            names_credential(name) || (value.contains("://") && value.contains('@'))
        };
        let credentials: Vec<_> = variables.chain(filed.clone()).filter(is_credential).collect();
        // A password such as `password` is also a word in plans and paths.
        let is_no_word = |(_, value): &&(String, String)| !value.chars().all(char::is_alphabetic);
        (Self::new(credentials.iter().chain(&filed)), Self::new(credentials.iter().filter(is_no_word)))
    }

    fn new<'a>(entries: impl Iterator<Item = &'a (String, String)>) -> Self {
        let mut values: Vec<String> =
            entries.map(|(_, value)| value.clone()).filter(|value| value.len() >= SHORTEST).collect();
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self(values.into())
    }

    pub fn mask(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, value| {
            if text.contains(value) { text.replace(value, MASK) } else { text }
        })
    }

    /// Masks a piece of a stream. An end that may be the start of a secret is held back for the next piece.
    pub fn mask_piece(&self, held: &mut String, piece: &str) -> String {
        let mut text = self.mask(&(std::mem::take(held) + piece));
        let begun = |value: &String| {
            let from = text.ceil_char_boundary(text.len().saturating_sub(value.len()));
            text[from..]
                .char_indices()
                .map(|(index, _)| from + index)
                .find(|index| value.starts_with(&text[*index..]))
        };
        *held = text.split_off(self.0.iter().filter_map(begun).min().unwrap_or(text.len()));
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_wherever_a_stream_is_cut() {
        let secrets = Secrets::new([("A".to_owned(), "hunter-2-é-hunter".to_owned())].iter());
        let text = "a hunter-2-é-hunter, and a hunter.";
        for cut in (0..text.len()).filter(|cut| text.is_char_boundary(*cut)) {
            let mut held = String::new();
            let shown = secrets.mask_piece(&mut held, &text[..cut])
                + &secrets.mask_piece(&mut held, &text[cut..])
                + &held;
            assert_eq!(shown, "a [masked], and a hunter.");
        }
    }

    #[test]
    fn an_env_file_reads_as_people_write_it() {
        let values: Vec<String> = assignments("# A=no\nexport A = \"a # b\" # c\nB=x=y # z\n\nC='q'")
            .map(|(_, value)| value)
            .collect();
        assert_eq!(values, ["a # b", "x=y", "q"]);
        assert!(
            names_credential("gh_token") && !names_credential("KEYBOARD") && !names_credential("TOKEN_FILE")
        );
    }
}
