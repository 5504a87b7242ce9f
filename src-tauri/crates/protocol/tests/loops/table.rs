//! A runner with no I/O.

use tripdeck_protocol::loops::{self, Loop};
use tripdeck_protocol::{CheckResult, Documents, Facts, Next, Protocol, Request, Step, Submission, Turn};

pub struct Table {
    pub documents: Documents,
    pub facts: Facts,
    /// The messages of all commits, oldest first.
    pub commits: Vec<String>,
    pub checks_pass: bool,
}

pub fn plan(slices: &str) -> String {
    format!("## Iteration\n\n```yaml\nslices:\n{slices}\n```\n")
}

pub fn work(files: &[(&str, &str)], changed: &[&str]) -> Submission {
    Submission {
        files: files.iter().map(|(kind, text)| (format!("{kind}.md"), (*text).to_owned())).collect(),
        changed: changed.iter().map(|path| (*path).to_owned()).collect(),
        ..Submission::default()
    }
}

pub fn built() -> Submission {
    work(&[("plan", &plan("  - id: core\n    writes: [src/]")), ("report", "Built it.")], &["src/a.rs"])
}

pub fn failing(criteria: &[&str]) -> String {
    let lines: String = criteria.iter().map(|name| format!("- {name}: FAIL\n")).collect();
    format!("VERDICT: ITERATE\n## Criteria results\n- builds: PASS\n{lines}")
}

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

impl Table {
    pub fn new() -> Self {
        let facts = Facts {
            now: "2026-03-01T09:30:00+09:00".into(),
            name: "loop".into(),
            folder: "loop".into(),
            tree: "tree-0".into(),
            ..Facts::default()
        };
        let mut table = Self {
            documents: loops::init("Limit the rate. Be kind.", 10),
            facts,
            commits: vec![],
            checks_pass: true,
        };
        table.facts.mailbox.head = "0".repeat(40);
        table
    }

    pub fn with(mut self, name: &str, text: &str) -> Self {
        self.documents.insert(name.to_owned(), text.to_owned());
        self
    }

    pub fn replacing(self, name: &str, old: &str, new: &str) -> Self {
        has(&self.documents[name], old);
        let text = self.documents[name].replace(old, new);
        self.with(name, &text)
    }

    pub fn keep(&mut self, step: Step) {
        for slice in step.slices {
            let known = &mut self.facts.mailbox;
            known.sliced.extend(loops::slice_ids(&slice.message).map(str::to_owned));
            known.head = format!("{:040}", self.commits.len() + 1);
            known.products.push(known.head.clone());
            self.facts.tree = format!("tree-{}", self.commits.len() + 1);
            self.commits.push(slice.message);
        }
        self.commits.extend(Some(step.message).filter(|message| !message.is_empty()));
        self.documents.extend(step.writes);
        self.facts.mailbox.logged = loops::last_iteration(&self.documents["LOG.md"]);
    }

    /// What comes next, with nothing done.
    pub fn peek(&self) -> Next {
        Loop.next(&self.documents, &self.facts)
    }

    /// Takes the leader's steps and runs the checks, up to whatever needs somebody else.
    pub fn next(&mut self) -> Next {
        for _ in 0..10 {
            match self.peek() {
                Next::Step(step) => self.keep(step),
                Next::Chore(..) => {
                    let failure = (!self.checks_pass).then(|| "exited with code 1".to_owned());
                    let result = CheckResult { name: "unit".into(), failure, ..CheckResult::default() };
                    self.keep(Loop.checked(&self.documents, &self.facts, &[result]));
                }
                other => return other,
            }
        }
        panic!("the leader never hands over: {:?}", self.peek());
    }

    pub fn turn(&mut self) -> Turn {
        match self.next() {
            Next::Turns(mut turns) if turns.len() == 1 => turns.remove(0),
            other => panic!("no single turn is due: {other:?}"),
        }
    }

    pub fn findings(&mut self, work: &Submission) -> String {
        let turn = self.turn();
        Loop.validate(&self.documents, &self.facts, &turn, work).join("\n")
    }

    pub fn hand_in(&mut self, work: &Submission) -> Turn {
        assert_eq!(self.findings(work), "");
        let turn = self.turn();
        self.keep(Loop.publish(&self.documents, &self.facts, &turn, work));
        turn
    }

    pub fn judge(&mut self, verdict: &str) -> Turn {
        self.hand_in(&work(&[("verdict", verdict)], &[]))
    }

    /// One iteration that ends in this verdict. Returns the Lead's task.
    pub fn iterate(&mut self, verdict: &str) -> String {
        let task = self.hand_in(&built()).task;
        self.judge(verdict);
        task
    }

    pub fn ask(&mut self, request: Request) -> Result<(), String> {
        Loop.answer(&self.documents, &self.facts, &request).map(|step| self.keep(step))
    }

    /// The words of a stop.
    pub fn reason(&mut self) -> String {
        match self.next() {
            Next::Wait(_, reason)
            | Next::Blocked(_, reason)
            | Next::Refused(reason, _)
            | Next::Idle(reason) => reason,
            other => panic!("it does not stop: {other:?}"),
        }
    }
}
