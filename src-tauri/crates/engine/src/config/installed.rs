//! The folders that packages are installed in, and where those lead.

use std::path::{Path, PathBuf};

use tripdeck_git::folders;
use tripdeck_protocol::pattern;

use crate::sys::files;

pub const DEPENDENCIES: [&str; 4] = ["node_modules", ".venv", "venv", "vendor"];

/// Whether a path under `[worktree]` names one of those.
pub fn is_dependency(path: &str) -> bool {
    DEPENDENCIES.contains(&path.trim_end_matches('/'))
}

/// Whether installed packages lead to the checkout's own code, as npm's workspaces and Python's editable installs do.
pub fn leads_back(checkout: &Path, installed: &str) -> bool {
    let [installed, checkout] = [&checkout.join(installed), checkout].map(folders::real);
    let with_scoped = |package: PathBuf| {
        let is_scope = files::name_of(&package).starts_with('@');
        if is_scope { files::readable_entries(&package) } else { vec![package] }
    };
    let packages = files::readable_entries(&installed).into_iter().flat_map(with_scoped);
    let mut targets =
        packages.chain(editable_sources(&installed)).filter_map(|path| dunce::canonicalize(path).ok());
    DEPENDENCIES.iter().any(|name| installed.ends_with(name))
        && targets.any(|real| real.starts_with(&checkout) && !real.starts_with(&installed))
}

/// The folders that the editable installs of a Python environment import from.
pub fn editable_sources(environment: &Path) -> Vec<PathBuf> {
    let mut sources = Vec::new();
    // A system's `lib` has thousands of entries, so only those of Python's are entered.
    let pythons = files::readable_entries(&environment.join("lib")).into_iter();
    let pythons = pythons.filter(|path| files::name_of(path).starts_with("python"));
    let packages =
        pythons.flat_map(|python| ["site-packages", "dist-packages"].map(|name| python.join(name)));
    for file in packages.flat_map(|folder| files::readable_entries(&folder)) {
        let name = files::name_of(&file);
        let text = || std::fs::read_to_string(&file).unwrap_or_default();
        if name.ends_with(".pth") {
            sources.extend(text().lines().map(PathBuf::from).filter(|path| path.is_absolute()));
        } else if name.starts_with("__editable__") && name.ends_with(".py") {
            let text = text();
            let mapped = pattern!(r"'\w+': '(/[^']+)'").captures_iter(&text);
            sources.extend(mapped.filter_map(|found| Some(Path::new(&found[1]).parent()?.to_owned())));
        }
    }
    sources
}
