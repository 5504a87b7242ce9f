//! Asks the forge whether a branch takes changes only through pull requests.

use std::path::Path;

use serde::Deserialize;

use super::{Route, gh};
use crate::sys::Result;

/// A branch that is on no forge which `gh` knows is not protected.
pub fn is_protected(folder: &Path, route: &Route, branch: &str) -> Result<bool> {
    #[derive(Deserialize)]
    struct Branch {
        protected: bool,
    }

    let Some(project) = route.target.as_ref().filter(|_| gh::is_installed()) else { return Ok(false) };
    let path = project.api_path(&format!("branches/{}", branch.replace('%', "%25").replace('#', "%23")));
    match gh::json::<Branch>(folder, &["api", &path, "--hostname", &project.host]) {
        Ok(found) => Ok(found.protected),
        Err(problem) if problem.message.contains("HTTP 404") => Ok(false),
        Err(problem) if project.host == "github.com" || gh::knows(folder, &project.host) => Err(problem),
        Err(_) => Ok(false),
    }
}
