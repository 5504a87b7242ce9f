//! Makes a new mailbox, in the person's checkout or in a worktree of its own.

use std::path::{Component, Path, PathBuf};

use tripdeck_git::folders::free_path;
use tripdeck_protocol::{Documents, loops, ticket};

use crate::files::{self, Durability};
use crate::given::Given;
use crate::run::{Depth, Run, read_mailbox};
use crate::start::{WORKTREES, is_plain_name};
use crate::store::Record;
use crate::{Choices, Code, Kind, NewFix, NewLoop, Pace, Problem, Repository, Result, RunSummary};

/// Where the mailboxes of quick fixes are, out of the way.
const FIXES: &str = ".tripdeck/fixes";

impl Repository {
    /// Starts nothing: the loop is idle until it is run.
    pub fn init_loop(&self, new: &NewLoop) -> Result<RunSummary> {
        self.make_loop(new, false)
    }

    fn make_loop(&self, new: &NewLoop, quick: bool) -> Result<RunSummary> {
        if new.goal.trim().is_empty() {
            return Err(
                Problem::new(Code::Refused, "The goal is blank.").hint("Say what the loop should achieve.")
            );
        }
        let cap = new.max_iterations.unwrap_or(loops::DEFAULT_CAP);
        check_cap(cap)?;
        let goal = new.goal.replace("\r\n", "\n");
        let mut run = self.new_loop(
            Path::new(&new.dir),
            &goal,
            new.worktree.then_some(new.base.as_deref()),
            &new.choices,
        )?;
        run.config.check()?;
        let given = Given::read(&self.host, &self.git.root, &new.material)?;
        (run.record.quick, run.record.issue) = (quick, given.issue.clone());
        self.make_room(&run, new.archive)?;
        let written = loops::init(&goal, cap);
        // Another tool's goal, or whatever else is in the folder, is not ours to write over.
        let folder = run.documents_dir();
        if let Some(name) =
            written.keys().find(|name| folder.join(name).metadata().is_ok_and(|found| found.len() > 0))
        {
            return Err(Problem::new(
                Code::Name,
                format!("{} is there already.", folder.join(name).display()),
            )
            .hint("Move it away, or choose another folder with --dir."));
        }
        run.create(|| given.keep(&run).and_then(|()| run.write_mailbox(&written)))?;
        run.summary()
    }

    /// Makes a mailbox and sets it going. If it cannot run, nothing is made.
    pub fn start_loop(&self, new: &NewLoop, pace: Pace) -> Result<RunSummary> {
        self.make_and_run_loop(new, pace, false)
    }

    /// A loop with a worktree, no plan and one iteration.
    pub fn start_fix(&self, fix: &NewFix) -> Result<RunSummary> {
        let stem = format!("fix-{}", ticket::slug(&fix.text).trim_start_matches("fix-"))
            .trim_end_matches('-')
            .to_owned();
        let (objects, numbered) = (self.git.objects()?, (2..).map(|number| format!("{stem}-{number}")));
        let is_free = |name: &String| {
            self.subject(name).is_err()
                && objects.tip(&format!("loop/{name}")).is_none()
                && !self.git.current.join(FIXES).join(name).exists()
        };
        let name = fix
            .name
            .clone()
            .or_else(|| [stem.clone()].into_iter().chain(numbered).find(is_free))
            .unwrap_or_default();
        if !is_plain_name(&name) {
            return Err(Problem::new(Code::Name, format!("{name:?} cannot name a run."))
                .hint("Use letters, digits and hyphens."));
        }
        let NewFix { text: goal, base, material, choices, .. } = fix.clone();
        let new = NewLoop {
            dir: format!("{FIXES}/{name}"),
            goal,
            max_iterations: Some(1),
            worktree: true,
            base,
            archive: false,
            material,
            choices,
        };
        self.make_and_run_loop(&new, Pace::Chain, true)
    }

    fn make_and_run_loop(&self, new: &NewLoop, pace: Pace, quick: bool) -> Result<RunSummary> {
        let run = self.new_loop(
            Path::new(&new.dir),
            &new.goal,
            new.worktree.then_some(new.base.as_deref()),
            &new.choices,
        )?;
        run.config.check()?;
        run.check_ready(&run.roles())?;
        run.check_tenancy()?;
        let name = self.make_loop(new, quick)?.name;
        self.own(&name)?.run_loop(pace, false)?;
        self.summary(&name)
    }

