//! `tox.ini` and `setup.cfg`, whose values run over several lines.

/// The lines of one key in an INI file.
pub(super) fn ini_lines(text: &str, section: &str, key: &str) -> Vec<String> {
    let text = text.replace("\\\n", " ");
    let inside = text.lines().skip_while(|line| line.trim() != format!("[{section}]")).skip(1);
    let mut lines = inside.take_while(|line| !line.starts_with('['));
    let Some(first) = lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix('=')) else {
        return Vec::new();
    };
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '#']));
    let all = [first].into_iter().chain(rest).map(|line| line.split(" #").next().unwrap_or_default().trim());
    all.filter(|line| !line.is_empty() && !line.starts_with(['#', ';'])).map(str::to_owned).collect()
}
