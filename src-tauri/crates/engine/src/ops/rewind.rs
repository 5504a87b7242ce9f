//! Sets the code back to what it was after a turn or a commit. The documents stay, so nothing is planned again.

use tripdeck_git::CommitId;

use super::{check_own_worktree, control, perform, reload, requests};
use crate::repository::Repository;
use crate::run::history::{self, START};
use crate::run::operation::OperationKind;
use crate::run::store::{BranchOp, Queued};
use crate::run::{Lane, Run, uncommitted};
use crate::sys::{Code, Problem, Result, Suggestion};

/// With a note, or with no code left, the builder goes next. Returns the ref that saves the later work.
pub fn to(repository: &Repository, name: &str, step: &str, note: Option<&str>) -> Result<String> {
    perform(repository, name, OperationKind::Rewind, |operation| {
        let run = control::steerable(operation)?;
        check_own_worktree(&run, "Tripdeck never undoes changes there. Use `git revert`.")?;
        let lock = run.lock()?;
        let (lane, commit) = find_step(&run, step)?;
        let code = history::code_at(&lane, &commit)?;
        let change = lane.accepted_change()?;
        if code == change.to && uncommitted::paths_in(&lane)?.is_empty() {
            return Err(Problem::refused(format!("The code has not changed since {step}."))
                .suggest(Suggestion::ListTurns { run: name.to_owned() }));
        }

        let note = note
            .filter(|note| !note.trim().is_empty())
            .or((code == change.from).then_some("Build it again."));
        let text = note.map(|note| {
            format!("The code was set back to {step}, and all later changes are gone from it.\n\n{note}")
        });
        let request = text.map(|text| run.control().send_back(&lane, text));
        requests::check(&run, request.as_slice())?;
        let run = reload::apply(&run, false)?;
        drop(lock);

        let mut refs = (1..).map(|number| format!("{}/{number}", lane.own_ref("rewound")));
        let saved = refs.find(|saved| lane.git.refs.get(saved).is_none()).unwrap_or_default();
        let rewind =
            BranchOp { lane: lane.id.clone(), commit, label: step.to_owned(), rewinds: Some(saved.clone()) };
        requests::enqueue(
            operation,
            &run,
            [Queued::BranchOp(rewind)].into_iter().chain(request.map(Queued::Request)).collect(),
            true,
        )?;
        Ok(saved)
    })
}

/// The lane and the commit of a turn's id, of the start of a commit's id, or of [`START`].
fn find_step(run: &Run, step: &str) -> Result<(Lane, CommitId)> {
    let is_meant = |(turn, commit): &(String, CommitId)| {
        (!step.is_empty() && turn == step) || (step.len() >= 7 && commit.as_str().starts_with(step))
    };
    let mut found = Vec::new();
    for lane in run.lanes() {
        let start = lane.fork()?.start;
        let steps = history::commits_since(&lane, &start)?.into_iter().map(|step| (step.turn, step.commit));
        found.extend(
            steps.chain([(START.to_owned(), start)]).find(is_meant).map(|(_, commit)| (lane, commit)),
        );
    }
    let name = run.name();
    let cause = match found.pop() {
        Some(only) if found.is_empty() => return Ok(only),
        Some(_) => format!("`{step}` is a step in several lanes of `{name}`, so name its commit."),
        None => format!("`{name}` has no step `{step}`."),
    };
    Err(Problem::new(Code::NotFound, cause).suggest(Suggestion::ListTurns { run: name.to_string() }))
}
