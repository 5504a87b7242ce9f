//! Sends junk back before it is committed. If the agent hands it in again, the user is asked.

use tripdeck_protocol::Turn;
use tripdeck_protocol::text::capitalize;

use super::{Flow, Halt, Runner};
use crate::config::patterns;
use crate::junk::{self, Junk};
use crate::rulings::Hearing;
use crate::store::{Accepted, Rulings};
use crate::{Needs, PolicyQuestion, Result};

/// More findings than this would only bury the first.
const MOST_NAMED: usize = 10;

impl Runner {
    /// Returns feedback on the junk in a turn's code, which is in `tree`.
    pub(super) fn refuse_junk(
        &self,
        Accepted { turn, work, .. }: &Accepted,
        tree: &str,
    ) -> Flow<Vec<String>> {
        let rulings: Rulings = self.run.store.get_or_default()?;
        let lane = self.lane_of(turn);
        let prefix = lane.run.prefix();
        // The user's uncommitted files are not the turn's doing.
        let code = lane.objects.with_paths_of(&lane.accepted(), &work.changed, tree)?;
        let (mut feedback, mut hearing, mut keys) = (Vec::new(), Hearing::default(), Vec::new());
        for junk in self.junk_of(turn, &code)? {
            let (path, what) = (format!("{prefix}{}", junk.path), junk.what());
            let key = format!("junk\n{path}");
            match rulings.answers.get(&key) {
                Some(None) => {}
                Some(Some(why)) => {
                    feedback.push(format!("{} {what}, and the user will not have it: {why}", junk.path))
                }
                None if rulings.sent_back.contains(&key) => {
                    let question = PolicyQuestion {
                        plugin: String::new(),
                        subject: format!("The {}'s change", capitalize(&turn.role)),
                        reason: format!(
                            "{path} {what}. It was sent back once, and handed in again. May it be committed?"
                        ),
                        paths: vec![path],
                    };
                    hearing.questions.insert(key, question);
                }
                None => {
                    feedback.push(format!(
                        "{} {what}. Delete it, or add it to .gitignore and take it out of your change. \
                         If it must be committed, leave it and say why in your report: the user is then asked.",
                        junk.path
                    ));
                    keys.push(key);
                }
            }
        }
        let asks = feedback.is_empty() && !hearing.questions.is_empty();
        self.run.store.update(|rulings: &mut Rulings| {
            rulings.sent_back.extend(keys);
            rulings.held.remove(lane.run.repo());
            if asks {
                rulings.held.insert(lane.run.repo().to_owned(), code);
            }
        })?;
        if asks {
            return Err(Halt::Waiting(Needs::Policy, self.run.ask_person(hearing)?));
        }
        if feedback.len() > MOST_NAMED {
            let more = feedback.split_off(MOST_NAMED).len();
            feedback.push(format!("The same holds for {more} more paths."));
        }
        Ok(feedback)
    }

    fn junk_of(&self, turn: &Turn, after: &str) -> Result<Vec<Junk>> {
        let lane = self.lane_of(turn);
        // What a merge brings in is the base's.
        let before = match &turn.merges {
            Some(commit) => lane.run.on_base(&lane.objects, commit)?.tree,
            None => lane.accepted(),
        };
        let code = |tree: &str| lane.run.code_tree(&lane.objects, tree);
        let mut found = junk::find(&lane.objects, &code(&before)?, &code(after)?)?;
        if let Ok(allowed) = patterns(&lane.run.config.commits.allow) {
            found.retain(|junk| !allowed.is_match(&junk.path));
        }
        Ok(found)
    }
}
