//! Reads a review: a decision on each thing, and each concern with its proposal.

use super::view::{Concern, Decision, ReviewSection};
use crate::text::{Line, ODD_SPACES, lines, pattern};

const DECISION: [&str; 2] = ["decision", "verdict"];
/// These speak of the review as a whole.
const OVERALL: [&str; 4] = ["overall decision", "overall verdict", "final decision", "final verdict"];
const CONCERN: [&str; 8] = [
    "concern",
    "concerns",
    "trade-off",
    "trade-offs",
    "tradeoff",
    "concern/trade-off",
    "concern / trade-off",
    "concern or trade-off",
];
const PROPOSAL: [&str; 9] = [
    "proposal",
    "proposals",
    "constructive proposal",
    "suggestion",
    "recommendation",
    "proposed fix",
    "proposed change",
    "suggested fix",
    "mitigation",
];

/// The depth of a bold line that serves as a heading.
const BOLD_LINE: usize = 7;

#[derive(Debug, Default)]
pub(super) struct Review {
    pub sections: Vec<Section>,
    /// Concerns outside every section.
    pub general: Vec<Concern>,
    /// A decision on the whole, where there are several sections.
    pub overall: Option<Decision>,
    pub coherence: Option<String>,
}

#[derive(Debug, Default)]
pub(super) struct Section {
    pub about: String,
    pub found: bool,
    /// Each decision that is stated; `None` for one that is not understood.
    pub decisions: Vec<Option<Decision>>,
    pub concerns: Vec<Concern>,
}

impl Decision {
    /// Reads how a value begins, since prose further on may deny or discuss the other decisions.
    fn parse(value: &str) -> Option<Self> {
        let text = pattern!(r#"[*_`"“”]|^\W+"#).replace_all(value, "").replace('-', " ").to_lowercase();
        if pattern!(r"^[a-z ]+?(?:[|/]|,? or |, )\s*(?:approve|request revision)").is_match(&text) {
            return None;
        }
        let decisions = [
            (
                pattern!(
                    r"^(?:request(?:s|ed)? (?:a )?(?:revision|changes)|(?:revision|changes) (?:requested|required)|needs (?:revision|changes|work)|reject)"
                ),
                Self::RequestRevision,
            ),
            (pattern!(r"^approved?,? with (?:minor )?(?:observation|note)"), Self::ApproveWithObservations),
            (pattern!(r"^approved?,? with (?:minor )?suggestion"), Self::ApproveWithMinorSuggestions),
            (pattern!(r"^(?:approved?|lgtm)\b"), Self::Approve),
        ];
        decisions.into_iter().find(|(phrase, _)| phrase.is_match(text.trim())).map(|(_, decision)| decision)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Approve => "Approve",
            Self::ApproveWithObservations => "Approve with observations",
            Self::ApproveWithMinorSuggestions => "Approve with minor suggestions",
            Self::RequestRevision => "Request revision",
        }
    }

    pub(super) fn approves(self) -> bool {
        self != Self::RequestRevision
    }
}

impl Section {
    /// The one decision that the text states. One that is not understood might be the opposite.
    pub fn decision(&self) -> Option<Decision> {
        let first = (*self.decisions.first()?)?;
        self.decisions
            .iter()
            .all(|other| other.is_some_and(|other| other.approves() == first.approves()))
            .then_some(first)
    }

    pub fn view(&self) -> ReviewSection {
        ReviewSection {
            about: self.about.clone(),
            decision: self.decision(),
            concerns: self.concerns.clone(),
        }
    }
}

