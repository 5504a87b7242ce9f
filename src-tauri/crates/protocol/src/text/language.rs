//! The written language policy, as far as a script can show it.

use serde::{Deserialize, Serialize};

use super::{excerpt, lines, pattern};

/// The language of the documents inside `.workaholic/`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    #[default]
    English,
    /// Japanese is allowed beside English.
    Japanese,
}

impl Language {
    /// Reads a project's `CLAUDE.md`: Japanese if it names that language for `.workaholic/`.
    pub fn from_instructions(text: &str) -> Self {
        let mut section_is_about_it = false;
        for line in lines(text) {
            let plain = line.plain().to_lowercase();
            if line.heading.is_some() {
                section_is_about_it = plain.contains(".workaholic");
            }
            let denies = pattern!(
                r"(?:\b(?:not|never|no|avoid)|n't)\b[^,]*japanese|japanese is not|日本語.*(?:禁止|ない)"
            );
            let allows = |sentence: &str| {
                (section_is_about_it || sentence.contains(".workaholic"))
                    && pattern!("japanese|日本語").is_match(sentence)
                    && !denies.is_match(sentence)
            };
            if pattern!(r"[.;] |。").split(&plain).any(allows) {
                return Self::Japanese;
            }
        }
        Self::English
    }

    pub(super) fn is_foreign(self, c: char) -> bool {
        let latin = matches!(c, '\0'..='\u{2FF}' | '\u{1E00}'..='\u{1EFF}' | '\u{2070}'..='\u{2BFF}');
        let symbol = matches!(c, '\u{1D400}'..='\u{1D7FF}' | '\u{1F000}'..='\u{1FAFF}');
        let japanese =
            matches!(c, '\u{3000}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FFEF}');
        let allowed = latin || symbol || (japanese && self == Self::Japanese);
        c.is_alphabetic() && !allowed
    }
}

/// The first line of an agent's own prose that is in the wrong script.
///
/// Code, quotes and phrases from `persons_words` do not count, nor does a stray name or symbol.
pub fn foreign_prose(text: &str, language: Language, persons_words: &str) -> Option<String> {
    let borrowed =
        pattern!(r#"`+[^`]*`+|"[^"]*"|“[^”]*”|‘[^’]*’|「[^」]*」|『[^』]*』|«[^»]*»|https?://\S+"#);
    lines(text).iter().filter(|line| !line.opaque).find_map(|line| {
        let own = borrowed.replace_all(line.raw, " ");
        let phrases = own.split(|c| !language.is_foreign(c));
        let foreign: usize =
            phrases.filter(|phrase| !persons_words.contains(phrase)).map(|p| p.chars().count()).sum();
        let latin = own.chars().filter(char::is_ascii_alphabetic).count();
        (foreign >= 8 || (foreign >= 4 && foreign * 3 > latin)).then(|| excerpt(line.raw, 60))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn japanese_needs_claude_md_to_say_so_for_workaholic() {
        for text in [
            "- **`.workaholic/` directory**: English or Japanese\n- Everything else: English only",
            "## Documents in .workaholic\n\nWrite them in JAPANESE.",
            ".workaholic/ 配下は日本語で書く。",
        ] {
            assert_eq!(Language::from_instructions(text), Language::Japanese, "{text}");
        }
        for text in [
            "",
            "The app has a Japanese locale.",
            "Files in .workaholic/ must not be in Japanese.",
            "Write .workaholic/ in English. Our users are Japanese.",
        ] {
            assert_eq!(Language::from_instructions(text), Language::English, "{text}");
        }
    }

    #[test]
    fn prose_in_the_wrong_script_is_found() {
        assert!(foreign_prose("ログイン画面を追加します。", Language::English, "").is_some());
        assert!(foreign_prose("Добавим форму входа", Language::Japanese, "").is_some());
        assert_eq!(foreign_prose("ログイン画面を追加します。", Language::Japanese, ""), None);
    }

    #[test]
    fn quotes_code_and_the_persons_words_are_never_the_wrong_script() {
        let text = "> ログイン画面を追加します\n\n```\nこんにちは世界のみなさん\n```\n\n\
                    Show `こんにちは世界のみなさん` or \"ようこそいらっしゃいませ\" within 5 μs, café.\n\n\
                    The request was ダークテーマを追加して";
        assert_eq!(foreign_prose(text, Language::English, "ダークテーマを追加してください"), None);
    }
}
