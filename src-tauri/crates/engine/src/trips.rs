//! Starts a trip. Whatever can be refused is refused before anything is made.

use tripdeck_protocol::trip::{self, FOLDERS, ROOTS};

use crate::run::Run;
use crate::start::WORKTREES;
use crate::store::Record;
use crate::{Code, Kind, NewTrip, Problem, Repository, Result, RunSummary, files};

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
        let record = Record {
            worktree: format!("{WORKTREES}/{name}"),
            branch: format!("trip/{name}"),
            documents: Some(format!("{}/{name}", ROOTS[0])),
            ..self.new_record(Kind::Trip, name, &trip.instruction, trip.base.as_deref(), &trip.choices)?
        };
        let run = Run::new(&self.host, &self.git, record);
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
            run.spawn_runner()
        })?;
        self.summary(name)
    }
}
