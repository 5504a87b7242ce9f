//! A runner with no I/O, and agents that do the least that passes unless a test says otherwise.

use tripdeck_protocol::trip::{self, Trip, TripView};
use tripdeck_protocol::{
    CheckResult, Documents, Facts, Input, Next, Protocol, Request, Step, Submission, Turn,
};

pub const APPROVE: &str = "Approve with observations";
pub const REVISE: &str = "Request revision";

pub struct Table {
    pub documents: Documents,
    pub facts: Facts,
    pub commits: Vec<Step>,
    /// Every turn that was published, in order.
    pub turns: Vec<Turn>,
    pub checks_pass: bool,
    edits: u32,
}

impl Table {
    pub fn new() -> Self {
        let facts = Facts {
            now: "2026-03-01T09:30:00+09:00".into(),
            instruction: "Add a \"dark\" theme".into(),
            folder: "trips/dark".into(),
            tree: "tree-0".into(),
            trip: tripdeck_protocol::trip::TripFacts {
                coding_iterations: 5,
                rollbacks: 2,
                ..Default::default()
            },
            ..Facts::default()
        };
        Self {
            documents: Documents::new(),
            facts,
            commits: vec![],
            turns: vec![],
            checks_pass: true,
            edits: 0,
        }
    }

    /// A table at which agreeable agents have come as far as the first turn of `task`.
    pub fn at(task: &str) -> Self {
        let mut table = Self::new();
        table.until(task);
        table
    }

    pub fn done() -> Self {
        let mut table = Self::new();
        assert_eq!(table.run(least), Next::Done);
        table
    }

    pub fn commit(&mut self, step: Step) {
        self.documents.extend(step.writes.clone());
        self.commits.push(step);
    }

    pub fn edit_code(&mut self) {
        self.edits += 1;
        self.facts.tree = format!("tree-{}", self.edits);
    }

    /// Takes the leader's steps and runs the checks, up to whatever needs somebody else.
    pub fn next(&mut self) -> Next {
        for _ in 0..20 {
            match Trip.next(&self.documents, &self.facts) {
                Next::Step(step) => self.commit(step),
                Next::Chore(..) => self.run_checks(),
                other => return other,
            }
        }
        panic!("the leader never hands over: {:#?}", self.commits.last());
    }

    pub fn run_checks(&mut self) {
        let failure = (!self.checks_pass).then(|| "exited with code 1".to_owned());
        let result = CheckResult {
            skipped: false,
            repo: None,
            name: "unit".into(),
            command: "make test".into(),
            failure,
            log: "1 != 2".into(),
        };
        self.commit(Trip.checked(&self.documents, &self.facts, &[result]));
    }

    pub fn due(&mut self) -> Vec<Turn> {
        match self.next() {
            Next::Turns(turns) => turns,
            other => panic!("no turn is due: {other:?}"),
        }
    }

    /// The due turns as `role:task`.
    pub fn due_names(&mut self) -> Vec<String> {
        self.due().iter().map(|turn| format!("{}:{}", turn.role, turn.task)).collect()
    }

    pub fn turn_of(&mut self, role: &str) -> Turn {
        self.due().into_iter().find(|turn| turn.role == role).unwrap_or_else(|| panic!("{role} is not due"))
    }

    pub fn findings(&self, turn: &Turn, work: &Submission) -> Vec<String> {
        Trip.validate(&self.documents, &self.facts, turn, work)
    }

    pub fn publish(&mut self, turn: &Turn, work: &Submission) {
        assert_eq!(self.findings(turn, work), [""; 0], "{}", turn.id);
        if !work.changed.is_empty() {
            self.edit_code();
        }
        self.commit(Trip.publish(&self.documents, &self.facts, turn, work));
        self.turns.push(turn.clone());
    }

    /// Plays one role's due turn.
    pub fn play(&mut self, role: &str, agent: impl FnOnce(&Turn) -> Submission) {
        let turn = self.turn_of(role);
        self.publish(&turn, &agent(&turn));
    }

    /// Plays the due turns once.
    pub fn round(&mut self, mut agent: impl FnMut(&Turn) -> Submission) {
        for turn in self.due() {
            self.publish(&turn, &agent(&turn));
        }
    }

