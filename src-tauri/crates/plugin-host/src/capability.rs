//! What a plugin may ask to be granted.

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capability {
    /// Also the name of the interface that it opens.
    pub name: &'static str,
    /// What the person agrees to.
    pub description: &'static str,
}

impl Capability {
    pub const TRACKED_FILES: Self =
        Self { name: "tracked-files", description: "Read the tracked files of the commit under review" };
    pub const BASE_FILES: Self = Self {
        name: "base-files",
        description: "Read the tracked files of the commit that the change starts from",
    };
    pub const CHECKS: Self = Self {
        name: "checks",
        description: "See the checks' commands, results and output, and the evidence",
    };
    pub const CHECK_FILES: Self = Self {
        name: "check-files",
        description: "Read the files that checks produce, such as coverage reports",
    };
    pub const COMMITS: Self =
        Self { name: "commits", description: "Read the change's commits, with their messages and authors" };
    pub const ACTORS: Self =
        Self { name: "actors", description: "See who acts: each turn's role, agent and model, or you" };

    pub fn named(name: &str) -> Option<Self> {
        [Self::TRACKED_FILES, Self::BASE_FILES, Self::CHECKS, Self::CHECK_FILES, Self::COMMITS, Self::ACTORS]
            .into_iter()
            .find(|capability| capability.name == name)
    }
}

/// The files of one commit.
pub trait Files: Send {
    fn read(&self, path: &str) -> Option<Vec<u8>>;

    fn paths(&self) -> Result<Vec<String>, String>;
}
