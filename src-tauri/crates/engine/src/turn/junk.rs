//! Sends junk back before it is committed. If the agent hands it in again, the user is asked.

use tripdeck_git::{CommitId, ObjectId, TreeId};
use tripdeck_protocol::Turn;

use super::task::the_role;
use crate::config::patterns;
use crate::exec::{Flow, Halt};
use crate::landing;
use crate::plugins::{self, PolicyResult};
use crate::run::Needs;
use crate::run::records::{Decisions, PolicyQuestion};
use crate::run::store::Accepted;
use crate::sys::Result;
use crate::worktree::Worktree;
use crate::worktree::junk::{self, Junk};

/// More findings than this would only bury the first.
const MOST_NAMED: usize = 10;

/// Returns feedback on the junk in a turn's code, which is in `tree`.
pub(super) fn refuse(
    worktree: &Worktree,
    Accepted { turn, work, .. }: &Accepted,
    tree: &TreeId,
) -> Flow<Vec<String>> {
    let lane = &worktree.lane;
    let store = &lane.run.store;
    let decisions: Decisions = store.get_or_default()?;
    // The user's uncommitted files are not the turn's doing.
    let code = worktree.objects.with_paths_of(&worktree.accepted(), &work.changed, tree)?;

    let mut feedback = Vec::new();
    let mut result = PolicyResult::default();
    let mut sent_back = Vec::new();
    for junk in find(worktree, turn, &code)? {
        let path = format!("{}{}", lane.prefix(), junk.path);
        let what = junk.what();
        let key = format!("junk\n{path}");
        match decisions.answers.get(&key) {
            Some(None) => {}
            Some(Some(why)) => feedback.push(format!("{} {what}, and the user refused it: {why}", junk.path)),
            None if decisions.sent_back.contains(&key) => {
                let question = PolicyQuestion {
                    plugin: String::new(),
                    subject: format!("{}'s change", the_role(turn)),
                    reason: format!(
                        "{path} {what}. The agent was asked to remove it, and kept it. May it be committed?"
                    ),
                    paths: vec![path],
                };
                result.questions.insert(key, question);
            }
            None => {
                feedback.push(format!(
                    "{} {what}. Delete it, or add it to .gitignore and take it out of your change. \
                     If it must be committed, leave it and say why in your report: the user is then asked.",
                    junk.path
                ));
                sent_back.push(key);
            }
        }
    }

    let asks = feedback.is_empty() && !result.questions.is_empty();
    store.update(|decisions: &mut Decisions| {
        decisions.sent_back.extend(sent_back);
        decisions.held.remove(&lane.id);
        if asks {
            decisions.held.insert(lane.id.clone(), code);
        }
    })?;
    if asks {
        return Err(Halt::waiting(Needs::Policy, plugins::ask_user(store, result)?));
    }
    if feedback.len() > MOST_NAMED {
        let more = feedback.split_off(MOST_NAMED).len();
        feedback.push(format!("The same applies to {more} more paths."));
    }
    Ok(feedback)
}

fn find(worktree: &Worktree, turn: &Turn, after: &TreeId) -> Result<Vec<Junk>> {
    let lane = &worktree.lane;
    // What a merge brings in is the base's.
    let before: ObjectId = match &turn.merges {
        Some(commit) => landing::on_base(lane, &CommitId::new(commit))?.tree.into(),
        None => worktree.accepted().into(),
    };
    let mut found = junk::find(&worktree.objects, &*lane.code_tree(&before)?, &*lane.code_tree(after)?)?;
    if let Ok(allowed) = patterns(&lane.config.commits.allow) {
        found.retain(|junk| !allowed.is_match(&junk.path));
    }
    Ok(found)
}
