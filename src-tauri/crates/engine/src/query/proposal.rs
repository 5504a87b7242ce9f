//! What a merge or a pull request would say and bring, and what stands in its way.

use crate::landing::message::{self, MergeMessages};
use crate::landing::pull_request::{Description, PullRequestOptions, Shape};
use crate::landing::{self, Target, approval};
use crate::plugins::Span;
use crate::run::{Lane, Run};
use crate::sys::Result;
use crate::wire::{Convert, Proposal};

pub fn of(run: &Run) -> Result<Proposal> {
    let lanes = run.lanes();
    let first = &lanes[0];
    let obstacle = approval::approved_lanes(run, false).err();
    let can_waive = obstacle.is_some() && approval::check_waivable(run).is_ok();
    let Description { title, body } = Description::of(run)?;
    let shape = Shape::of(first, &PullRequestOptions::default())?;
    let is_proposed = !first.is_private() && first.finish()?.pull_request.is_some();

    let mut files = Vec::new();
    // A lane whose branch is gone is the obstacle.
    for Span { git, from, to } in lanes.iter().filter_map(|lane| Span::of(lane).ok()) {
        files.extend(git.diff(&from, &to).files()?);
    }
    let (additions, deletions) = landing::line_counts(&files);
    Ok(Proposal {
        messages: MergeMessages::of(first, &message::of(run)?, can_waive).convert(),
        files: files.len().try_into().unwrap_or(u32::MAX),
        into: first.base_branch.clone(),
        checks_first: lanes.iter().any(|lane| !lane.config.checks.is_empty() && has_base_moved(lane)),
        code_only: if is_proposed { shape.code_only } else { landing::leaves_history_out(first, None) },
        branch: (shape.branch != first.branch).then_some(shape.branch),
        title,
        body,
        additions,
        deletions,
        obstacle,
        can_waive,
    })
}

fn has_base_moved(lane: &Lane) -> bool {
    let (Ok(tip), Ok(target)) = (lane.branch_tip(), Target::of(lane, None)) else { return false };
    !lane.git.objects.contains(&tip, &target.commit)
}
