//! Lists the worktrees, with what each holds that no commit does.

use std::path::Path;

use tripdeck_git::Repository as Git;

use super::list;
use crate::config::check_environment;
use crate::repository::Repository;
use crate::run::{Lane, uncommitted};
use crate::sys::{Result, files};
use crate::wire::{Convert, RunSummary, Status, WorktreeInfo};
use crate::worktree::irreplaceable;

pub fn list(repository: &Repository) -> Result<Vec<WorktreeInfo>> {
    let mut all = Vec::new();
    for summary in list::runs(repository)?.into_iter().filter(|summary| !summary.in_place) {
        if let Ok(Some(run)) = repository.find_own(&summary.name) {
            all.extend(run.lanes().iter().map(|lane| of_lane(lane, &summary)));
        } else if let (Some(branch), Some(folder)) = (&summary.branch, &summary.worktree) {
            all.push(of_other_tool(&repository.git, &summary, Path::new(folder), branch));
        }
    }
    Ok(all)
}

fn of_lane(lane: &Lane, run: &RunSummary) -> WorktreeInfo {
    let folder = lane.has_worktree().then_some(lane.worktree.as_path());
    let mut info = measure(&lane.git, run, folder, &lane.branch, lane.base_branch.clone());
    let mut add_contents = || -> Result<()> {
        info.unsaved = uncommitted::paths_in(lane)?;
        info.irreplaceable =
            irreplaceable::listed(&irreplaceable::find(lane, &*uncommitted::present_tree(lane)?)?);
        Ok(())
    };
    let outcome = if folder.is_some() { add_contents() } else { Ok(()) };
    WorktreeInfo { problem: outcome.err().map(|problem| problem.to_string()), ..info }
}

fn of_other_tool(git: &Git, run: &RunSummary, folder: &Path, branch: &str) -> WorktreeInfo {
    let info = measure(git, run, Some(folder), branch, git.current_branch());
    match Git::uncommitted(folder, None) {
        Ok(paths) => WorktreeInfo { unsaved: paths.into_iter().map(|(path, _)| path).collect(), ..info },
        Err(error) => WorktreeInfo { problem: Some(error.to_string()), ..info },
    }
}

fn measure(
    git: &Git,
    run: &RunSummary,
    folder: Option<&Path>,
    branch: &str,
    base: Option<String>,
) -> WorktreeInfo {
    let tips = git.refs.branch(branch).zip(base.as_ref().and_then(|base| git.refs.branch(base)));
    let (ahead, behind) = tips.and_then(|(tip, base)| git.objects.ahead_behind(&tip, &base)).unzip();
    WorktreeInfo {
        run: run.name.clone(),
        repo: files::name_of(&git.root),
        branch: branch.to_owned(),
        path: folder.map(|folder| folder.display().to_string()),
        size_kb: folder.map_or(0, files::size_kb),
        environment: folder
            .map(|folder| check_environment(folder, &git.root, &[]))
            .unwrap_or_default()
            .convert(),
        own: run.own,
        running: run.status == Status::Running,
        unsaved: Vec::new(),
        irreplaceable: Vec::new(),
        problem: None,
        base,
        ahead,
        behind,
    }
}
