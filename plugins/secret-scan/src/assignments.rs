//! Secrets of no known form, which their place gives away: a telling name, or the password of an address.

/// How the name of a secret ends, without `_` and `-`.
const NAMES: [&str; 8] =
    ["password", "passwd", "secret", "token", "apikey", "accesskey", "secretkey", "privatekey"];

/// The most that is read after a word, so that one endless line costs no more than many short ones.
const REACH: usize = 256;

/// The secret in `rest`, which follows `word`.
pub fn recognize<'a>(word: &str, rest: &'a str) -> Option<(&'static str, &'a str)> {
    let is_address = rest.starts_with("://");
    if !is_address && !is_telling(word) {
        return None;
    }
    let rest = rest[..rest.floor_char_boundary(REACH)].lines().next()?;
    if is_address {
        let (user, _) = rest[3..].split(['/', ' ', '"', '\'']).next()?.rsplit_once('@')?;
        let (_, password) = user.split_once(':')?;
        return looks_random(password, 8).then_some(("a password in an address", password));
    }
    assigned(rest).filter(|value| looks_random(value, 12)).map(|value| ("a password or token", value))
}

fn is_telling(word: &str) -> bool {
    let letters =
        || word.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    let ends_in = |name: &&str| letters().take(name.len()).eq(name.bytes().rev());
    // Nearly every word is turned away by its last two letters.
    let [.., _, _, _, before, last] = word.as_bytes() else { return false };
    let ending = [before.to_ascii_lowercase(), last.to_ascii_lowercase()];
    NAMES.iter().any(|name| name.as_bytes().last_chunk() == Some(&ending)) && NAMES.iter().any(ends_in)
}

/// The literal after `=`, `:`, `:=` or `=>`, or after a type.
fn assigned(rest: &str) -> Option<&str> {
    let rest = rest.trim_start_matches(['"', '\'', ']', ' ']).strip_prefix([':', '='])?;
    let typed = rest.split_once(" = ").filter(|(kind, _)| !kind.contains(['"', '\'', ',']));
    let value = typed.map_or(rest, |(_, value)| value).trim_start_matches(['=', '>', ' ']);
    match value.strip_prefix(['"', '\'', '`']) {
        Some(quoted) => quoted.split(['"', '\'', '`']).next(),
        // Unquoted, it is a value in a configuration file only if it cannot be an expression.
        None => Some(value.trim_end()).filter(|value| !value.contains(['.', '(', '[', ';', ','])),
    }
}

/// Whether it has letters and digits, and keeps changing between digits, lower and upper case as words do not.
fn looks_random(value: &str, shortest: usize) -> bool {
    let bytes = value.as_bytes();
    if bytes.len() < shortest || value.contains([' ', '{', '<']) || value.starts_with(['$', '%']) {
        return false;
    }
    let is_jump = |pair: &&[u8]| {
        let [a, b] = [pair[0], pair[1]];
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && (a.is_ascii_digit() != b.is_ascii_digit()
                || (a.is_ascii_lowercase() && b.is_ascii_uppercase()))
    };
    let jumps = bytes.windows(2).filter(is_jump).count();
    bytes.iter().any(u8::is_ascii_digit) && jumps >= 4 && jumps * 4 >= bytes.len().min(32)
}
