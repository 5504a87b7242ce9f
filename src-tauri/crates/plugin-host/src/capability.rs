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

    pub fn named(name: &str) -> Option<Self> {
        [Self::TRACKED_FILES].into_iter().find(|capability| capability.name == name)
    }
}

/// The files of the commit under review.
pub trait Files: Send {
    fn read(&self, path: &str) -> Option<Vec<u8>>;

    fn paths(&self) -> Result<Vec<String>, String>;
}
