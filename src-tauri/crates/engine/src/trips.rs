//! Starts a trip, or takes up one that was begun elsewhere. Whatever can be refused is refused before anything is made.

use std::path::Path;

use tripdeck_protocol::trip::{self, FOLDERS, ROOTS};

use crate::given::Given;
use crate::run::{Run, place};
use crate::start::is_plain_name;
use crate::store::{Lock, Record};
use crate::{Choices, Code, Kind, NewTrip, Problem, Repository, Result, RunSummary, files};

impl Repository {
    /// Returns once the trip's runner holds its lock.
    pub fn start_trip(&self, trip: &NewTrip) -> Result<RunSummary> {
        let name = &trip.name;
        trip::check_name(name).map_err(|rule| {
            let words: Vec<String> = name
                .split(|c: char| !c.is_ascii_alphanumeric())
                .filter(|word| !word.is_empty())
                .map(str::to_lowercase)
                .collect();
            let example = Some(words.join("-")).filter(|near| trip::check_name(near).is_ok());
            Problem::new(Code::Name, format!("{name:?} cannot name a trip: {rule}."))
                .hint(format!("Try `{}`.", example.as_deref().unwrap_or("add-login")))
        })?;
        if trip.instruction.trim().is_empty() {
            return Err(Problem::new(Code::Refused, "The instruction is blank.")
                .hint("Say what the trip should build."));
        }
        let given = Given::read(&self.host, &self.git.root, &trip.material)?;
        let record = Record {
            branch: format!("trip/{name}"),
            issue: given.issue.clone(),
            documents: Some(format!("{}/{name}", ROOTS[0])),
            ..self.new_record(Kind::Trip, name, &trip.instruction, trip.base.as_deref(), &trip.choices)?
        };
        let run = Run::new(&self.host, &self.git, self.with_worktree(record)?);
        run.config.check()?;
        run.check_ready(&run.roles())?;
        run.check_free()?;
        let earlier = ROOTS.map(|root| format!("{root}/{name}")).into_iter().find(|folder| {
            self.git.objects().is_ok_and(|objects| objects.entry(&run.record.base, folder).is_some())
                || self.git.root.join(folder).exists()
        });
        if let Some(folder) = earlier {
            return Err(Problem::new(
                Code::Name,
                format!("The name `{name}` is taken by an earlier trip in {folder}."),
            )
            .hint("Choose another name."));
        }
        run.create(|| {
            FOLDERS.iter().try_for_each(|folder| files::make_dir(&run.documents_dir().join(folder)))?;
            given.keep(&run)?;
            run.spawn_runner()
        })?;
        self.summary(name)
    }

    /// A trip that was begun elsewhere as a run, of which nothing is stored yet.
    pub(crate) fn as_run(
        &self,
        name: &str,
        documents: Option<&Path>,
        worktree: Option<&Path>,
    ) -> Result<Run> {
        if !is_plain_name(name) {
            return Err(Problem::new(Code::Name, format!("{name:?} cannot name a run."))
                .hint("Rename the trip's folder, with letters, digits and hyphens."));
        }
        let texts =
            documents.map(|folder| files::read_documents(folder, |path| path == trip::PLAN)).transpose()?;
        let instruction =
            texts.as_ref().and_then(trip::instruction).unwrap_or_else(|| name.replace('-', " "));
        let primary = self.in_primary();
        let (record, branch) = (
            primary.new_record(Kind::Trip, name, &instruction, None, &Choices::default())?,
            format!("trip/{name}"),
        );
        let root = ROOTS
            .into_iter()
            .find(|root| documents.and_then(Path::parent).is_some_and(|above| above.ends_with(root)));
        let objects = self.git.objects()?;
        let forked = objects.tip(&branch).and_then(|tip| objects.merge_base(&record.base, &tip));
        let record = match worktree {
            Some(folder) => Record { worktree: place::recorded(&self.git, folder), ..record },
            None => self.with_worktree(record)?,
        };
        let record = Record {
            documents: Some(format!("{}/{name}", root.unwrap_or(ROOTS[0]))),
            base: forked.unwrap_or(record.base.clone()),
            adopted: true,
            branch,
            ..record
        };
        Ok(Run::new(&self.host, &self.git, record))
    }

    /// Makes it one of Tripdeck's own. A trip without a worktree gets one, and its folder here stays as it is.
    pub(crate) fn adopt_trip(&self, name: &str, folder: &Path, worktree: Option<&Path>) -> Result<Run> {
        if worktree == Some(&self.git.root) {
            return Err(Problem::new(
                Code::Refused,
                format!("The branch trip/{name} is checked out in {}.", self.git.root.display()),
            )
            .hint("Commit there, switch to the branch that it should be merged into, and resume."));
        }
        let run = self.as_run(name, Some(folder), worktree)?;
        run.config.check()?;
        run.check_ready(&run.roles())?;
        let copy = || files::mirror(folder, &run.documents_dir(), true);
        if self.git.objects()?.tip(&run.record.branch).is_none() {
            return run.create(copy).map(|()| run.clone());
        }
        // If only its branch is left, the runner checks that out again.
        let _lock = Lock::worktrees(&self.git.common_dir)?;
        run.exclude_own_folders().and_then(|()| run.store_record())?;
        Ok(run)
    }
}