impl Review {
    /// `about` names the things to find sections for: artifacts as in `model-v1`, or `code`.
    pub fn parse(text: &str, about: &[String]) -> Self {
        let sections =
            about.iter().map(|name| Section { about: name.clone(), ..Section::default() }).collect();
        let mut review = Self { sections, ..Self::default() };
        // With one thing to review, whatever the review says is about that.
        let fallback = (about.len() == 1).then_some(0);
        let mut current = fallback;
        let mut level = 0;
        let text = text.replace(ODD_SPACES, " ");
        let text = pattern!(r"([^\s>*+.-]|[a-z]\.) +(\*\*Proposal)").replace_all(&text, "$1\n$2");
        let lines = lines(&text);
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.opaque) {
            let following = &lines[index + 1..];
            let passage = || passage(line, following, about);
            if line.is_labelled(&OVERALL) && fallback.is_none() {
                review.overall = Decision::parse(&passage());
            } else if line.is_labelled(&DECISION) || line.is_labelled(&OVERALL) {
                let decision = Decision::parse(&passage());
                match subject(line.value, about) {
                    Some(named) if decision.is_none() && line.heading.is_some() => {
                        current = Some(named);
                        review.note_decision(current, trailing_decision(line.value));
                    }
                    // A heading may stand over a table or a list of decisions.
                    _ if decision.is_none() && line.heading.is_some() && fallback.is_none() => {}
                    _ => review.note_decision(current, decision),
                }
            } else if line.is_labelled(&CONCERN) {
                let concern =
                    Some(passage()).filter(|text| says_something(text) && !only_introduces(line, following));
                review.concerns(current).extend(concern.map(|concern| Concern { concern, proposal: None }));
            } else if line.is_labelled(&PROPOSAL) {
                let proposal = Some(passage()).filter(|text| says_something(text));
                if let Some(open) = review.concerns(current).iter_mut().find(|c| c.proposal.is_none()) {
                    open.proposal = proposal;
                }
            } else if is_coherence(line) {
                review.coherence = coherence(line, following).or(review.coherence);
                if line.heading.is_some_and(|depth| depth <= level) {
                    (current, level) = (fallback, 0);
                }
            } else if let Some(depth) = heading_depth(line, about) {
                // A title or a bold line may name a subject, but says nothing of what is below what.
                let is_ranked = (2..BOLD_LINE).contains(&level);
                match subject(&line.plain(), about) {
                    Some(named) if !is_ranked || depth <= level => {
                        (current, level) = (Some(named), depth);
                        review.sections[named].found = true;
                        review.sections[named].decisions.extend(trailing_decision(&line.plain()).map(Some));
                    }
                    None if depth <= level && level != BOLD_LINE => (current, level) = (fallback, 0),
                    _ => {}
                }
            } else if let Some((named, decision)) = table_row(line, about) {
                review.note_decision(Some(named), Some(decision));
            }
        }
        review
    }

    fn note_decision(&mut self, section: Option<usize>, decision: Option<Decision>) {
        if let Some(section) = section.map(|index| &mut self.sections[index]) {
            section.found = true;
            section.decisions.push(decision);
        }
    }

    fn concerns(&mut self, section: Option<usize>) -> &mut Vec<Concern> {
        match section {
            Some(index) => &mut self.sections[index].concerns,
            None => &mut self.general,
        }
    }

    pub fn all_concerns(&self) -> impl Iterator<Item = &Concern> {
        self.sections.iter().flat_map(|section| &section.concerns).chain(&self.general)
    }
}

/// A field's value with the lines that continue it.
fn passage(line: &Line, following: &[Line], about: &[String]) -> String {
    let ends = |next: &Line| {
        heading_depth(next, about).is_some()
            || next.is_rule()
            || is_coherence(next)
            || [&DECISION[..], &OVERALL, &CONCERN, &PROPOSAL].iter().any(|labels| next.is_labelled(labels))
    };
    let rest = following.iter().take_while(|next| !ends(next)).map(|next| next.raw);
    let text = [line.value].into_iter().chain(rest).collect::<Vec<_>>().join("\n");
    // Emphasis that opened before the label may close inside the value.
    let unpaired = line.raw.strip_suffix(line.value).unwrap_or(line.raw).matches("**").count() % 2 == 1;
    text.replacen("**", "", usize::from(unpaired)).trim().to_owned()
}

