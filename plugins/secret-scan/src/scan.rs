//! One pass over a text, word by word.

use crate::{assignments, tokens};

pub struct Secret<'a> {
    /// From 0.
    pub line: u32,
    pub what: &'static str,
    pub text: &'a str,
    /// Whether only its name and its randomness give it away.
    pub is_guess: bool,
}

/// What keys and the names of variables are made of.
const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        byte += 1;
    }
    table
};

pub fn secrets(text: &str) -> Vec<Secret<'_>> {
    let bytes = text.as_bytes();
    let mut found = Vec::<Secret>::new();
    let mut at = 0;
    let mut line = 0;
    while let Some(&byte) = bytes.get(at) {
        if !IN_WORD[byte as usize] {
            line += u32::from(byte == b'\n');
            at += 1;
            continue;
        }
        let start = at;
        at += bytes[at..].iter().take_while(|byte| IN_WORD[**byte as usize]).count();
        let word = &text[start..at];
        let rest = &text[at..];
        let known = tokens::recognize(word, &text[start..]).map(|(what, text)| (what, text, false));
        let secret =
            known.or_else(|| assignments::recognize(word, rest).map(|(what, text)| (what, text, true)));
        if let Some((what, text, is_guess)) = secret.filter(|(_, text, _)| !is_placeholder(text)) {
            // `token = "ghp_…"` is a guess at its name, and then known by its value.
            found.pop_if(|earlier| earlier.line == line && earlier.is_guess && earlier.text.contains(text));
            found.push(Secret { line, what, text, is_guess });
        }
    }
    found
}

fn is_placeholder(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ["placeholder", "changeme", "redacted", "your_", "your-", "xxxxxxxx"]
        .iter()
        .any(|mark| text.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Put together here, so that no scanner takes this file for a leak.
    fn fake(prefix: &str, length: usize) -> String {
        let upper = prefix.starts_with("AK");
        let body = (0..length).map(|index| b"Q7w2E9r4T6y3U5i8"[index * 7 % 16] as char);
        prefix.chars().chain(body.map(|c| if upper { c.to_ascii_uppercase() } else { c })).collect()
    }

    fn found(text: &str) -> Vec<(u32, &'static str)> {
        secrets(text).iter().map(|secret| (secret.line, secret.what)).collect()
    }

    #[test]
    fn each_known_form_is_found_once_and_on_its_line() {
        for (secret, what) in [
            (fake("AKIA", 16), "an AWS access key"),
            (fake("ghp_", 36), "a GitHub token"),
            (fake("sk-ant-", 60), "an Anthropic API key"),
            (fake("sk-proj-", 60), "an OpenAI API key"),
            (fake("xoxb-", 40), "a Slack token"),
            (fake("AIza", 35), "a Google API key"),
            (format!("{}.{}.{}", fake("eyJ", 20), fake("eyJ", 30), fake("", 40)), "a JSON web token"),
            (format!("-----BEGIN RSA {} KEY-----", "PRIVATE"), "a private key"),
        ] {
            assert_eq!(found(&format!("é\n\nconst token = \"{secret}\";\n")), [(2, what)]);
        }
    }

    #[test]
    fn a_random_value_under_a_telling_name_is_guessed() {
        let value = fake("", 20);
        for line in [
            format!("DB_PASSWORD={value}"),
            format!("\"apiKey\": \"{value}\","),
            format!("client_secret := '{value}'"),
            format!("const AUTH_TOKEN: &str = \"{value}\";"),
            format!("  password: {value}"),
            format!("url = postgres://app:{value}@db.internal/shop"),
        ] {
            assert_eq!(found(&line).len(), 1, "{line}");
        }
    }

    #[test]
    fn ordinary_code_passes() {
        for line in [
            "let token = parser.next_token2(input);",
            "password = os.environ[\"DB_PASSWORD_2\"]",
            "api_key: \"${SHOP_API_KEY_V2_PRODUCTION}\"",
            "token = \"your-token-goes-here-123\"",
            "secret = settings.oauth2.clientSecretValue",
            "token = \"refresh_token_expired_v2\"",
            "const accessToken = base64UrlEncodedToken",
            "class=\"sk-fading-circle-with-a-very-long-name-indeed-it-is\"",
            "postgres://user:password@localhost:5432/shop",
            "https://example.org:8080/a@b",
            "-----BEGIN PUBLIC KEY-----",
            "checksum = \"9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822c\"",
        ] {
            assert_eq!(found(line), [], "{line}");
        }
    }
}
