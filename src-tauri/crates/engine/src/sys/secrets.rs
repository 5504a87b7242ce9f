//! Keeps the values of credentials out of transcripts, logs and documents.

use std::sync::Arc;

const MASK: &str = "[masked]";
/// A shorter value, such as `true` or `3000`, is more likely to be an ordinary word.
const SHORTEST: usize = 8;

/// The values, longest first, so that one which holds another is masked whole.
#[derive(Debug, Clone, Default)]
pub struct Secrets(Arc<[String]>);

impl Secrets {
    pub fn new(values: impl IntoIterator<Item = String>) -> Self {
        let mut values: Vec<String> = values.into_iter().filter(|value| value.len() >= SHORTEST).collect();
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self(values.into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn found_in(&self, text: &str) -> Vec<&str> {
        self.0.iter().map(String::as_str).filter(|value| text.contains(value)).collect()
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
        let secrets = Secrets::new(["hunter-2-é-hunter".to_owned()]);
        let text = "a hunter-2-é-hunter, and a hunter.";
        for cut in (0..text.len()).filter(|cut| text.is_char_boundary(*cut)) {
            let mut held = String::new();
            let shown = secrets.mask_piece(&mut held, &text[..cut])
                + &secrets.mask_piece(&mut held, &text[cut..])
                + &held;
            assert_eq!(shown, "a [masked], and a hunter.");
        }
    }
}