/// Whether a heading such as `### Concerns` only stands over concerns that have labels of their own.
fn only_introduces(line: &Line, following: &[Line]) -> bool {
    let next = following
        .iter()
        .find(|next| next.heading.is_some() || next.is_labelled(&CONCERN) || next.is_labelled(&PROPOSAL));
    line.heading.is_some_and(|depth| {
        next.is_some_and(|next| next.is_labelled(&CONCERN) && next.heading.is_none_or(|inner| inner > depth))
    })
}

fn says_something(text: &str) -> bool {
    let nothing = pattern!(
        r"(?ix)^[*_\s.-]*(?: $ | (?:n/?a|nil|nothing|tbd|なし|特になし)\W*$
          | none(?:\ (?:found|noted|identified|needed|required|at\ \w+))?(?:\ here)?[*_\s]*(?:[.,;!—-]|$)
          | (?:i\ have\ |there\ are\ )?no(?:\ \w+)?\ (?:concerns?|proposals?)(?:\ (?:needed|here))?\s*(?:[.,;!—-]|$))"
    );
    // "None, but ..." goes on to say something.
    !nothing.is_match(text) || text.len() > 80 || pattern!(r"(?i)\b(?:but|though|except)\b").is_match(text)
}

fn is_coherence(line: &Line) -> bool {
    match line.heading {
        Some(_) => line.plain().to_lowercase().contains("coherence"),
        None => line
            .label
            .as_deref()
            .is_some_and(|label| label.ends_with("coherence") || label == "coherence assessment"),
    }
}

fn coherence(line: &Line, following: &[Line]) -> Option<String> {
    let ends = |next: &Line| next.heading.is_some_and(|depth| depth <= line.heading.unwrap_or(6));
    let rest = following.iter().take_while(|next| !ends(next)).map(|next| next.raw);
    let text = [line.value].into_iter().chain(rest).collect::<Vec<_>>().join("\n");
    Some(text.trim().to_owned()).filter(|text| says_something(text))
}

/// A line that is nothing but a subject's name serves as a heading too.
fn heading_depth(line: &Line, about: &[String]) -> Option<usize> {
    let bare = if line.value.is_empty() { line.label.as_ref() } else { None };
    line.heading.or(bare.and_then(|label| subject(label, about)).map(|_| BOLD_LINE))
}

/// The one thing that a heading names, as `model-v1`, `Model v1`, its path, or just `Model`.
fn subject(text: &str, about: &[String]) -> Option<usize> {
    sole_mention(&pattern!(r"\(.*?\)").replace_all(text, ""), about).or_else(|| sole_mention(text, about))
}

fn sole_mention(text: &str, about: &[String]) -> Option<usize> {
    let text = text.to_lowercase();
    let mentions: Vec<_> =
        pattern!(r"\b(direction|model|design|code)(?:[ _-]*v(\d+))?\b").captures_iter(&text).collect();
    let versioned = mentions.iter().any(|mention| mention.get(2).is_some());
    let mut named = mentions.iter().filter(|mention| mention.get(2).is_some() == versioned).map(|mention| {
        about.iter().position(|name| match mention.get(2) {
            Some(version) => *name == format!("{}-v{}", &mention[1], version.as_str()),
            None => name.starts_with(&mention[1]),
        })
    });
    let first = named.next()??;
    named.all(|other| other == Some(first)).then_some(first)
}

/// The decision in a heading such as `Decision on Model v1 — Request revision`.
fn trailing_decision(text: &str) -> Option<Decision> {
    pattern!(r"[:—–(]| - ").split(text).skip(1).find_map(Decision::parse)
}

