//! Where one of Tripdeck's own runs stands: what its runner stored, corrected by what has happened since.

use tripdeck_protocol::text::{counted, listed_briefly};
use tripdeck_protocol::ticket::TicketKind;
use tripdeck_protocol::{Documents, Facts, Next, loops, ticket, trip};

use crate::finish::MergeSearch;
use crate::run::{Depth, Run, reviewed_tree};
use crate::store::{Finish, Signal, State};
use crate::{Kind, Needs, Removal, Result, RunSummary, Status, TurnCommit, files};

const CHANGED: &str = "The code changed after it was approved. Resume to check, review and test it again.";

impl RunSummary {
    /// Takes a resting loop's status from its mailbox, which the person and other tools may have written since.
    pub(crate) fn rest_at(&mut self, next: Next, documents: &Documents) {
        (self.status, self.needs, self.reason) = match next {
            Next::Done => (Status::Done, None, loops::farewell(documents)),
            Next::Wait(question, reason) => (Status::Waiting, Some(question.into()), Some(reason)),
            Next::Blocked(question, reason) => (Status::Blocked, question.map(Needs::from), Some(reason)),
            Next::Refused(reason) if self.own => (Status::Stopped, Some(Needs::Resume), Some(reason)),
            Next::Refused(reason) | Next::Idle(reason) => (Status::Idle, None, Some(reason)),
            Next::Step(step) if self.status == Status::Done && step.id.starts_with(loops::REOPEN) => {
                (Status::Waiting, Some(Needs::Resume), Some(CHANGED.to_owned()))
            }
            _ => (Status::Idle, None, None),
        };
    }
}

impl Run {
    fn state(&self) -> Result<Option<State>> {
        let mut state = self.store.state()?;
        if state.as_ref().is_some_and(|state| state.status == Status::Running) && !self.store.is_locked() {
            // The runner may have ended in good order between the two looks.
            state = self.store.state()?;
            if let Some(state) = state.as_mut().filter(|state| state.status == Status::Running) {
                (state.status, state.pid, state.needs) = (Status::Interrupted, None, Some(Needs::Resume));
                state.updated_at =
                    self.store.last_activity().unwrap_or_default().max(state.updated_at.clone());
                state.reason = Some("Its runner died. Resume to go on: finished turns are kept, and what an unfinished one wrote is saved as a patch.".to_owned());
            }
        }
        if let Some(state) = state.as_mut().filter(|state| state.status == Status::Running)
            && self.store.is_signalled(Signal::Pause)
        {
            state.reason = Some("It pauses when the turns in flight are over.".to_owned());
        }
        Ok(state)
    }

    pub(crate) fn summary(&self) -> Result<RunSummary> {
        self.summary_by(Self::committed_facts)
    }

