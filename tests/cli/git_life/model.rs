//! Random sequences of a user's git actions among Tripdeck's commands, from a seed.
//!
//! After each step, nothing that the user wrote is gone, and the base has changed only by reviewed diffs.

use std::collections::BTreeSet;

use serde_json::Value;

use super::*;

/// Each run writes a file of its own and one line of a shared one, and resolves a conflict by keeping both sides.
const AGENT: &str = r#"
if (["implement", "lead", "develop"].includes(turn.task)) {
    fs.rmSync("greeting.txt");
    const own = `${turn.run}.txt`;
    const lines = fs.readFileSync("shared.txt", "utf8").split("\n").filter((line) => !/^[<=>]{7}/.test(line));
    fs.appendFileSync(own, `${turn.run} ${turn.id}\n`);
    lines[(Number(turn.run.slice(1)) * 5) % 24] = `${turn.run} was here`;
    fs.writeFileSync("shared.txt", lines.join("\n"));
    if (output("plan")) write("plan", plan({ all: [own, "shared.txt"] }, turn.iteration));
}"#;
const MOST_RUNS: usize = 3;

struct Life {
    project: Project,
    random: u64,
    /// The steps so far, for the message of a failure.
    story: Vec<String>,
    runs: Vec<String>,
    /// Numbers the runs and whatever the user writes.
    count: usize,
    /// The lines that the user has written in worktrees, each of them once.
    written: Vec<String>,
    /// The runs whose branch the user has rebased, or merged the base into, since they were last resumed.
    moved_by_hand: BTreeSet<String>,
    /// By run, the subjects and files on such a branch when git's logs expired. No trace says whose they are.
    carried: BTreeSet<(String, String)>,
    /// The runs whose own file the user has taken out, by moving their branch onto a revert of their merge.
    emptied: BTreeSet<String>,
}

