//! Makes a waiver that is fit to be published.

use tripdeck_git::{CommitId, Repository};
use tripdeck_protocol::text::{excerpt, one_line};
use tripdeck_protocol::{message, pattern};

use crate::run::records::{PluginFinding, Waiver};
use crate::run::waivers::trailers;
use crate::sys::{Code, Problem, Result, Secrets, clock};

const LONGEST_REASON: usize = 500;
const LONGEST_FINDING: usize = 300;
/// Fewer characters than these could name a finding by a slip.
const SHORTEST_ID: usize = 4;

pub struct NewWaiver<'a> {
    pub id: &'a str,
    pub finding: &'a PluginFinding,
    pub reason: &'a str,
    /// The text of the file that the finding is in. Whatever looks like a secret there is not repeated.
    pub content: &'a str,
    pub secrets: &'a Secrets,
}

impl NewWaiver<'_> {
    /// In the name of whoever commits in this repository.
    pub fn sign(&self, git: &Repository) -> Result<Waiver> {
        let reason = one_line(self.reason);
        if reason.is_empty() {
            return Err(Problem::refused("A waiver needs a reason.")
                .hint("Say why the finding does not apply. Whoever reviews the change reads that."));
        }
        if reason.chars().count() > LONGEST_REASON {
            let cause = format!("The reason is longer than {LONGEST_REASON} characters.");
            return Err(Problem::refused(cause).hint("Shorten it. It goes into a commit message."));
        }
        let by = git.identity().ok_or_else(|| {
            Problem::refused("A waiver names who gave it, but git does not know who you are.")
                .hint("Set `user.name` and `user.email` with `git config`.")
        })?;
        let finding =
            PluginFinding { message: self.masked(&self.finding.message), fix: None, ..self.finding.clone() };
        Ok(Waiver {
            id: self.id.to_owned(),
            plugin: finding.plugin.clone(),
            finding: trailers::defused(&excerpt(&finding.to_string(), LONGEST_FINDING)),
            reason: trailers::defused(&self.masked(&reason)),
            by: one_line(&by),
            at: clock::now(),
            document: false,
        })
    }

    /// A password may have punctuation in it, so all between two spaces goes, but for a sentence's own marks.
    fn masked(&self, text: &str) -> String {
        let word = |found: &regex::Captures| {
            let word = found[0].trim_matches(|c| "`'\"(),.:;".contains(c));
            let pieces = pattern!(r"[A-Za-z0-9]{6,}").find_iter(word).map(|piece| piece.as_str());
            let is_secret = |part: &str| part.len() >= 6 && looks_random(part) && self.content.contains(part);
            if pieces.chain([word]).any(is_secret) {
                found[0].replace(word, "[masked]")
            } else {
                found[0].to_owned()
            }
        };
        pattern!(r"\S+").replace_all(&self.secrets.mask(text), word).into_owned()
    }
}

fn looks_random(word: &str) -> bool {
    let capitals = word.chars().filter(char::is_ascii_uppercase).count();
    word.contains(|c: char| c.is_ascii_digit()) || (word.len() >= 16 && capitals * 4 >= word.len())
}

/// A commit on `parent` that only has these trailers. `template` is the project's form for a subject.
pub fn empty_commit(
    git: &Repository,
    parent: &CommitId,
    subject: &str,
    template: Option<&str>,
    lines: &[String],
) -> Result<CommitId> {
    let tree = git.objects.tree_of(parent)?;
    let file = tempfile::NamedTempFile::new_in(&git.common_dir).map_err(Problem::at(&git.common_dir))?;
    let commit = |subject: &str| -> Result<CommitId> {
        std::fs::write(&file, trailers::added_to(subject, lines)).map_err(Problem::at(file.path()))?;
        Ok(git.commit_tree(&tree, &[parent], file.path())?)
    };
    // A hook may ask for Conventional Commits.
    commit(&message::subject(template.unwrap_or("{Sentence}"), "lead", subject)).or_else(|refusal| {
        commit(&message::reworded(subject, template))
            .map_err(|_| refusal.hint("Fix the hook or the signing, or set `subject` under [commits]."))
    })
}

/// Without a sandbox an agent can run any command, and it might try this one in good faith.
pub fn check_is_user() -> Result<()> {
    if std::env::var_os("TRIPDECK_TURN").is_none() {
        return Ok(());
    }
    Err(Problem::refused("Only the user can give or withdraw a waiver, and this is an agent's turn.")
        .hint("Say in your report why the finding does not apply."))
}

/// The one of `ids` that the user means, who may have typed only its start. `what` is what they are the ids of.
pub fn meant<'a>(typed: &str, ids: &[&'a str], what: &str, hint: &str) -> Result<&'a str> {
    let typed = typed.trim();
    if let Some(id) = ids.iter().find(|id| **id == typed && !id.is_empty()) {
        return Ok(id);
    }
    let mut fitting = ids.to_vec();
    fitting.retain(|id| typed.len() >= SHORTEST_ID && id.starts_with(typed));
    fitting.sort_unstable();
    fitting.dedup();
    match fitting.as_slice() {
        [id] => Ok(id),
        [] => {
            Err(Problem::new(Code::NotFound, format!("There is no {what} `{}`.", excerpt(typed, 80)))
                .hint(hint))
        }
        several => Err(Problem::refused(format!("`{typed}` is the start of more than one id."))
            .hint(format!("Name one of these: {}.", several.join(", ")))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::records::Severity;
    use crate::testing::Shop;

    fn signed(reason: &str) -> Result<Waiver> {
        let finding = PluginFinding {
            plugin: "scan".into(),
            severity: Severity::Error,
            file: Some("a.py".into()),
            line: Some(2),
            message: "`hunter22` is a password.".into(),
            fix: Some("Remove hunter22.".into()),
        };
        let content =
            "password = 'hunter22'\ntoken = 'hf_QwErTyUiOpAsDfGhJk'\nold = 'Tr0ub4dor&3xQ!z9' + 'a1!b2#c3'";
        let secrets = Secrets::new(["from-the-env".to_owned()]);
        let new = NewWaiver { id: "aa", finding: &finding, reason, content, secrets: &secrets };
        new.sign(&Shop::new("").repository().git)
    }

    #[test]
    fn a_waiver_repeats_no_secret() {
        let waiver =
            signed("hunter22,\r\n hf_QwErTyUiOpAsDfGhJk and from-the-env: see PAY1234 on password").unwrap();
        assert_eq!(waiver.finding, "a.py:2: `[masked]` is a password.");
        assert_eq!(waiver.reason, "[masked], [masked] and [masked]: see PAY1234 on password");
        assert_eq!(signed("`Tr0ub4dor&3xQ!z9` or a1!b2#c3.").unwrap().reason, "`[masked]` or [masked].");
        assert!(waiver.by.ends_with('>'), "{}", waiver.by);
    }

    #[test]
    fn a_reason_is_neither_blank_nor_endless() {
        assert!(signed(" \u{a0}\n").unwrap_err().message.contains("needs a reason"));
        assert!(signed(&"word ".repeat(200)).unwrap_err().message.contains("longer than 500"));
    }

    #[test]
    fn the_start_of_an_id_will_do_if_only_one_has_it() {
        let pick = |typed| meant(typed, &["abcd12", "abcd12+2", "beef34", ""], "finding", "").ok();
        assert_eq!([pick("abcd12"), pick(" beef ")], [Some("abcd12"), Some("beef34")]);
        assert_eq!([pick("abcd"), pick("be"), pick("")], [None; 3]);
    }
}
