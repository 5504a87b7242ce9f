//! What a judge needs of whoever runs the checks.

use tripdeck_git::TreeId;

use crate::Outcome;

#[derive(Debug, Clone)]
pub struct Check {
    pub name: String,
    /// As one would type it at the repository's root.
    pub line: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Change,
    /// An earlier run's pass will do.
    Base,
    /// The base, as this machine runs it now.
    BaseNow,
    BasesJudge,
    NewTests,
    Spoiled,
    SpoiledBase,
    /// One entry of a race, under another's new tests.
    OthersTests,
}

impl Purpose {
    /// Whether a failure is no surprise, and so needs no second run.
    pub fn expects_failure(self) -> bool {
        matches!(self, Self::NewTests | Self::Spoiled | Self::SpoiledBase | Self::OthersTests)
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Change => "the new code",
            Self::Base | Self::BaseNow => "the base",
            Self::BasesJudge => "the new code, with the base's tests and settings",
            Self::NewTests => "the base's code, with the new tests. They should fail",
            Self::Spoiled => "the new code, with the changed files spoiled. They should fail",
            Self::SpoiledBase => "the base, with the same files spoiled",
            Self::OthersTests => "one entry's code, with another's new tests",
        }
    }
}

pub struct Trial<'a> {
    pub purpose: Purpose,
    pub tree: &'a TreeId,
    /// The base or the change, whichever has the dependencies that it needs.
    pub dependencies: &'a TreeId,
    /// In the order in which they run.
    pub checks: Vec<&'a str>,
}

pub trait Trials {
    type Error: From<tripdeck_git::Error>;

    /// One outcome for each check or, if the tree cannot be set up, one failure under another name.
    ///
    /// A judge asks for the same trial several times, and expects the same answer at no cost.
    fn run(&self, trial: &Trial) -> Result<Vec<Outcome>, Self::Error>;
}
