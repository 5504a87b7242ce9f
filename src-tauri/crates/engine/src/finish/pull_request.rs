//! Pushes an approved run, and opens its pull request.

use crate::run::Run;
use crate::store::Finish;
use crate::{Code, Problem, Repository, Result, gh};

impl Repository {
    /// Returns its address, or a line for each of a ticket's repositories.
    pub fn open_pull_request(&self, name: &str, into: Option<&str>) -> Result<String> {
        let run = self.own(name)?;
        let _run = run.hold()?;
        let (lanes, (title, body)) = (run.approved_lanes()?, run.describe()?);
        run.pass_gate("merge")?;
        let propose = |(lane, tip): &(Run, String)| {
            lane.propose(&lane.target(into, &lane.git.objects()?)?.0, tip, (&title, &body))
        };
        Ok(lanes.iter().map(propose).collect::<Result<Vec<_>>>()?.join("\n"))
    }
}

impl Run {
    /// A pull request that is open already only gets the new commits.
    pub(crate) fn propose(&self, base: &str, tip: &str, proposal: (&str, &str)) -> Result<String> {
        let (branch, root) = (&self.record.branch, &self.git.root);
        let remote = self.git.remote_for(base).ok_or_else(|| {
            Problem::new(Code::Refused, format!("{} has no remote to push to.", root.display())).hint(
                format!(
                    "Add one with `git remote add origin ADDRESS`, or use `tripdeck merge {}`.",
                    self.record.name
                ),
            )
        })?;
        // Asked first, so that nothing is pushed where `gh` is missing or logged out.
        let open = gh::open_for(root, branch)?;
        self.git.push(&remote, branch)?;
        let address = open.map_or_else(|| gh::create(root, base, branch, proposal), Ok)?;
        self.local.put(&Finish {
            pull_request: Some(address.clone()),
            pushed_at: Some(tip.to_owned()),
            ..self.finish()?
        })?;
        Ok(address)
    }
}
