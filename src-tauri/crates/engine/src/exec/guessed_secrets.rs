//! Masks what only looks like a secret, in a line of code that is shown. Old commits have keys that no file has any more.

use regex::Captures;
use tripdeck_protocol::pattern;

const MASK: &str = "[masked]";
/// What a secret is usually called.
const NAME: &str = r"(?:password|passwd|pwd|secret|token|(?:api|access|secret|private)[_-]?key) (?:[_-]\w+)?";

/// It would rather mask a digest than show a key.
pub fn mask_guesses(line: &str) -> String {
    let in_address = pattern!(r"(://[^/\s:@]*:)[^/\s]+(@)");
    let assigned = pattern!(
        &r#"(?ix) (NAME ["'\]\s]*
           (?::\s*[&\w\x20']{1,20}\s=|:=|=>|[:=]) \s*)
           (?:"[^"]{6,}"?|'[^']{6,}'?|`[^`]{6,}`?|[^\s.(\[;,]*\d[^\s.(\[;,]*\s*$)"#
            .replace("NAME", NAME)
    );
    // As `.env` files, connection strings and YAML have them.
    let bare = pattern!(
        &r#"(?ix) (NAME (?:=|:\x20+))
           [^\s"'`(\[{$;,=] [^\s(\[;,]{5,} ($|[\s;])"#
            .replace("NAME", NAME)
    );
    let line = in_address.replace_all(line, format!("${{1}}{MASK}${{2}}"));
    let line = assigned.replace_all(&line, format!("${{1}}{MASK}"));
    let line = bare.replace_all(&line, format!("${{1}}{MASK}${{2}}"));
    let mask = |word: &Captures| if is_random(&word[0]) { MASK.to_owned() } else { word[0].to_owned() };
    pattern!(r"[A-Za-z0-9+/_-]{20,}").replace_all(&line, mask).into_owned()
}

/// A name or a path is short pieces, or has neither digits nor a long run of capitals.
fn is_random(word: &str) -> bool {
    word.split(['_', '-', '/']).any(|piece| {
        let digits = piece.bytes().filter(u8::is_ascii_digit).count();
        let capitals = piece.bytes().filter(u8::is_ascii_uppercase).count();
        (piece.len() >= 8 && digits >= 2) || (piece.len() >= 16 && 3 * (digits + capitals) >= piece.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_masked_and_code_is_not() {
        for (line, expected) in [
            (["use(\"AKIA", "Q7W2E9R4T6Y3U5I8\")"].concat(), "use(\"[masked]\")"),
            (["ghp_", "aBcDeFgHiJkLmNoPqRsTuVwXyZaBcDeFgHiJ"].concat(), "[masked]"),
            ("db = 'postgres://shop:p@ss@db/shop'".into(), "db = 'postgres://shop:[masked]@db/shop'"),
            (r#"{"password": "open sesame", "a": 1}"#.into(), r#"{"password": [masked], "a": 1}"#),
            (r#"const API_KEY: &str = "open sesame";"#.into(), "const API_KEY: &str = [masked];"),
            ("DB_PASSWORD=hunter2".into(), "DB_PASSWORD=[masked]"),
            ("DB_PASSWORD=correcthorse # prod".into(), "DB_PASSWORD=[masked] # prod"),
            ("password: correcthorse".into(), "password: [masked]"),
            ("Server=x;Password=hunter22;Database=y".into(), "Server=x;Password=[masked];Database=y"),
            ("SECRET_KEY_BASE = 'opensesame'".into(), "SECRET_KEY_BASE = [masked]"),
        ] {
            assert_eq!(mask_guesses(&line), expected);
        }
        for line in [
            "const token = parseHttp2ResponseHeaders(request);",
            "import a from '../components/checkout/PaymentFormFields';",
            "if len(password) < MINIMUM_PASSWORD_LENGTH: fetch('https://example.org:8080/a@b')",
        ] {
            assert_eq!(mask_guesses(line), line);
        }
    }
}