impl Life {
    fn new(seed: u64) -> Self {
        let project = Project::new(AGENT).configure("[gates]\nrelease = \"auto\"").with_submodule();
        project.sh("seq 24 > shared.txt; printf '*.local\\nbuild/\\n' > .gitignore
            git add shared.txt .gitignore; git commit -qm Share; git tag floor; echo /tripdeck.toml >> .git/info/exclude");
        let random = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1;
        Self {
            project,
            random,
            story: vec![format!("seed {seed}")],
            runs: Vec::new(),
            count: 0,
            written: Vec::new(),
            moved_by_hand: BTreeSet::new(),
            carried: BTreeSet::new(),
            emptied: BTreeSet::new(),
        }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 7;
        self.random ^= self.random << 17;
        (self.random >> 11) as usize % limit
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    #[track_caller]
    fn require(&self, holds: bool, what: &str) {
        assert!(holds, "{what}\nafter:\n{}", self.story.join("\n"));
    }

    /// A git action may fail, as it may for a user.
    fn user(&mut self, folder: &str, script: &str) -> bool {
        let script = format!("cd {folder}; {script}");
        let succeeded = Ran::of(self.project.command("sh").args(["-ec", &script])).code == 0;
        self.story.push(format!("$ {script}{}", if succeeded { "" } else { " (failed)" }));
        succeeded
    }

    fn step(&mut self) {
        self.count += 1;
        if self.runs.is_empty() || (self.runs.len() < MOST_RUNS && self.below(6) == 0) {
            return self.start();
        }
        let name = self.pick(&self.runs.clone());
        match self.below(20) {
            0..5 => self.act_in_checkout(),
            5..10 => self.act_in_worktree(&name),
            10 => self.move_or_copy(&name),
            11..14 => self.merge(&name),
            _ => self.command(&name),
        }
    }

    fn act_in_checkout(&mut self) {
        let (n, line) = (self.count, self.below(24) + 1);
        let commit = format!("echo base{n} > base{n}.txt; git add base{n}.txt; git commit -q");
        let above = |count| format!("git merge-base --is-ancestor floor HEAD~{count}");
        let run = self.pick(&self.runs.clone());
        let script = self.pick(&[
            format!("{commit} -m Base{n}"),
            format!("sed -i '{line}s/.*/base{n}/' shared.txt; git commit -qm Shared{n} shared.txt"),
            format!("{}; {commit} --amend --no-edit", above(1)),
            format!("{}; git reset -q --keep HEAD~1", above(1)),
            format!("{}; git reset -q --soft HEAD~2; git commit -qm Squashed{n}", above(2)),
            format!("{}; git rebase -q --autostash --onto HEAD~2 HEAD~1 || git rebase --abort", above(2)),
            format!("{}; git revert -m 1 --no-edit HEAD || git revert --abort", above(1)),
            "git reflog expire --expire=now --all; git gc -q --prune=now".to_owned(),
            format!("echo loose{n} > loose{n}.txt; echo ignored{n} > ignored{n}.local; echo edit{n} >> lib/README.md"),
            // The ignore rule is not committed, so the run does not have it.
            format!("test ! -e {run}.txt; echo mine{n} > {run}.txt; echo /{run}.txt >> .gitignore"),
        ]);
        self.user(".", &script);
        // Without its log, nothing says that the base ever had what such a branch was moved onto.
        if script.starts_with("git reflog expire") {
            for name in self.moved_by_hand.clone() {
                self.note_carried(&name);
            }
        }
    }

    fn act_in_worktree(&mut self, name: &str) {
        let worktree = self.project.shown(name)["worktree"].clone();
        if worktree.is_null() {
            self.tripdeck(&["restore", name]);
            return;
        }
        let (n, line) = (self.count, format!("mine-{}-", self.count));
        let commit = format!("echo {line} > mine{n}.txt; git add mine{n}.txt; git commit -qm Mine{n}");
        let script = self.pick(&[
            format!("echo {line} > mine{n}.txt"),
            format!("echo {line} > mine{n}.local"),
            format!("mkdir -p build; echo {line} > build/mine{n}.txt"),
            format!("{commit} mine{n}.txt"),
            format!("mkdir spike{n}; cd spike{n}; git init -q; {commit}; rm mine{n}.txt"),
            format!("cd lib; test -e .git; echo {line} > mine{n}.txt"),
            format!("cd lib; test -e .git; {commit}"),
            "git rebase -q main || git rebase --abort".to_owned(),
            "git merge -q --no-edit main || git merge --abort".to_owned(),
        ]);
        if self.user(&worktree.to_string(), &script) && script.contains(&line) {
            self.written.push(line);
        }
        if script.starts_with("git ")
            && self.user(&worktree.to_string(), "git merge-base --is-ancestor main HEAD")
        {
            self.moved_by_hand.insert(name.to_owned());
            if self.user(&worktree.to_string(), &format!("test ! -e {name}.txt")) {
                self.emptied.insert(name.to_owned());
            }
        }
    }

    fn note_carried(&mut self, name: &str) {
        let branch = self.project.shown(name)["branch"].clone();
        let log = self.project.sh(&format!("git log --format=%s --name-only main..{branch}"));
        self.carried.extend(log.lines().map(|line| (name.to_owned(), line.to_owned())));
    }

    fn move_or_copy(&mut self, name: &str) {
        let (original, other) = (self.project.root.clone(), format!("shop{}", self.count));
        if self.below(2) == 0 {
            self.user(".", &format!("mv \"$PWD\" ../{other}"));
            self.project.root = self.project.dir.join(other);
            return;
        }
        let worktrees = self.runs.iter().map(|name| self.project.shown(name)["worktree"].clone());
        let folders: Vec<String> = worktrees.filter(Value::is_string).map(|path| path.to_string()).collect();
        let digest =
            format!("find {original:?} {} -type f -print0 | sort -z | xargs -0 cksum", folders.join(" "));
        let before = self.project.sh(&digest);
        self.user(".", &format!("cp -a . ../{other}"));
        for command in [&["resume", name][..], &["merge", name], &["discard", name]] {
            self.project.run(&[&["-C", &format!("../{other}")], command].concat());
        }
        self.require(self.project.sh(&digest) == before, "commands in a copy changed the original");
        self.user(".", &format!("rm -rf ../{other}"));
    }

    fn start(&mut self) {
        let name = format!("r{}", self.count);
        let ran = match self.below(6) {
            0 => self.tripdeck(&["trip", "start", &name, "Greet"]),
            1 | 2 => self.tripdeck(&["ticket", "start", &name, "Greet", "--kind", "feature"]),
            3 => {
                self.tripdeck(&["loop", "init", "Greet.", "--dir", &name, "--worktree"]);
                self.tripdeck(&["loop", "run", "--dir", &name])
            }
            _ => self.tripdeck(&["fix", "Greet", "--name", &name]),
        };
        self.require(ran.is_some(), "a new run did not finish");
        self.runs.push(name);
    }

    fn command(&mut self, name: &str) {
        let choices: [&[&str]; 9] = [
            &["resume"],
            &["resume"],
            &["update"],
            &["resolve"],
            &["followup", "More"],
            &["rewind", "start"],
            &["remove"],
            &["restore"],
            &["discard"],
        ];
        let words = self.pick(&choices);
        if self.tripdeck(&[&[words[0], name], &words[1..]].concat()).is_some() && words[0] == "discard" {
            self.runs.retain(|other| other != name);
        }
    }

    fn merge(&mut self, name: &str) {
        let flags: &[&str] = self.pick(&[&[][..], &[], &["--keep-history"], &["--keep-history", "--squash"]]);
        // As a user would, when the merge asks for it.
        if self.project.shown(name)["reason"].as_str().is_some_and(|reason| reason.contains("Resume")) {
            self.tripdeck(&["resume", name]);
        }
        let before = self.project.git(&["rev-parse", "main"]);
        let shown = self.project.run(&["diff", name]).stdout;
        if self.tripdeck(&[&["merge", name], flags].concat()).is_none() {
            return;
        }
        let not_documents = [":!.workaholic", ":!.tripdeck", &format!(":!{name}/")];
        let landed = self.project.git(&[&["diff", &before, "main", "--"], &not_documents[..]].concat());
        let surplus: Vec<_> = changed_lines(&landed).difference(&changed_lines(&shown)).copied().collect();
        self.require(surplus.is_empty(), &format!("{surplus:?} landed, and the diff was:\n{shown}"));
        let is_carried = |line: &str| self.carried.contains(&(name.to_owned(), line.to_owned()));
        let is_others = |line: &str| {
            let file = line.strip_prefix("diff --git ").and_then(|files| files.split(" b/").nth(1));
            file.is_some_and(|file| {
                (file.starts_with("base") || file.starts_with('r'))
                    && file != format!("{name}.txt")
                    && !is_carried(file)
            })
        };
        self.require(!landed.lines().any(is_others), &format!("work of others landed or went:\n{landed}"));
        let subjects = self.project.git(&["log", "--format=%s", &format!("{before}..main")]);
        let is_bases = |subject: &str| {
            ["Base", "Shared", "Squashed"].iter().any(|word| subject.starts_with(word))
                && !is_carried(subject)
        };
        self.require(!subjects.lines().any(is_bases), &format!("a dropped commit is back:\n{subjects}"));
        self.require(self.project.shown(name)["merged"].is_object(), "it does not say merged");
    }

    /// Runs a command and holds it to the rules. Returns what it printed if it succeeded.
    fn tripdeck(&mut self, arguments: &[&str]) -> Option<Ran> {
        let own_files =
            "git ls-files -z --others --modified | xargs -0 -r cksum; cat lib/README.md; git status --short";
        let main = || self.project.git(&["rev-parse", "main"]);
        let (files, base) = (self.project.sh(own_files), main());
        let ran = self.project.run(arguments);
        let has_moved = main() != base;
        let said = format!("{}{}", ran.stdout, ran.stderr);
        let last = said.lines().rev().take(if ran.code == 0 { 0 } else { 4 }).collect::<Vec<_>>().join(" < ");
        self.story.push(format!("tripdeck {} => {} {last}", arguments.join(" "), ran.code));

        let is_raw = ["panicked", "libgit2", "fatal:"].iter().any(|word| said.contains(word));
        self.require(!is_raw && [0, 1, 3, 4].contains(&ran.code), &format!("it broke down:\n{said}"));
        self.require(has_moved == (arguments[0] == "merge" && ran.code == 0), "only a merge moves the base");
        let now = self.project.sh(own_files);
        let is_theirs = |line: &&str| !line.contains(".troika/") && !line.ends_with(" lib");
        let lost: Vec<&str> =
            files.lines().filter(is_theirs).filter(|line| !now.lines().any(|it| it == *line)).collect();
        self.require(lost.is_empty(), &format!("the user's checkout has changed: {lost:?}"));
        if ran.code == 0 && ["resume", "discard"].contains(&arguments[0]) {
            self.moved_by_hand.remove(arguments[1]);
        }
        (ran.code == 0).then_some(ran)
    }

    /// Each line is in a file, or in a commit that a ref or a submodule's log leads to.
    fn check_nothing_is_lost(&self) {
        let search = r#"cd ..; grep -rhoa --exclude-dir=agent 'mine-[0-9]*-' . || true
            find . -name HEAD -not -path '*/logs/*' -not -path '*/refs/*' | while read -r head; do
                dir=${head%/HEAD}; test -d "$dir/objects" || continue
                case $dir in */modules/*) logs=--reflog;; *) logs=;; esac
                git --git-dir "$dir" --work-tree . log --all $logs -p -m | grep -o 'mine-[0-9]*-' || true
            done"#;
        let found = self.project.sh(search);
        let lost: Vec<&String> = self.written.iter().filter(|line| !found.contains(*line)).collect();
        self.require(lost.is_empty(), &format!("{lost:?} is gone"));
    }

    /// Every run can be read, and one that says merged has its file in the base.
    fn check_runs(&self) {
        let listed = self.project.run(&["list", "--json"]).exits(0).json();
        for name in &self.runs {
            let run = listed["runs"].as_array().unwrap().iter().find(|run| run["name"] == **name).unwrap();
            self.require(run["own"] == true, &format!("{run:#} cannot be read"));
            let has_been_there =
                !self.project.git(&["log", "-1", "main", "--", &format!("{name}.txt")]).is_empty();
            let is_true = run["merged"].is_null() || has_been_there || self.emptied.contains(name);
            self.require(is_true, &format!("{name} says merged"));
        }
    }
}

fn changed_lines(diff: &str) -> BTreeSet<&str> {
    diff.lines()
        .filter(|line| line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---"))
        .collect()
}

fn live(seed: u64, steps: usize) {
    let mut life = Life::new(seed);
    for _ in 0..steps {
        life.step();
        life.check_nothing_is_lost();
        life.check_runs();
    }
    println!("{}", life.story.join("\n"));
}

#[test]
fn a_short_life() {
    live(1, 40);
}

#[test]
fn another_short_life() {
    live(2, 40);
}

/// `TRIPDECK_SEEDS=100..200` chooses others.
#[test]
#[ignore = "slow; npm run test:full"]
fn many_longer_lives() {
    let seeds = std::env::var("TRIPDECK_SEEDS").unwrap_or_else(|_| "3..9".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        live(seed, 80);
    }
}
