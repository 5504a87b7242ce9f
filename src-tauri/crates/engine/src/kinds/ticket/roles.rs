//! A project's own dev roles for tickets: Markdown files, named by their front matter.

use std::collections::BTreeMap;
use std::path::Path;

use tripdeck_protocol::ticket;

use crate::sys::{Code, Problem, Result, files};

const ROLES: &str = ".tripdeck/roles";

/// Each role's name with its instructions.
pub(crate) fn dev_roles(root: &Path) -> Result<BTreeMap<String, String>> {
    let mut roles = BTreeMap::new();
    for (file, text) in files::read_documents(&root.join(ROLES), |_| true)? {
        let wrong = |cause: String| {
            Problem::new(Code::Config, format!("{ROLES}/{file}: {cause}."))
                .hint("A role's file begins with the lines `---`, `name: mobile-dev` and `---`.")
        };
        let (name, instructions) = ticket::dev_role(&text).map_err(wrong)?;
        if roles.insert(name.clone(), instructions).is_some() {
            return Err(wrong(format!("another file there has the name `{name}` too")));
        }
    }
    Ok(roles)
}
