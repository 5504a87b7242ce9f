//! Pushes an approved run, whole or as its code alone, and opens its pull request.

use super::own_message;
use crate::run::Run;
use crate::store::Finish;
use crate::{Code, Problem, PullRequestOptions, Repository, Result, forge};

impl Repository {
    /// Returns its address, or a line for each of a ticket's repositories.
    pub fn open_pull_request(&self, name: &str, options: &PullRequestOptions) -> Result<String> {
        let run = self.own(name)?;
        let _run = run.hold_to_land()?;
        run.publish(&run.approved_lanes(false)?, options)
    }
}

impl Run {
    fn publish(&self, lanes: &[(Self, String)], options: &PullRequestOptions) -> Result<String> {
        let (title, body) = match own_message(options.message.as_ref())? {
            Some(message) => {
                let (title, body) = message.split_once('\n').unwrap_or((&message, ""));
                let is_linked = self.record.issue.as_ref().is_none_or(|issue| body.contains(issue));
                (
                    title.trim().to_owned(),
                    if is_linked { body.to_owned() } else { self.with_issue(body) }.trim().to_owned(),
                )
            }
            None => (self.message()?.subject, self.description()?),
        };
        self.pass_gate("merge")?;
        let propose = |(lane, tip): &(Run, String)| {
            let finish = lane.finish()?;
            let is_merged =
                lanes.len() > 1 && lane.merged(&finish, &lane.git.objects()?, Some(tip)).is_some();
            if let Some(address) = finish.pull_request.filter(|_| is_merged) {
                return Ok(address);
            }
            lane.propose(
                &lane.target(options.into.as_deref(), &lane.git.objects()?)?.0,
                tip,
                (&title, &body),
                options,
            )
        };
        Ok(lanes.iter().map(propose).collect::<Result<Vec<_>>>()?.join("\n"))
    }

    /// For the runner of a run that is done: a follow-up from a pull request's comments goes back to it.
    pub(crate) fn push_if_owed(&self) -> Result<()> {
        if self.finish()?.owes_push {
            self.publish(
                &[(self.clone(), self.branch_tip(&self.git.objects()?)?)],
                &PullRequestOptions::default(),
            )?;
        }
        Ok(())
    }

    /// Whether the code goes alone, and to which branch: as chosen, as the last time, or as configured.
    pub(super) fn publication(&self, options: &PullRequestOptions) -> Result<(bool, String)> {
        let (earlier, name) = (self.finish()?.published, &self.record.name);
        let code_only =
            self.is_code_only(options.code_only.or(earlier.as_ref().map(|earlier| earlier.code_only)));
        let pattern = self.config.publish.branch.as_ref().filter(|_| self.record.ticket.is_none());
        let branch = (options.branch.clone())
            .or(earlier.filter(|earlier| earlier.code_only == code_only).map(|earlier| earlier.branch))
            .or(pattern.map(|pattern| pattern.replace("{name}", name)));
        Ok((code_only, branch.unwrap_or_else(|| if code_only { name } else { &self.record.branch }.clone())))
    }

    /// A pull request that is open already only gets the new commits, and keeps the base that it has.
    pub(crate) fn propose(
        &self,
        base: &str,
        tip: &str,
        (title, body): (&str, &str),
        options: &PullRequestOptions,
    ) -> Result<String> {
        self.recover_push()?;
        let (code_only, wanted) = self.publication(options)?;
        let root = &self.git.root;
        // A name that the user chose is used as it is, or refused.
        let has_pattern = self.config.publish.branch.is_some() && self.record.ticket.is_none();
        let is_chosen = options.branch.is_some() || has_pattern;
        if !self.git.is_branch_name(&wanted) || (is_chosen && wanted == base) {
            return Err(Problem::new(
                Code::Refused,
                format!("{wanted:?} cannot be the branch of a pull request into {base}."),
            )
            .hint("Choose another with --branch."));
        }
        let route = self.route(base).ok_or_else(|| {
            Problem::new(Code::Refused, format!("{} has no remote to push to.", root.display())).hint(
                format!(
                    "Add one with `git remote add origin ADDRESS`, or use `tripdeck merge {}`.",
                    self.record.name
                ),
            )
        })?;
        route.check(&self.git, base)?;
        let destination = self.destination(&route.push_remote, base, &wanted, !is_chosen)?;
        let branch = &destination.branch;
        // Asked first, so that nothing is pushed where `gh` is missing or logged out.
        let open = forge::open_for(root, &route, branch)?;
        let base = open.as_ref().map_or(base, |open| &open.base_ref_name);
        if let (Some(open), Some(into)) = (&open, &options.into)
            && into != base
        {
            let cause =
                format!("The pull request of {branch}, {}, goes into {base} and not {into}.", open.url);
            return Err(Problem::new(Code::Refused, cause)
                .hint("Change its base there, or open another one with --branch."));
        }
        let commit = self.outgoing_commit(
            tip,
            (&route.base_remote, base),
            code_only.then_some(&destination),
            options,
        )?;
        self.push(&destination, &commit, code_only)?;
        let elsewhere = format!(
            "\n\nThis is the code alone. The run's documents are on its own branch, `{}`, which is not pushed.",
            self.record.branch
        );
        let body = format!("{body}{}", if code_only && options.message.is_none() { &elsewhere } else { "" });
        let address = match &open {
            Some(open) => open.url.clone(),
            None => forge::create(root, &route, base, branch, (title, &body))?,
        };
        self.local.put(&Finish {
            pull_request: Some(address.clone()),
            pushed_at: Some(tip.to_owned()),
            pushed_from: Some(self.diff_base(&self.git.objects()?)?),
            owes_push: false,
            ..self.finish()?
        })?;
        Ok(address)
    }
}
