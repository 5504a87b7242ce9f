//! Forgets a run, and frees its name and its disk. Work that its base lacks stays under a ref.

use std::path::Path;

use tripdeck_git::{Objects, folders};

use crate::run::Run;
use crate::store::{Record, Store};
use crate::{Code, Discarded, Problem, Repository, Result, files};

/// The refs that a run may have under `refs/tripdeck/`, with those that hold work first.
const WORK_REFS: [&str; 4] = ["saved", "lanes", "landed", "rewound"];
const OTHER_REFS: [&str; 4] = ["bases", "published", "reviews", "visits"];

impl Repository {
    pub fn discard(&self, name: &str) -> Result<Discarded> {
        let store = Store::of(&self.git.common_dir, name);
        let kept = folders::free_path(&Store::home(&self.git.common_dir).join("discarded").join(name));
        // The folder that this was started in may be the one that goes.
        let run = match self.in_primary().own(name) {
            Ok(run) => run,
            // Its other folders are gone or are not this repository's, so all that it has here is put aside.
            Err(problem) if problem.code == Code::NotFound && store.record().is_ok_and(|it| it.is_some()) => {
                let _lock = store.try_lock()?.ok_or(problem)?;
                folders::relocate(&store.dir, &kept)?;
                return Ok(left_in(&kept));
            }
            Err(problem) => return Err(problem),
        };
        let _run = run.hold()?;
        run.check_tenancy()?;
        let saved_ref =
            if run.record.in_place { run.discard_mailbox(&kept)? } else { run.discard_lanes(&kept)? };
        put_aside(&run.store.dir.join("saved"), &kept.join("saved"))?;
        files::remove(&run.store.path_of::<Record>())?;
        files::remove(&run.store.dir)?;
        Ok(Discarded { saved_ref, ..left_in(&kept) })
    }
}

impl Run {
    /// Its commits are on the user's own branch, and so is a mailbox that git tracks.
    fn discard_mailbox(&self, kept: &Path) -> Result<Option<String>> {
        self.end_tryout()?;
        self.remove_scratch()?;
        let objects = self.git.objects()?;
        let head = self.bare_checkout(self.worktree()).head(&objects).map(|(_, commit)| commit);
        let mailbox = self.record.documents.as_deref().unwrap_or_default();
        if head.is_ok_and(|head| objects.entry(&head, mailbox).is_none()) {
            put_aside(&self.documents_dir(), &kept.join("documents"))?;
        }
        self.git.delete_ref(&self.own_ref("visits"))?;
        Ok(None)
    }

    fn discard_lanes(&self, kept: &Path) -> Result<Option<String>> {
        let lanes = self.lanes();
        lanes.iter().try_for_each(Self::check_branch_free)?;
        self.remove_worktrees()?;
        let name = self.free_discard_ref()?;
        let mut saved_ref = None;
        for lane in &lanes {
            if lane.keep_work(&name)? {
                saved_ref = Some(name.clone());
            }
            put_aside(&lane.kept_folder(), &kept.join(lane.prefix()).join("files"))?;
            put_aside(&lane.kept_modules(), &kept.join(lane.prefix()).join("modules"))?;
        }
        if self.record.ticket.is_some() {
            for entry in self.document_entries()? {
                files::remove(&self.documents_dir().join(entry))?;
            }
        }
        put_aside(&self.copies_dir(), &kept.join("documents"))?;
        for lane in &lanes {
            lane.release_own_claim()?;
            let objects = lane.git.objects()?;
            for name in lane.refs(&objects, &[&WORK_REFS[..], &OTHER_REFS].concat())? {
                lane.git.delete_ref(&name)?;
            }
            lane.branch().map(|branch| lane.git.delete_branch(branch)).transpose()?;
            // This fails, as it should, while other worktrees are in it.
            let _ = std::fs::remove_dir(crate::run::place::default_dir(&lane.host, &lane.git));
        }
        Ok(saved_ref)
    }

    /// A name that no earlier run of this name has left behind, in any of the repositories.
    fn free_discard_ref(&self) -> Result<String> {
        let repositories =
            self.lanes().iter().map(|lane| lane.git.objects()).collect::<tripdeck_git::Result<Vec<_>>>()?;
        let first = self.own_ref("discarded");
        let mut names = [first.clone()].into_iter().chain((2..).map(|number| format!("{first}-{number}")));
        Ok(names
            .find(|name| repositories.iter().all(|objects| objects.reference(name).is_none()))
            .unwrap_or(first))
    }

    /// Puts the lane's commits that its base branch lacks under one ref, and says whether there were any.
    ///
    /// The ref has the newest files. Any other line of work, such as one that was rewound, is a parent.
    fn keep_work(&self, name: &str) -> Result<bool> {
        let objects = self.git.objects()?;
        let saved = self.finish()?.removed.and_then(|removal| objects.reference(&removal.saved_ref?));
        let mut all: Vec<String> = saved.into_iter().chain(self.tip(&objects).ok()).collect();
        all.extend(self.branch().and_then(|branch| objects.tip(branch)));
        all.extend(self.refs(&objects, &WORK_REFS)?.iter().filter_map(|name| objects.reference(name)));
        let base = self.record.base_branch.as_ref().and_then(|branch| objects.tip(branch));
        let mut heads: Vec<&str> = Vec::new();
        for commit in &all {
            if !heads.iter().copied().chain(base.as_deref()).any(|head| objects.contains(head, commit)) {
                heads.push(commit);
            }
        }
        match heads.as_slice() {
            [] => return Ok(false),
            [only] => self.git.set_ref(name, only)?,
            [newest, ..] => {
                drop(objects.save(name, newest, &heads, &format!("Keep the work of {}", self.record.name))?)
            }
        }
        Ok(true)
    }

    fn refs(&self, objects: &Objects, purposes: &[&str]) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for name in purposes.iter().map(|purpose| self.own_ref(purpose)) {
            names.extend(objects.references(&format!("{name}/"))?);
            names.extend(objects.reference(&name).map(|_| name));
        }
        Ok(names)
    }
}

fn put_aside(from: &Path, to: &Path) -> Result<()> {
    if from.exists() { folders::relocate(from, to).map_err(Problem::from) } else { Ok(()) }
}

fn left_in(kept: &Path) -> Discarded {
    Discarded {
        saved_ref: None,
        kept_in: kept.exists().then(|| kept.display().to_string()),
        kept_kb: super::worktrees::size_kb(kept),
    }
}
