//! A ticket's release: each lane is committed as it was approved, then pushed and proposed.

use tripdeck_protocol::text::listed_briefly;
use tripdeck_protocol::ticket::{self, Released};

use super::commit::Content;
use super::{Flow, Halt, Lane, Runner};
use crate::run::real_base;
use crate::store::AttemptLog;
use crate::{AttemptState, Kind, Needs, forge};

impl Runner {
    /// Every part can be repeated: what is committed, pushed or proposed already is passed over.
    pub(super) async fn release(&self, id: &str, message: &str, proposal: (&str, &str)) -> Flow {
        let log = self.begin(id, ("lead", "release"), "Commit and open the pull requests", None)?;
        let lanes = self.logged(&log, self.release_lanes(message, proposal, &log)).await?;
        log.end(AttemptState::Accepted, &[])?;
        let step = ticket::released(&self.documents.borrow(), &self.facts()?, &lanes);
        self.keep_documents(&step, None).await
    }

    async fn release_lanes(
        &self,
        message: &str,
        (title, body): (&str, &str),
        log: &AttemptLog,
    ) -> Flow<Vec<Released>> {
        let mut all = Vec::new();
        // Nothing leaves the machine until every lane has its commit.
        for lane in &self.lanes {
            let commit = self.commit_lane(lane, message).await?;
            all.push(Released { repo: lane.run.repo().to_owned(), commit, pull_request: None, remark: None });
        }
        let mut body = self.run.with_issue(body);
        for (lane, released) in self.lanes.iter().zip(&mut all) {
            let (Some(commit), base) = (&released.commit, lane.run.record.base_branch.as_deref()) else {
                continue;
            };
            log.note(&format!("{}: committed {commit}", released.repo));
            let finish = lane.run.finish()?;
            if lane.run.merged(&finish, &lane.objects, Some(commit)).is_some() {
                released.remark = Some("it is merged already".to_owned());
                continue;
            }
            match base.and_then(|base| Some((base, lane.run.base_remote(base)?))) {
                None => released.remark = Some("it has no remote".to_owned()),
                Some(_) if !forge::gh::is_installed() => {
                    released.remark = Some("gh is not installed".to_owned())
                }
                Some((base, remote)) if !lane.run.git.is_on_remote(&remote, base)? => {
                    released.remark = Some(format!("its base, {base}, is not on {remote}"));
                }
                Some((base, _)) => {
                    let address = lane.run.propose(base, commit, (title, &body), &Default::default())?;
                    log.note(&format!("{}: {address}", released.repo));
                    body += &format!("\n\nMerge {address} first.");
                    released.pull_request = Some(address);
                }
            }
        }
        Ok(all)
    }

    /// Returns the branch's commit, unless the lane has changed nothing.
    async fn commit_lane(&self, lane: &Lane, message: &str) -> Flow<Option<String>> {
        let (code, parent) = (lane.survey()?, lane.head());
        let base = lane.run.diff_base(&lane.objects)?;
        let real = real_base(&lane.objects, &base);
        let merges = Some(real.as_str()).filter(|base| !lane.objects.contains(&parent, base));
        if code.tree == lane.objects.tree_of(&parent)? && merges.is_none() {
            return Ok((code.tree != lane.objects.tree_of(&base)?).then_some(parent));
        }
        let added = lane
            .objects
            .changes(merges.unwrap_or(&parent), &code.tree)?
            .into_iter()
            .filter(|change| change.added);
        let secret: Vec<String> = added.map(|change| change.path).filter(|path| is_env_file(path)).collect();
        if !secret.is_empty() {
            let reason = format!(
                "The release of {} would commit {}. Send it back to have that taken out.",
                lane.run.repo(),
                listed_briefly(&secret)
            );
            return Err(Halt::Blocked(Needs::Direction, reason));
        }
        lane.checkout.set_merge_head(merges)?;
        let committed =
            self.commit(lane, Content { tree: &code.tree, files: &[], has_code: false }, message).await;
        lane.checkout.set_merge_head(None)?;
        committed.map_err(|refusal| refusal.into_halt(&format!("the release of {}", lane.run.repo())))?;
        let altered = lane.objects.changed_paths(&code.tree, &lane.head())?;
        if altered.is_empty() {
            lane.load()?;
            return Ok(Some(lane.head()));
        }
        lane.checkout.take_back(&lane.head(), &parent)?;
        lane.move_head(parent);
        let reason = format!(
            "A git hook changed {} in the release commit of {}, so that was not what had been approved, and is taken back.\n\
             Mend the hook, then resume.",
            listed_briefly(&altered),
            lane.run.repo()
        );
        Err(Halt::Waiting(Needs::Resume, reason))
    }

    /// When all is green, each worktree is removed by its path. `restore` brings it back.
    pub(super) fn clear_released_worktrees(&self) -> Flow {
        if self.kind() == Kind::Ticket && ticket::is_green(&self.documents.borrow(), &self.facts()?) {
            self.run.remove_worktrees()?;
        }
        Ok(())
    }
}

fn is_env_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_sample =
        [".example", ".sample", ".template", ".dist", ".test"].iter().any(|ending| name.ends_with(ending));
    (name == ".env" || name.starts_with(".env.")) && !is_sample
}
