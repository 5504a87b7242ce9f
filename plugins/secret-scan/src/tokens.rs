//! Secrets whose form says what they are.

use std::ops::RangeInclusive;

/// The longest that any of them gets.
const LONG: usize = 400;

/// What it is, how it starts, and how many characters follow.
const FORMS: [(&str, &[&str], RangeInclusive<usize>); 15] = [
    ("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 30..=LONG),
    ("a GitLab token", &["glpat-", "glrt-"], 20..=LONG),
    ("an Anthropic API key", &["sk-ant-"], 24..=LONG),
    ("an OpenAI API key", &["sk-"], 32..=LONG),
    ("a Stripe key", &["sk_live_", "rk_live_", "whsec_"], 20..=LONG),
    ("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], 20..=LONG),
    ("a Google API key", &["AIza"], 35..=35),
    ("a Google client secret", &["GOCSPX-"], 24..=LONG),
    ("an npm token", &["npm_"], 36..=36),
    ("a PyPI token", &["pypi-AgE"], 50..=LONG),
    ("a Hugging Face token", &["hf_"], 34..=34),
    ("a DigitalOcean token", &["dop_v1_", "doo_v1_"], 64..=64),
    ("a Shopify token", &["shpat_", "shpss_"], 32..=32),
    ("a Docker Hub token", &["dckr_pat_"], 24..=LONG),
    ("an age identity", &["AGE-SECRET-KEY-1"], 58..=58),
];

/// What `word` is, and the whole of it, which may go on in `text`. That starts with the word.
pub fn recognize<'a>(word: &'a str, text: &'a str) -> Option<(&'static str, &'a str)> {
    if word.ends_with("-----BEGIN") {
        let (label, _) = text[word.len()..].split_once(['-', '\n'])?;
        return label.contains("PRIVATE KEY").then(|| ("a private key", &text[..word.len() + label.len()]));
    }
    if word.len() < 20 {
        return None;
    }
    if word.starts_with("AKIA") || word.starts_with("ASIA") {
        let fits =
            word.len() == 20 && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        return fits.then_some(("an AWS access key", word));
    }
    if word.starts_with("eyJ") && text[word.len()..].starts_with(".eyJ") {
        let token = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next()?;
        return token
            .split('.')
            .nth(2)
            .filter(|signature| signature.len() >= 20)
            .map(|_| ("a JSON web token", token));
    }
    let fits = |prefixes: &[&str], lengths: &RangeInclusive<usize>| {
        let body = prefixes.iter().find_map(|prefix| word.strip_prefix(prefix));
        // A long name in snake or kebab case is short pieces; a key has a long one.
        body.is_some_and(|body| lengths.contains(&body.len()) && body.split(['-', '_']).any(is_no_word))
    };
    FORMS.iter().find(|(_, prefixes, lengths)| fits(prefixes, lengths)).map(|(what, ..)| (*what, word))
}

fn is_no_word(piece: &str) -> bool {
    piece.len() >= 20 || (piece.len() >= 8 && !piece.bytes().all(|byte| byte.is_ascii_lowercase()))
}
