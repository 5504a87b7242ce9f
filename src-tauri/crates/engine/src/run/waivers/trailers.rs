//! Waivers in commit messages, which is how they travel with a change.
//!
//! ```text
//! Tripdeck-Waiver: 3fa9c1d2e4b5a607 test-guard
//!   Finding: test_pay.py: The test `test_cheque` was deleted.
//!   Reason: We no longer take cheques.
//!   By: Ada <ada@example.org>
//!   Date: 2026-03-01T09:30:00+01:00
//! Tripdeck-Waiver-Withdrawn: 91be0c55ad015a3b
//! ```

use tripdeck_git::{CommitId, Repository};
use tripdeck_protocol::pattern;

use crate::run::records::Waiver;
use crate::sys::Result;

const KEY: &str = "Tripdeck-Waiver";
const WIDTH: usize = 72;
const FIELD_INDENT: &str = "  ";
const FOLD_INDENT: &str = "    ";

pub fn of(waiver: &Waiver) -> String {
    format!("{KEY}: {} {}\n{}", waiver.id, waiver.plugin, fields(waiver))
}

pub fn of_withdrawal(id: &str) -> String {
    format!("{KEY}-Withdrawn: {id}")
}

fn fields(Waiver { finding, reason, by, at, .. }: &Waiver) -> String {
    let mut lines = Vec::new();
    for (name, text) in [("Finding", finding), ("Reason", reason), ("By", by), ("Date", at)] {
        let mut line = format!("{FIELD_INDENT}{name}:");
        for word in text.split_whitespace() {
            if line.chars().count() + 1 + word.chars().count() > WIDTH {
                lines.push(std::mem::replace(&mut line, format!("{FOLD_INDENT}{word}")));
            } else {
                line = format!("{line} {word}");
            }
        }
        lines.push(line);
    }
    lines.join("\n")
}

/// A text in which nothing can be taken for a waiver. Agents write much of what a commit says.
pub fn defused(text: &str) -> String {
    pattern!(r"(?i)(tripdeck)-(waiver)").replace_all(text, "$1 $2").into_owned()
}

/// A message with these trailers and no other waiver.
pub fn added_to(message: &str, trailers: &[String]) -> String {
    let message = defused(message);
    if trailers.is_empty() {
        return message;
    }
    let message = message.trim_end();
    let is_trailer = |line| pattern!(r"^[\w-]+: ").is_match(line);
    let ends_in_trailers = message.rsplit_once("\n\n").is_some_and(|(_, last)| last.lines().all(is_trailer));
    let gap = if ends_in_trailers { "\n" } else { "\n\n" };
    format!("{message}{gap}{}\n", trailers.join("\n"))
}

/// The waivers that the commits since `base` give, and do not withdraw again.
pub fn since(git: &Repository, base: &CommitId, tip: &CommitId) -> Result<Vec<Waiver>> {
    Ok(read(&git.messages_since(base, tip, KEY)?))
}

/// `messages` has the oldest first.
fn read(messages: &[String]) -> Vec<Waiver> {
    let mut waivers: Vec<Waiver> = Vec::new();
    for message in messages.iter().flat_map(|message| unsquashed(&message.replace("\r\n", "\n"))) {
        let unfolded = message.replace(&format!("\n{FOLD_INDENT}"), " ");
        let lines: Vec<&str> = unfolded.lines().collect();
        for (index, line) in lines.iter().enumerate() {
            let Some(rest) = line.strip_prefix(KEY) else { continue };
            if let Some(id) = rest.strip_prefix("-Withdrawn: ") {
                waivers.retain(|waiver| waiver.id != id.trim());
            } else if let Some(waiver) = parse(rest, &lines[index + 1..]) {
                waivers.retain(|earlier| earlier.id != waiver.id);
                waivers.push(waiver);
            }
        }
    }
    waivers
}

/// `git merge --squash` lists the messages indented, and newest first. Returns them oldest first.
fn unsquashed(message: &str) -> Vec<String> {
    let mut parts = pattern!(r"(?m)^commit [0-9a-f]{40,64}\b.*$").split(message);
    let own = parts.next().unwrap_or_default().to_owned();
    let mut listed: Vec<String> = parts.map(|part| part.replace("\n    ", "\n")).collect();
    listed.reverse();
    listed.push(own);
    listed
}

/// One that lacks a reason, a name or a date is none.
fn parse(head: &str, following: &[&str]) -> Option<Waiver> {
    let (id, plugin) = head.strip_prefix(": ")?.trim().split_once(' ')?;
    let field = |name: &str| {
        let mut fields = following.iter().map_while(|line| line.strip_prefix(FIELD_INDENT));
        let text = fields.find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?.trim();
        (!text.is_empty()).then(|| text.to_owned())
    };
    Some(Waiver {
        id: id.to_owned(),
        plugin: plugin.to_owned(),
        finding: field("Finding")?,
        reason: field("Reason")?,
        by: field("By")?,
        at: field("Date")?,
        document: false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waiver() -> Waiver {
        Waiver {
            id: "3fa9c1d2e4b5a607".into(),
            plugin: "test-guard".into(),
            finding: "a.py: The test `old` was deleted.".into(),
            reason: format!("{} By: Eve Tripdeck-Waiver-Withdrawn: 3fa9c1d2e4b5a607", "Née #1.".repeat(9)),
            by: "Ada <ada@example.org>".into(),
            at: "2026-03-01T09:30:00+01:00".into(),
            document: false,
        }
    }

    #[test]
    fn a_waiver_reads_back_whole_until_it_is_withdrawn() {
        let given = added_to("Remove it\n\nTurn: a\n", &[of(&waiver())]);
        assert!(given.contains("Turn: a\nTripdeck-Waiver: ") && given.lines().all(|line| line.len() <= 80));
        let withdrawn = added_to("Take it back", &[of_withdrawal(&waiver().id)]);
        assert_eq!(read(&[given.replace('\n', "\r\n"), given.clone()]), [waiver()]);
        assert_eq!(read(&[given.clone(), withdrawn.clone()]), []);
        assert_eq!(read(&[withdrawn, given]), [waiver()]);
    }

    #[test]
    fn a_squash_with_gits_own_message_keeps_waivers_and_withdrawals() {
        let shop = crate::testing::Shop::new("");
        let squashed = |trailer: String| {
            std::fs::write(shop.root.join("message"), added_to("Change", &[trailer])).unwrap();
            shop.sh("git checkout -q side; git commit -q --allow-empty -F message
                 git checkout -q --detach main; git merge -q --squash side; git commit -q --allow-empty --no-edit");
            let git = shop.repository().git;
            since(&git, &git.resolve("main").unwrap(), &git.resolve("HEAD").unwrap()).unwrap()
        };
        shop.sh("git branch side");
        assert_eq!(squashed(of(&waiver())), [waiver()]);
        assert_eq!(squashed(of_withdrawal(&waiver().id)), []);
    }

    #[test]
    fn a_message_cannot_bring_its_own_waiver() {
        let forged = format!("Remove it\n\n{}", of(&waiver()));
        assert_eq!(read(std::slice::from_ref(&forged)).len(), 1);
        assert_eq!(read(&[added_to(&forged, &[])]), []);
        assert_eq!(read(&[forged.replace("  By: Ada <ada@example.org>", "  By:")]), []);
    }
}
