//! From what the user typed to the run that they mean.

use std::path::{Path, PathBuf};

use tripdeck_protocol::text::listed_briefly;

use super::Subject;
use crate::repository::{Engine, Repository};
use crate::sys::{Code, Problem, Result, files};
use crate::wire::{EnginePath, RunAddress};

/// The folder that a command was given in, which may be in no repository.
pub struct Place {
    pub folder: PathBuf,
    pub repository: Result<Repository>,
}

impl Place {
    /// The other repositories of its workspace, if it is in one.
    pub fn neighbours(&self, engine: &Engine) -> Option<Vec<Repository>> {
        let mut all = engine
            .kinds
            .iter()
            .find_map(|kind| kind.control.workspace_repositories(&engine.host, &self.folder))?;
        all.retain(|git| !self.repository.as_ref().is_ok_and(|here| here.git.root == git.root));
        Some(all.into_iter().map(|git| Repository::new(engine, git)).collect())
    }
}

fn address(repository: &Repository, name: &str) -> RunAddress {
    RunAddress { folder: EnginePath::of(&repository.git.current), run: name.to_owned() }
}

pub fn run(
    engine: &Engine,
    place: &Place,
    name: &str,
    is_exact: bool,
    or_folder: bool,
) -> Result<RunAddress> {
    if let Ok(here) = &place.repository
        && here.has(name)
    {
        return Ok(address(here, name));
    }
    let neighbours = place.neighbours(engine).unwrap_or_default();
    if let Some(holder) = neighbours.iter().find(|other| other.has(name)) {
        return Ok(address(holder, name));
    }

    let path = place.folder.join(name);
    let is_failing = place.repository.as_ref().is_err_and(|problem| problem.code != Code::NotARepository);
    let as_folder = (or_folder && !is_failing && path.is_dir()).then(|| folder(engine, &path));
    if let Some(Ok(found)) = as_folder {
        return Ok(found);
    }
    if !is_exact && let Some(found) = by_prefix(place.repository.iter().chain(&neighbours), name)? {
        return Ok(found);
    }
    as_folder.unwrap_or_else(|| Err(place.repository.clone()?.not_found(name)))
}

fn by_prefix<'a>(
    repositories: impl Iterator<Item = &'a Repository>,
    prefix: &str,
) -> Result<Option<RunAddress>> {
    let mut found = Vec::new();
    for repository in repositories {
        let names = repository.names()?;
        found.extend(
            names
                .iter()
                .filter(|name| !prefix.is_empty() && name.starts_with(prefix))
                .map(|name| address(repository, name)),
        );
    }
    if found.len() < 2 {
        return Ok(found.pop());
    }
    let names: Vec<String> = found.iter().map(|address| format!("`{}`", address.run)).collect();
    Err(Problem::new(
        Code::Name,
        format!("`{prefix}` begins the names of several runs: {}.", listed_briefly(&names)),
    )
    .hint("Give more of the name."))
}

/// The run whose documents are there, if it is one of its repository's own. Otherwise the folder itself.
fn folder(engine: &Engine, path: &Path) -> Result<RunAddress> {
    let path = dunce::canonicalize(path).map_err(Problem::at(path))?;
    if let Ok(repository) = Repository::open(engine, &path)
        && let Ok(Some(run)) = repository.find_own(&files::name_of(&path))
        && run.documents().dir() == path
    {
        return Ok(address(&repository, run.name()));
    }
    Subject::at(engine, &path)?;
    Ok(RunAddress { folder: EnginePath::of(&path), run: path.display().to_string() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    #[test]
    fn the_start_of_a_name_will_do_if_only_one_run_has_it() {
        let shop = Shop::new("");
        for name in ["fix-login", "fix-logout", "fix-log", "add-basket"] {
            shop.run(name);
        }
        let repository = shop.repository();
        let place = Place { folder: shop.root.clone(), repository: Ok(repository.clone()) };
        let find =
            |name, is_exact| run(&repository.engine, &place, name, is_exact, false).map(|found| found.run);

        assert_eq!(find("a", false).unwrap(), "add-basket");
        assert_eq!(find("fix-log", false).unwrap(), "fix-log");
        assert!(find("fix", false).unwrap_err().message.contains("`fix-login`"));
        assert_eq!(find("", false).unwrap_err().code, Code::NotFound);
        assert_eq!(find("add", true).unwrap_err().code, Code::NotFound);
    }
}