/// A row of a table or a list that pairs a subject with its decision.
fn table_row(line: &Line, about: &[String]) -> Option<(usize, Decision)> {
    if let Some(label) = &line.label {
        return Some((subject(label, about)?, Decision::parse(line.value)?));
    }
    let mut cells = line.raw.trim().strip_prefix('|')?.split('|');
    Some((subject(cells.next()?, about)?, cells.find_map(Decision::parse)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decisions(text: &str) -> Vec<Option<Decision>> {
        let review = Review::parse(text, &["model-v1".to_owned(), "design-v1".to_owned()]);
        review.sections.iter().map(Section::decision).collect()
    }

    #[test]
    fn decisions_are_found_wherever_reviews_put_them() {
        let expected = [Some(Decision::RequestRevision), Some(Decision::ApproveWithObservations)];
        for text in [
            "## model-v1\n**Decision**: Request revision\n## design-v1\n**Decision**: Approve with observations",
            "# Review of model-v1 and design-v1\n## Model v1\n- decision: REQUEST REVISION\n\
             ## `designs/design-v1.md`\n### Decision\n\n**Approve with observations.** No revision is requested.",
            "### Decision: model-v1 — Request revision\n### Decision on Design v1 (Constructor) — **Approve with observations**",
            "| Artifact | Decision |\n|-|-|\n| Model v1 | **Request revision** |\n| Design | Approve with observations |",
            "- **Model v1 (Architect)**: Request revision\n## Design v1 — feedback (Approve with observations)",
            "# model-v1 (against direction-v1)\n## Notes\n**Coherence with design**: fine\n✅ **Decision**: Needs revision\n\
             **design-v1**\n### Notes\nDecision: Approve with observations",
            "## Model\u{a0}v1\nDecision: Request\u{a0}revision\n## Design\u{3000}v1\nDecision: Approve with\u{a0}observations",
            "**model-v1**\nVerdict: request-revision\n\n**design-v1**\nVerdict: approved with notes",
        ] {
            assert_eq!(decisions(text), expected, "{text}");
        }
    }

    #[test]
    fn an_unclear_decision_is_never_guessed() {
        for text in [
            "## model-v1\nI do not request revision.",
            "## model-v1\nDecision: Approve with observations | Request revision",
            "## model-v1\nDecision: Approve with observations\nDecision: Request revision",
            "## model-v2\nDecision: Request revision",
            "## model-v1\n```\nDecision: Request revision\n```",
        ] {
            assert_eq!(decisions(text), [None, None], "{text}");
        }
    }

    #[test]
    fn a_review_with_a_rejection_in_it_never_approves() {
        for other in [
            "Decision: Reject",
            "Overall decision: Request revision",
            "Final verdict: Request revision",
            "Decision: Hmm",
        ] {
            for text in [
                format!("{other}\nDecision: Approve with observations"),
                format!("Decision: Approve with observations\n{other}"),
            ] {
                assert_eq!(Review::parse(&text, &["code".to_owned()]).sections[0].decision(), None, "{text}");
            }
        }
    }

    #[test]
    fn one_concern_with_its_proposal_is_one_however_it_is_laid_out() {
        for text in [
            "### Concern 1: Speed\n**Concern**: slow\n**Proposal**: cache",
            "### Concerns\nThere is one.\n- **Concern**: slow\n- **Proposed fix**: cache",
            "**Concern**: slow **Proposal**: cache",
            "**Concern: slow**\n**Proposal:** cache",
            "Concern: None, looks good.\nConcern: I have no concerns.\nConcern: slow\nProposal: cache",
        ] {
            let expected = Concern { concern: "slow".to_owned(), proposal: Some("cache".to_owned()) };
            assert_eq!(Review::parse(text, &["code".to_owned()]).sections[0].concerns, [expected], "{text}");
        }
    }

    #[test]
    fn concerns_pair_with_proposals_in_order() {
        let text = "Concern 1: slow\nand large\nConcern 2: ugly\nProposal 1: cache\nConcern: None.";
        let review = Review::parse(text, &["code".to_owned()]);
        let pairs: Vec<_> =
            review.all_concerns().map(|c| (c.concern.as_str(), c.proposal.as_deref())).collect();
        assert_eq!(pairs, [("slow\nand large", Some("cache")), ("ugly", None)]);
    }
}
