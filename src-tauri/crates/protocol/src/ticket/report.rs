//! A report's verdict, which stands under its Verdict heading and nowhere else.

use crate::text::{Line, lines, listed, one_line, pattern};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Labels {
    Review,
    Result,
    Reproduction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Verdict {
    pub label: &'static str,
    pub passes: bool,
}

impl Labels {
    /// Each verdict with the pattern of its spellings. A longer one comes before one that it begins with.
    fn verdicts(self) -> Vec<(Verdict, &'static regex::Regex)> {
        let verdict = |label, passes| Verdict { label, passes };
        match self {
            Self::Review => vec![
                (verdict("Approve with nits", true), pattern!(r"(?i)^approved? with nits\b")),
                (verdict("Approve", true), pattern!(r"(?i)^approved?\b")),
                (
                    verdict("Request changes", false),
                    pattern!(r"(?i)^(?:request(?:ed)? changes|changes requested)\b"),
                ),
            ],
            Self::Result => vec![
                (verdict("Pass", true), pattern!(r"(?i)^pass(?:ed)?\b")),
                (verdict("Fail", false), pattern!(r"(?i)^fail(?:ed)?\b")),
            ],
            Self::Reproduction => vec![
                (verdict("Reproduced differently", true), pattern!(r"(?i)^reproduced differently\b")),
                (verdict("Reproduced", true), pattern!(r"(?i)^reproduced\b")),
                (verdict("Not reproduced", false), pattern!(r"(?i)^not reproduced\b")),
            ],
        }
    }

    /// The verdicts that a text opens with: one, or several as in `Pass / Fail`.
    fn opening(self, text: &str) -> Vec<Verdict> {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let found = self
            .verdicts()
            .into_iter()
            .find_map(|(verdict, spelling)| Some((verdict, spelling.find(text)?.end())));
        let Some((verdict, end)) = found else { return Vec::new() };
        let rest = &text[end..];
        let choice = pattern!(r"(?i)^\s*(?:[/|;]|,(?:\s*or\b)?|or\b)").find(rest);
        // `Reproduced: no`, `Approve only after…` and `Failed tests: none` say something else than their first word.
        let stands_alone = choice.is_some() || pattern!(r"^\s*(?:$|[^\w\s?])").is_match(rest);
        if !stands_alone || pattern!(r"(?i)^\W*(?:no|false|not)\s*(?:[.,;!—–-]|$)").is_match(rest) {
            return Vec::new();
        }
        [verdict]
            .into_iter()
            .chain(choice.into_iter().flat_map(|word| self.opening(&rest[word.end()..])))
            .collect()
    }

    /// The one verdict of a report, or what is wrong with it.
    pub fn read(self, report: &str) -> Result<Verdict, String> {
        let mut found = Vec::new();
        let mut inside = false;
        for line in lines(report).iter().filter(|line| !line.opaque && !line.is_blank()) {
            let plain = one_line(&line.plain());
            let stated = pattern!(r"(?i)^\W*(?:\d+[.)]\s*)?(?:final |overall )?verdict\b").find(&plain);
            match stated {
                Some(word) if announces(line) => {
                    inside = true;
                    found.extend(self.opening(&plain[word.end()..]));
                }
                _ if line.heading.is_some() && (!found.is_empty() || self.opening(&plain).is_empty()) => {
                    inside = false
                }
                _ if inside => {
                    let opening = self.opening(&plain);
                    // Only the first line can be the verdict. Below it, another one is a contradiction.
                    inside = !(found.is_empty() && opening.is_empty());
                    found.extend(opening);
                }
                _ => {}
            }
        }
        found.dedup();
        let labels = |verdicts: &[Verdict]| {
            verdicts.iter().map(|verdict| format!("`{}`", verdict.label)).collect::<Vec<_>>()
        };
        match found.as_slice() {
            [verdict] => Ok(*verdict),
            [] => {
                let known: Vec<Verdict> = self.verdicts().into_iter().map(|(verdict, _)| verdict).collect();
                Err(format!(
                    "It has no verdict. It must end in a heading `### Verdict`, and under it one of {}, alone or with a dash before the reason.",
                    labels(&known).join(", ")
                ))
            }
            several => {
                Err(format!("It has verdicts that disagree: {}. It must give one.", listed(&labels(several))))
            }
        }
    }
}

/// A heading, or a field. A sentence that begins with the word announces nothing.
fn announces(line: &Line) -> bool {
    line.heading.is_some() || line.label.as_deref().is_some_and(|label| label.ends_with("verdict"))
}

/// The names on a report's `Lanes:` line. None means every lane.
pub(super) fn lanes(report: &str) -> Vec<String> {
    let lines = lines(report);
    let value = lines
        .iter()
        .rfind(|line| line.is_labelled(&["lanes", "lane"]) && !line.value.is_empty())
        .map_or("", |line| line.value);
    let names =
        pattern!(r"[,;]|\sand\s").split(value).map(|name| name.trim_matches([' ', '`', '*', '.']).to_owned());
    names.filter(|name| !["", "all", "none", "both"].contains(&name.to_lowercase().as_str())).collect()
}

/// Whether a name on such a line means this role in this repository.
pub(super) fn means(name: &str, repo: &str, role: &str) -> bool {
    [repo, role, &format!("{repo}:{role}")].iter().any(|known| name.eq_ignore_ascii_case(known))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_and_parts_lanes_only_where_it_is_a_word_of_its_own() {
        assert_eq!(
            super::lanes("Lanes: api, `search-and-rescue`, and web"),
            ["api", "search-and-rescue", "web"]
        );
    }
}