    /// A loop that is not stored yet. With `worktree` it has its own, which starts at that revision or at `HEAD`.
    pub(super) fn new_loop(
        &self,
        dir: &Path,
        goal: &str,
        worktree: Option<Option<&str>>,
        choices: &Choices,
    ) -> Result<Run> {
        let dir = self.mailbox_path(dir)?;
        let name = dir.rsplit('/').next().unwrap_or_default();
        let record = self.new_record(Kind::Loop, name, goal, worktree.flatten(), choices)?;
        let here =
            self.git.current.strip_prefix(&self.git.root).unwrap_or(&self.git.current).display().to_string();
        let record = match worktree {
            Some(_) => self.with_worktree(Record { branch: format!("loop/{name}"), ..record })?,
            None => Record {
                worktree: here,
                branch: self.git.current_branch().unwrap_or_default(),
                in_place: true,
                ..record
            },
        };
        Ok(Run::new(&self.host, &self.git, Record { documents: Some(dir), ..record }))
    }

    /// A mailbox's folder from the root of the checkout, with `/`.
    pub(super) fn mailbox_path(&self, dir: &Path) -> Result<String> {
        let mut folder = PathBuf::new();
        for part in self.git.current.join(dir).components() {
            match part {
                Component::ParentDir => drop(folder.pop()),
                part => folder.push(part),
            }
            folder = dunce::canonicalize(&folder).unwrap_or(folder);
        }
        let inside = folder
            .strip_prefix(&self.git.current)
            .ok()
            .filter(|path| !path.starts_with(".git") && !path.starts_with(WORKTREES));
        let Some(path) = inside.filter(|path| path.file_name().is_some()) else {
            let cause = format!(
                "{} is not a folder inside the checkout {}.",
                folder.display(),
                self.git.current.display()
            );
            return Err(Problem::new(Code::Name, cause)
                .hint("A mailbox is committed with the code. Try `--dir loop`."));
        };
        if !is_plain_name(&files::name_of(path)) {
            return Err(Problem::new(Code::Name, format!("{:?} cannot name a loop.", files::name_of(path)))
                .hint("Use letters, digits and hyphens, as in `--dir loop-authz`."));
        }
        Ok(path.components().map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/"))
    }

    /// A mailbox is never reused: it is archived if the person says so, and refused if not.
    fn make_room(&self, run: &Run, archive: bool) -> Result<()> {
        let dir = run.record.documents.as_deref().unwrap_or_default();
        let folder = self.git.current.join(dir);
        let is_there = folder.join(loops::STATE).exists();
        let is_committed = !run.record.in_place
            && self.git.objects()?.entry(&run.record.base, &format!("{dir}/{}", loops::STATE)).is_some();
        let earlier = self.find_own(&run.record.name)?;
        if is_committed || (is_there && !archive) {
            let status = loops::summary(&read_mailbox(&folder, Depth::Ledger)?)
                .status
                .unwrap_or_else(|| "unknown".to_owned());
            let archiving = if is_committed || status == "running" {
                ""
            } else {
                ", or move this one aside with --archive"
            };
            return Err(Problem::new(
                Code::Name,
                format!("{dir} holds a loop already, whose status is {status}."),
            )
            .hint(format!("Use a sibling folder, as with `--dir loop-NAME`{archiving}.")));
        }
        if is_there {
            run.check_tenancy()?;
        }
        let Some(earlier) = earlier else { return if is_there { archive_folder(&folder) } else { Ok(()) } };
        let gives_way = match earlier.record.in_place {
            true => earlier.documents_dir() == folder || earlier.has_lost_documents(),
            false => {
                earlier.record.kind == Kind::Loop
                    && run.record.in_place
                    && earlier.finish()?.removed.is_some()
            }
        };
        if !gives_way {
            return run.check_free();
        }
        run.check_lanes_free()?;
        let _lock = earlier.hold()?;
        is_there.then(|| archive_folder(&folder)).transpose()?;
        earlier.retire_store()
    }
}

pub(super) fn check_cap(cap: u32) -> Result<()> {
    match cap {
        1..1_000_000 => Ok(()),
        _ => Err(Problem::new(Code::Refused, format!("{cap} is no cap on iterations."))
            .hint("Give a number from 1 up, below a million.")),
    }
}

fn archive_folder(folder: &Path) -> Result<()> {
    let archive =
        free_path(&folder.with_file_name(format!("{}{}", super::ARCHIVE, &crate::host::now()[..10])));
    std::fs::rename(folder, archive).map_err(Problem::at(folder))
}

impl Run {
    fn write_mailbox(&self, documents: &Documents) -> Result<()> {
        let write = |(name, text): (&String, &String)| {
            files::write(&self.documents_dir().join(name), text.as_bytes(), Durability::OnDisk)
        };
        documents.iter().try_for_each(write)?;
        self.copy_documents()
    }

    /// Frees its name, and keeps its records under `tripdeck/archive`.
    pub(crate) fn retire_store(&self) -> Result<()> {
        let archive = crate::store::Store::home(&self.git.common_dir).join("archive");
        files::make_dir(&archive)?;
        std::fs::rename(&self.store.dir, free_path(&archive.join(&self.record.name)))
            .map_err(Problem::at(&self.store.dir))
    }
}