    fn summary_by(&self, facts: impl Fn(&Self) -> Result<Facts>) -> Result<RunSummary> {
        let (state, record, lanes) = (self.state()?, &self.record, self.lanes());
        let (documents, finishes) =
            (self.documents(Depth::Ledger)?, lanes.iter().map(Self::finish).collect::<Result<Vec<_>>>()?);
        let mut run = RunSummary {
            name: record.name.clone(),
            own: true,
            in_place: record.in_place,
            quick: record.quick,
            taken_over: self.is_taken_over(),
            issue: record.issue.clone(),
            about: Some(record.instruction.clone()),
            worktree: self.has_worktree().then(|| self.worktree().display().to_string()),
            branch: self.branch().map(str::to_owned),
            scripted: self.is_scripted(),
            pull_request: finishes.iter().find_map(|finish| finish.pull_request.clone()),
            removed: self.removal(&finishes[0]),
            started_from: lanes.iter().filter_map(|lane| lane.lane.as_ref()?.started_from.clone()).collect(),
            started_at: Some(record.started_at.clone()),
            updated_at: Some(record.started_at.clone()),
            ..RunSummary::bare(record.kind, &self.documents_dir())
        };
        let head = state.as_ref().and_then(|state| state.head.clone());
        let review_id = state.as_ref().and_then(|state| state.review_id.clone());
        if let Some(State { status, reason, needs, pid, cost_usd, cost_estimated, updated_at, .. }) = state {
            run = RunSummary {
                status,
                reason,
                needs,
                pid,
                cost_usd,
                cost_estimated,
                updated_at: Some(updated_at),
                was_done: status == Status::Done,
                ..run
            };
        }
        let mut holds = true;
        match record.kind {
            Kind::Trip => {
                let trip = trip::summary(&documents);
                run.trip =
                    Some(trip::TripSummary { instruction: trip.instruction.or(run.about.clone()), ..trip });
                holds = run.status != Status::Done
                    || (self.has_code_of(head.as_deref())? && self.has_base_of(review_id)?);
            }
            Kind::Loop => {
                let is_question =
                    matches!(run.needs, Some(Needs::HumanCheck | Needs::Direction | Needs::Cap));
                if is_question || [Status::Done, Status::Idle].contains(&run.status) {
                    run.rest_at(self.protocol().next(&documents, &facts(self)?), &documents);
                    // What it says then depends on whether it was merged as it is.
                    if run.reason.as_deref() == Some(CHANGED) && !record.in_place {
                        (run.status, run.needs, run.reason, holds) = (Status::Done, None, None, false);
                    }
                }
                let summary = loops::summary(&documents);
                (run.about, run.r#loop) = (summary.mission.clone().or(run.about), Some(summary));
            }
            Kind::Ticket => {
                let summary = ticket::summary(&documents, &facts(self)?);
                holds = summary.stage == "done";
                if run.status == Status::Done {
                    run.reason = Some(ticket_farewell(&summary, &documents, &facts(self)?));
                }
                if run.needs == Some(Needs::Release) && !summary.releasable {
                    let reason = format!(
                        "The release gate has shut again. {} Resume to have that made good.",
                        summary.missing.join(" ")
                    );
                    (run.needs, run.reason) = (Some(Needs::Resume), Some(reason));
                }
                run.ticket = Some(summary);
            }
        }
        if run.status == Status::Done && !record.in_place {
            self.after_done(&mut run, &finishes, holds)?;
        }
        if self.has_lost_documents() && finishes[0].removed.is_none() {
            let lost = format!(
                "Its documents are gone from {}. `tripdeck restore {}` brings them back.",
                run.path, run.name
            );
            run.reason = Some(run.reason.map_or(lost.clone(), |reason| format!("{reason}\n{lost}")));
        }
        if run.taken_over && run.status != Status::Running {
            run.reason = Some("You have its worktree. Hand it back when you are done, and your edits are committed as yours.".to_owned());
        }
        // Removing a run is how a person takes it off their list. A ticket's worktrees go by themselves.
        if run.removed.is_some() && finishes[0].removed.is_some() && run.needs != Some(Needs::Comments) {
            run.needs = None;
        }
        Ok(run)
    }

    /// Set while the worktree is gone, whether Tripdeck removed it or the user did.
    fn removal(&self, finish: &Finish) -> Option<Removal> {
        let is_gone = !self.record.in_place
            && !self.has_worktree()
            && files::entries(&self.worktree()).is_ok_and(|it| it.is_empty());
        is_gone.then(|| finish.removed.clone().unwrap_or_default())
    }

    /// Whether the branch has the same code as a commit.
    fn has_code_of(&self, commit: Option<&str>) -> Result<bool> {
        let objects = self.git.objects()?;
        let tip = self.branch_tip(&objects).ok();
        let code = |commit: Option<&str>| self.code_tree(&objects, commit?).ok();
        Ok(commit == tip.as_deref() || code(commit) == code(tip.as_deref()))
    }

    /// Whether the run's diff is still measured from the base that an approval was about.
    fn has_base_of(&self, review_id: Option<String>) -> Result<bool> {
        let Some(id) = review_id else { return Ok(true) };
        Ok(self.review_id_now(&self.git.objects()?, reviewed_tree(&id))? == id)
    }

    /// What is left to do with a run that is done. `holds` says whether its approvals still do.
    fn after_done(&self, run: &mut RunSummary, finishes: &[Finish], holds: bool) -> Result<()> {
        let (mut merged, mut is_open, mut remarks) = (Vec::new(), false, Vec::new());
        for (lane, finish) in self.lanes().iter().zip(finishes).filter(|(lane, _)| lane.branch().is_some()) {
            let objects = lane.git.objects()?;
            let tip = objects.tip(&lane.record.branch);
            let is_untouched = |tip: &String| -> Result<bool> {
                Ok(finish.merged.is_none()
                    && finish.pull_request.is_none()
                    && objects.tree_of(tip)? == objects.tree_of(&lane.diff_base(&objects)?)?)
            };
            if lane.lane.is_some() && tip.as_ref().map(is_untouched).transpose()? == Some(true) {
                continue;
            }
            let own = lane.merged(finish, &objects, tip.as_deref());
            if tip.is_none() {
                let deleted = format!("Its branch, {}, was deleted.", lane.record.branch);
                let way_back = lane.branch_tip(&objects).err().filter(|_| own.is_none());
                run.reason = Some(way_back.map_or(deleted, |problem| problem.to_string()));
            } else if own.is_none() && !(holds && lane.has_code_of(Some(&lane.tip(&objects)?))?) {
                (run.status, run.needs, run.reason) =
                    (Status::Waiting, Some(Needs::Resume), Some(CHANGED.to_owned()));
                return Ok(());
            }
            if let Some((_, reason)) =
                finish.held.as_ref().filter(|(at, _)| own.is_none() && tip.as_ref() == Some(at))
            {
                (run.status, run.needs, run.reason) =
                    (Status::Waiting, Some(Needs::Update), Some(reason.clone()));
                return Ok(());
            }
            if own.is_none() && finish.pull_request.is_some() {
                remarks.extend(lane.remarks()?.into_iter().filter(|remark| !remark.handled));
            }
            let base =
                lane.record.base_branch.as_ref().and_then(|base| objects.tips(base).into_iter().next());
            if let (None, Some(tip), Some(base)) = (&own, &tip, base) {
                let search = MergeSearch::new(lane, &objects, finish)?;
                if let Err(problem) = search.check_nothing_lost(&base.label, &base.commit) {
                    run.reason = Some(problem.to_string());
                }
                let conflicts = search.conflicts(tip, &base.commit)?;
                run.conflicts.extend(conflicts.iter().map(|path| format!("{}{path}", lane.prefix())));
                if !conflicts.is_empty() {
                    run.reason = Some(format!(
                        "It conflicts with {} in {}.",
                        base.label,
                        listed_briefly(&run.conflicts)
                    ));
                }
            }
            is_open |= tip.is_some() && own.is_none() && !lane.has_code_of(finish.pushed_at.as_deref())?;
            merged.push(own);
        }
        run.merged = merged.into_iter().collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().next());
        run.needs = is_open.then_some(Needs::Merge);
        if !remarks.is_empty() {
            let part = |is_ci, what| match remarks.iter().filter(|remark| remark.is_ci == is_ci).count() {
                0 => None,
                count => Some(counted(count, what)),
            };
            let parts: Vec<String> =
                part(false, "unresolved thread").into_iter().chain(part(true, "failed check")).collect();
            (run.needs, run.reason) =
                (Some(Needs::Comments), Some(format!("Its pull request has {}.", parts.join(" and "))));
        }
        if run.merged.is_some() && run.ticket.is_some() {
            run.reason = None;
        }
        Ok(())
    }

