//! Lists the worktrees, with what each holds that no commit does.

use std::path::Path;

use tripdeck_git::Repository as Git;

use crate::project::check_environment;
use crate::{Problem, Repository, Result, RunSummary, WorktreeInfo, files};

impl Repository {
    /// This walks every worktree to measure it, so it is slow.
    pub fn worktrees(&self) -> Result<Vec<WorktreeInfo>> {
        let mut all = Vec::new();
        for summary in self.runs()?.into_iter().filter(|summary| !summary.in_place) {
            let lanes =
                self.find_own(&summary.name).ok().flatten().map(|run| run.lanes()).unwrap_or_default();
            for lane in &lanes {
                let folder = lane.has_worktree().then(|| lane.worktree());
                let contents = match folder {
                    Some(_) => lane.unsaved().and_then(|unsaved| {
                        Ok((unsaved, super::listed(&lane.irreplaceable(&lane.present_tree()?)?)))
                    }),
                    None => Ok(Default::default()),
                };
                let branches = (lane.record.branch.clone(), lane.record.base_branch.clone());
                all.push(WorktreeInfo {
                    own: true,
                    ..measure(&lane.git, &summary, folder.as_deref(), branches, contents)?
                });
            }
            if let (true, Some(branch), Some(folder)) =
                (lanes.is_empty(), &summary.branch, summary.worktree.as_deref().map(Path::new))
            {
                let contents = Git::uncommitted(folder, None)
                    .map(|paths| (paths.into_iter().map(|(path, _)| path).collect(), Vec::new()));
                all.push(measure(
                    &self.git,
                    &summary,
                    Some(folder),
                    (branch.clone(), self.git.current_branch()),
                    contents.map_err(Problem::from),
                )?);
            }
        }
        Ok(all)
    }
}

/// `contents` has the unsaved and the irreplaceable paths.
fn measure(
    git: &Git,
    run: &RunSummary,
    folder: Option<&Path>,
    (branch, base): (String, Option<String>),
    contents: Result<(Vec<String>, Vec<String>)>,
) -> Result<WorktreeInfo> {
    let objects = git.objects()?;
    let tips = objects.tip(&branch).zip(base.as_ref().and_then(|base| objects.tip(base)));
    let (ahead, behind) = tips.and_then(|(tip, base)| objects.ahead_behind(&tip, &base)).unzip();
    let problem = contents.as_ref().err().map(Problem::to_string);
    let (unsaved, irreplaceable) = contents.unwrap_or_default();
    Ok(WorktreeInfo {
        size_kb: folder.map_or(0, size_kb),
        environment: folder.map(|folder| check_environment(folder, &git.root, &[])).unwrap_or_default(),
        own: false,
        running: run.status == crate::Status::Running,
        run: run.name.clone(),
        repo: files::name_of(&git.root),
        path: folder.map(|folder| folder.display().to_string()),
        branch,
        base,
        ahead,
        behind,
        unsaved,
        irreplaceable,
        problem,
    })
}

pub(super) fn size_kb(folder: &Path) -> u32 {
    size(folder).div_ceil(1024).try_into().unwrap_or(u32::MAX)
}

fn size(folder: &Path) -> u64 {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| {
            entry.metadata().ok().map(|found| if found.is_dir() { size(&entry.path()) } else { found.len() })
        })
        .sum()
}
