//! One question to one agent, outside any run. Its answer goes to whoever asked, and nothing is published.

use crate::{
    CheckResult, Documents, Facts, Next, Note, Output, Place, Protocol, Request, Step, Submission, Turn,
};

pub struct Consultation {
    /// The protocol, the task and the kind of output, as the agent knows them.
    pub name: &'static str,
    pub role: &'static str,
    pub title: &'static str,
    /// Why an answer is sent back, if it is.
    pub fault: fn(&str) -> Option<String>,
}

impl Consultation {
    /// It reads a checkout of its own.
    pub fn turn(&self) -> Turn {
        let turn = Turn::plain(self.name.to_owned(), self.role, self.name, self.title.to_owned());
        let answer = Output {
            kind: self.name.to_owned(),
            file: format!("{}.md", self.name),
            required: true,
            about: Vec::new(),
            target: None,
        };
        Turn { place: Place::Scratch, ..turn.with_output(answer) }
    }

    pub fn answer_in<'a>(&self, work: &'a Submission) -> &'a str {
        work.text(self.name)
    }
}

impl Protocol for Consultation {
    fn name(&self) -> &'static str {
        self.name
    }

    fn next(&self, _: &Documents, _: &Facts) -> Next {
        Next::Turns(vec![self.turn()])
    }

    fn validate(&self, _: &Documents, _: &Facts, turn: &Turn, work: &Submission) -> Vec<String> {
        let missing = work.missing(turn);
        if missing.is_empty() { Vec::from_iter((self.fault)(self.answer_in(work))) } else { missing }
    }

    fn publish(&self, _: &Documents, _: &Facts, _: &Turn, _: &Submission) -> Step {
        Step::default()
    }

    fn checked(&self, _: &Documents, _: &Facts, _: &[CheckResult]) -> Step {
        Step::default()
    }

    fn noted(&self, _: &Documents, _: &Facts, _: &[Note]) -> Step {
        Step::default()
    }

    fn edited(&self, _: &Documents, _: &Facts, _: &Note, _: &[String]) -> Step {
        Step::default()
    }

    fn answer(&self, _: &Documents, _: &Facts, _: &Request) -> Result<Step, String> {
        Err("it takes no requests".to_owned())
    }
}