    /// The summary after a look into the worktrees too, which is too slow for a list.
    pub(crate) fn close_summary(&self) -> Result<RunSummary> {
        let mut run = self.summary_by(Self::present_facts)?;
        let unsaved = if run.status == Status::Done && !run.taken_over {
            self.unsaved().unwrap_or_default()
        } else {
            Vec::new()
        };
        if !unsaved.is_empty() {
            let paths = listed_briefly(&unsaved);
            run.reason = Some(format!(
                "Nobody has reviewed the uncommitted changes to {paths}. Resume to commit them and have them reviewed."
            ));
        }
        Ok(run)
    }

    /// Newest first within each lane.
    pub(crate) fn commits(&self) -> Result<Vec<TurnCommit>> {
        let mut all = Vec::new();
        for lane in self.lanes() {
            let objects = lane.git.objects()?;
            let start = lane.fork(&objects)?.start;
            let history = lane.tip(&objects).ok().map(|tip| objects.history(&tip, &start)).transpose()?;
            all.extend(
                history.into_iter().flatten().map(TurnCommit::of).filter(|commit| !commit.turn.is_empty()),
            );
        }
        Ok(all)
    }
}

/// What has become of each lane.
fn ticket_farewell(summary: &ticket::TicketSummary, documents: &Documents, facts: &Facts) -> String {
    if summary.kind == TicketKind::Review {
        let review = ticket::view(documents, facts).files.into_iter().rfind(|file| file.kind == "review");
        return review
            .map(|review| {
                format!("The review, {}, reads {}.", review.path, review.verdict.unwrap_or_default())
            })
            .unwrap_or_default();
    }
    let line = |lane: &ticket::LaneSummary| match (&lane.pull_request, &lane.remark) {
        (Some(address), _) => match lane.ci {
            Some(outcome) => format!("{}: {address} ({})", lane.repo, outcome.words()),
            None => format!("{}: {address}", lane.repo),
        },
        (None, Some(why)) => format!(
            "{}: the branch {} is ready to merge; nothing was pushed, as {why}.",
            lane.repo,
            lane.branch.as_deref().unwrap_or_default()
        ),
        (None, None) => format!("{}: nothing was changed.", lane.repo),
    };
    let mut lines: Vec<String> = summary.lanes.iter().map(line).collect();
    lines.dedup();
    lines.join("\n")
}
