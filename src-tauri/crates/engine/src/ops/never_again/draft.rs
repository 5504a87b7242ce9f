//! Has one agent draft a rule. What it claims of the draft counts for nothing: Tripdeck tries it.

use tripdeck_protocol::text::{fenced, quoted};
use tripdeck_protocol::{Consultation, pattern};

use super::Rulebooks;
use super::remark::Remark;

use crate::config::Choices;
use crate::exec::Masks;
use crate::ops::consult;
use crate::ops::start::NewRun;
use crate::plugins::rules_file::{roles_of, rules_in};
use crate::repository::OwnRun;
use crate::run::{Descriptor, anchor};
use crate::sys::{Code, Result};
use crate::turn::templates;
use crate::wire::RuleDraft;

/// How much of the file's diff, and of the list of changed paths, the prompt has. In bytes.
const LONGEST_PART: usize = 16 * 1024;

static CONSULTATION: Consultation =
    Consultation { name: "rule", role: "architect", title: "Draft a rule", fault: |_| None };

static DESCRIPTOR: Descriptor = consult::descriptor(&CONSULTATION, "Architect", templates!["rule/turn.md"]);

enum Answer<'a> {
    Rule(&'a str),
    /// Why no rule can say it.
    NoRule(&'a str),
}

pub(super) fn ask(
    run: &OwnRun,
    remark: &Remark,
    books: &Rulebooks,
    agent: Option<String>,
) -> Result<RuleDraft> {
    let chosen = &run.record.choices;
    let choices = match agent {
        Some(agent) => Choices { agent: Some(agent), ..Choices::default() },
        None => Choices { agent: chosen.agent.clone(), roles: chosen.roles.clone(), ..Choices::default() },
    };
    let instruction = Masks::of(run).documents.mask(&brief(run, remark, books)?);
    let new = NewRun { kind: &DESCRIPTOR, name: "tripdeck-rule", instruction: &instruction, choices };
    let fault = |answer: &str| match read(answer) {
        Answer::Rule(draft) => fault(draft, remark, books),
        Answer::NoRule("") => Ok(Some("After `NO RULE:`, say why, and what would help instead.".to_owned())),
        Answer::NoRule(_) => Ok(None),
    };
    let (answer, spent) = consult::ask_checked(&remark.repository, &run.home(), new, &CONSULTATION, &fault)?;
    Ok(match read(&answer) {
        Answer::Rule(draft) => RuleDraft { text: format!("{draft}\n"), is_rule: true, cost_usd: spent.usd },
        Answer::NoRule(reason) => RuleDraft { text: reason.to_owned(), is_rule: false, cost_usd: spent.usd },
    })
}

fn brief(run: &OwnRun, remark: &Remark, books: &Rulebooks) -> Result<String> {
    let Remark { comment, path, span, .. } = remark;
    let place = tripdeck_protocol::Comment { on: path.clone(), ..comment.clone() }.place();
    let side = if comment.deleted { ", before the change" } else { "" };
    let mut parts = vec![format!("## The comment\n\nOn `{place}`{side}:"), quoted(&comment.text)];
    if let Some(lines) = anchor::quote(run, comment) {
        parts.extend(["The lines that it is on:".to_owned(), fenced(&shortened(&lines), "text")]);
    }
    let diff = span.git.diff(&span.from, &span.to).of_paths(&[path])?;
    let changed = span.git.objects.changed_paths(&span.from, &span.to)?.join("\n");
    parts.extend([
        "## The change\n\nTo that file:".to_owned(),
        fenced(&shortened(&diff), "diff"),
        "All the paths that it changes:".to_owned(),
        fenced(&shortened(&changed), "text"),
    ]);
    if !books.own.text.trim().is_empty() {
        parts.push("## The rules so far\n\nYours is added to these, and needs a name of its own.".to_owned());
        parts.push(fenced(&shortened(&books.own.text), "toml"));
    }
    Ok(parts.join("\n\n"))
}

fn shortened(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(LONGEST_PART)];
    if start.len() < text.len() { format!("{start}\n(The rest is left out.)") } else { text.to_owned() }
}

fn read(answer: &str) -> Answer<'_> {
    if let Some(mark) = pattern!(r"(?i)^[\s*#]*NO RULE\b[\s*:.]*").find(answer) {
        return Answer::NoRule(answer[mark.end()..].trim());
    }
    let block = pattern!(r"(?ms)^`{3,}(?:toml)?[ \t]*\n(.*?)\n`{3,}[ \t]*$").captures(answer);
    Answer::Rule(block.and_then(|block| block.get(1)).map_or(answer, |inner| inner.as_str()).trim())
}

/// Why a draft is sent back, if it is.
fn fault(draft: &str, remark: &Remark, books: &Rulebooks) -> Result<Option<String>> {
    let loaded = books.own.probe(draft).and_then(|probe| {
        books.all().try_for_each(|book| book.with(draft).map(drop))?;
        Ok(probe)
    });
    let probe = match loaded {
        Ok(probe) => probe,
        // A plugin that fails is not the agent's to fix.
        Err(problem) if problem.code == Code::Plugin => return Err(problem),
        Err(problem) => return Ok(Some(problem.message)),
    };
    let rules = rules_in(draft);
    let [rule] = rules.as_slice() else { return Ok(Some("Write exactly one [[rule]].".to_owned())) };
    let has_examples =
        |key| rule.get(key).and_then(toml::Value::as_array).is_some_and(|list| !list.is_empty());
    if !has_examples("catches") || !has_examples("passes") || rule.get("fix").is_none() {
        return Ok(Some(
            "The rule needs a `fix`, and at least one example each in `catches` and `passes`.".into(),
        ));
    }
    if !roles_of(rule).is_empty() {
        return Ok(Some("Name no roles. The rule must apply to every agent, and in CI.".into()));
    }
    if !remark.caught_by(&probe)?.is_empty() {
        return Ok(None);
    }
    let lines = remark.lines().map(|(first, last)| format!(", on an added line from {first} to {last}"));
    Ok(Some(format!(
        "The rule does not catch the change that the comment is about. It must find something in {}{}. \
         Check its pattern and its paths, or answer `NO RULE:` if no rule can.",
        remark.path,
        lines.unwrap_or_default()
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_found_with_or_without_a_fence_and_a_refusal_however_it_is_marked() {
        for answer in ["[[rule]]\n", "```toml\n[[rule]]\n```", "Here it is:\n\n```\n[[rule]]\n```\nDone."] {
            assert!(matches!(read(answer), Answer::Rule("[[rule]]")), "{answer}");
        }
        for answer in ["NO RULE: Taste.", "**No rule**: Taste.\n", "# NO RULE\n\nTaste."] {
            assert!(matches!(read(answer), Answer::NoRule("Taste.")), "{answer}");
        }
    }
}
