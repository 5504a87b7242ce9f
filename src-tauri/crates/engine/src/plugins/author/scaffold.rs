//! A new plugin's project. It gets a copy of the SDK, so it builds wherever it is.

use std::path::Path;

use tripdeck_plugin_host::is_name;

use crate::sys::files::{self, Durability};
use crate::sys::{Code, Problem, Result};

/// A file of this repository, to lie under `tripdeck/` in the project.
macro_rules! copy {
    ($path:literal) => {
        (concat!("tripdeck/", $path), include_str!(concat!("../../../../../../", $path)))
    };
}

const FILES: [(&str, &str); 16] = [
    ("Cargo.toml", include_str!("../../../scaffold/Cargo.toml.in")),
    ("src/lib.rs", include_str!("../../../scaffold/src/lib.rs")),
    ("cases.toml", include_str!("../../../scaffold/cases.toml")),
    (".gitignore", "/target\n"),
    // The versions that the SDK is tested with. Cargo drops what the project does not use.
    ("Cargo.lock", include_str!("../../../../../../plugins/Cargo.lock")),
    copy!("wit/plugin.wit"),
    copy!("wit/capabilities/capabilities.wit"),
    copy!("plugins/sdk/Cargo.toml"),
    copy!("plugins/sdk/src/answers.rs"),
    copy!("plugins/sdk/src/bindings.rs"),
    copy!("plugins/sdk/src/capabilities.rs"),
    copy!("plugins/sdk/src/diff.rs"),
    copy!("plugins/sdk/src/globs.rs"),
    copy!("plugins/sdk/src/lib.rs"),
    copy!("plugins/sdk/src/manifest.rs"),
    copy!("plugins/sdk/src/tracked.rs"),
];

/// Writes a working plugin into an empty folder, and returns its name, which is the folder's.
pub fn new_plugin(folder: &Path) -> Result<String> {
    let name = files::name_of(&dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned()));
    if !is_name(&name) || name == "tripdeck-plugin" {
        return Err(Problem::new(Code::Name, format!("A plugin cannot be called `{name}`."))
            .hint("Use lower-case letters, digits and hyphens, as in no-todos."));
    }
    if folder.is_file() || files::entries(folder)?.iter().any(|entry| !entry.ends_with(".git")) {
        return Err(Problem::new(
            Code::Refused,
            format!("{} is there already, and not empty.", folder.display()),
        )
        .hint("Choose another name."));
    }
    for (path, text) in FILES {
        files::write(&folder.join(path), text.replace("@NAME@", &name).as_bytes(), Durability::Cached)?;
    }
    Ok(name)
}
