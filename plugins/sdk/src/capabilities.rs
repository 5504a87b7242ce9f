//! What the user may let a plugin see. `wit/capabilities/capabilities.wit` says what each field means.
//!
//! A plugin that calls one of these modules is refused unless its manifest asks for it.

/// The files that the change starts from. It needs [`reads_base_files`](crate::Manifest::reads_base_files).
pub mod base {
    use crate::Result;
    pub use crate::bindings::seen::tripdeck::capabilities::base_files::{paths, read};

    /// As [`tracked::text`](crate::tracked::text).
    pub fn text(path: &str) -> Result<Option<String>> {
        Ok(read(path)?.map(|bytes| crate::tracked::decode(&bytes)))
    }
}

/// The checks' results and the evidence. It needs [`sees_checks`](crate::Manifest::sees_checks).
pub mod checks {
    pub use crate::bindings::seen::tripdeck::capabilities::checks::{
        Check, CheckResult, Dispute, Ending, Judgment, configured, evidence, results,
    };
}

/// The files that checks have produced. It needs [`reads_check_files`](crate::Manifest::reads_check_files).
pub mod check_files {
    pub use crate::bindings::seen::tripdeck::capabilities::check_files::{CheckFile, all, read};

    impl CheckFile {
        /// As [`tracked::text`](crate::tracked::text).
        pub fn text(&self) -> String {
            crate::tracked::decode(&read(&self.check, &self.path).unwrap_or_default())
        }
    }
}

/// The change's commits. It needs [`sees_commits`](crate::Manifest::sees_commits).
pub mod commits {
    pub use crate::bindings::seen::tripdeck::capabilities::commits::{Commit, all};
}

/// Who acts. It needs [`sees_actors`](crate::Manifest::sees_actors).
pub mod actors {
    pub use crate::bindings::seen::tripdeck::capabilities::actors::{
        Actor, Agent, Role, Turn, current, earlier, roles,
    };
}