    pub fn until(&mut self, task: &str) {
        while self.due().iter().all(|turn| turn.task != task) {
            self.round(least);
        }
    }

    pub fn run(&mut self, mut agent: impl FnMut(&Turn) -> Submission) -> Next {
        for _ in 0..200 {
            match self.next() {
                Next::Turns(_) => self.round(&mut agent),
                other => return other,
            }
        }
        panic!("the trip does not end");
    }

    pub fn ask(&mut self, request: Request) -> Result<(), String> {
        let step = Trip.answer(&self.documents, &self.facts, &request)?;
        self.commit(step);
        Ok(())
    }

    pub fn view(&self) -> TripView {
        trip::view(&self.documents, Some(&self.facts))
    }

    pub fn position(&self) -> String {
        let summary = trip::summary(&self.documents);
        format!("{}/{}", summary.phase.unwrap(), summary.step.unwrap())
    }

    pub fn has(&self, path: &str) -> bool {
        self.documents.contains_key(path)
    }

    pub fn logged(&self, event: &str) -> usize {
        self.view().events.iter().filter(|row| row.event == event).count()
    }

    pub fn count(&self, task: &str) -> usize {
        self.turns.iter().filter(|turn| turn.task == task).count()
    }
}

pub fn reads(turn: &Turn, wanted: &str) -> bool {
    turn.inputs.iter().any(|input| matches!(input, Input::Document { path, .. } if path == wanted))
}

pub fn files(files: &[(&str, &str)]) -> Submission {
    let files = files.iter().map(|(name, text)| ((*name).to_owned(), (*text).to_owned())).collect();
    Submission { files, ..Submission::default() }
}

/// A review that requests a revision of whatever `objects` holds for.
pub fn review(turn: &Turn, mut objects: impl FnMut(&str) -> bool) -> Submission {
    let section = |about: &String| {
        let decision = if objects(about) { REVISE } else { APPROVE };
        format!(
            "## {about}\n**Decision**: {decision}\n**Concern**: {about} is vague.\n**Proposal**: Be exact.\n\n"
        )
    };
    let sections: String = turn.outputs[0].about.iter().map(section).collect();
    files(&[("review.md", &(sections + "## Coherence\nThey fit."))])
}

/// Responses that escalate to whichever reviewers `escalates` holds for, and a new version.
pub fn respond(turn: &Turn, mut escalates: impl FnMut(&str) -> bool) -> Submission {
    let mut work = Submission::default();
    for output in turn.outputs.iter().filter(|output| output.target.is_some()) {
        let text = match output.about.last() {
            Some(reviewer) if escalates(reviewer) => "**Decision**: Escalate\nIt is exact enough.",
            Some(_) => "**Decision**: Accept and revise\nFair.",
            None => "More exact.",
        };
        work.files.insert(output.file.clone(), text.to_owned());
    }
    work
}

pub fn vote(word: &str) -> Submission {
    files(&[("vote.md", &format!("**Vote**: {word}\nFor my reasons."))])
}

pub fn test_report(result: &str) -> Submission {
    files(&[("test-report.md", &format!("**Result**: {result}\nThe toggle was tried."))])
}

pub fn propose(_: &Turn) -> Submission {
    files(&[("rollback.md", "The design cannot be built.")])
}

pub fn least(turn: &Turn) -> Submission {
    match turn.task.as_str() {
        "review-plan" | "review-code" => review(turn, |_| false),
        "respond" => respond(turn, |_| false),
        "vote" => vote("support"),
        "test" => test_report("Pass"),
        task => {
            let changed = if task == "implement" { vec!["theme.css".to_owned()] } else { vec![] };
            Submission { changed, ..files(&[(&turn.outputs[0].file, &format!("Text of {}.", turn.id))]) }
        }
    }
}

/// Agents among whom `reviewer` objects to every version of `kind`.
pub fn objecting(reviewer: &'static str, kind: &'static str) -> impl Fn(&Turn) -> Submission {
    move |turn| match turn.task.as_str() {
        "review-plan" | "review-code" if turn.role == reviewer => {
            review(turn, |about| about.starts_with(kind))
        }
        _ => least(turn),
    }
}
