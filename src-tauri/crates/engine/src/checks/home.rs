//! The checks' home folder.
//!
//! The one that lasts is written only by the untouched base. A run's checks get a copy, and what they write there is
//! undone before other code is tried. So no test can leave a setting or a spoiled cache that makes a later one pass.

use std::cell::Cell;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use tripdeck_git::folders;

use crate::config::ProjectSandboxes;
use crate::exec::sandbox::PassingFolder;
use crate::run::Run;
use crate::sys::threads::lock;
use crate::sys::{Host, Lock, Problem, Result, files, platform};

pub(super) struct ChecksHome {
    host: Host,
    /// `None` where the sandbox is off, and checks have the user's home.
    lasting: Option<PathBuf>,
    own: OnceLock<PassingFolder>,
    /// Whether its own has yet to get the files of the lasting one.
    is_unfilled: Mutex<bool>,
}

impl ChecksHome {
    pub fn new(run: &Run) -> Self {
        let lasting = || ProjectSandboxes::of(&run.host, &run.home()).folder.join("checks");
        Self::at(&run.host, run.config.sandbox.is_enabled().then(lasting))
    }

    fn at(host: &Host, lasting: Option<PathBuf>) -> Self {
        Self { host: host.clone(), lasting, own: OnceLock::new(), is_unfilled: Mutex::new(true) }
    }

    /// The copy, which is made when it is first needed.
    pub fn path(&self) -> Result<PathBuf> {
        if *lock(&self.is_unfilled) {
            self.undo(SystemTime::UNIX_EPOCH)?;
        }
        self.own_path()
    }

    /// A time that lies between all that has been written and all that will be.
    pub fn mark(&self) -> SystemTime {
        std::thread::sleep(files::CLOCK_LAG);
        files::clock()
    }

    /// Removes what has been written since a mark, and brings back the base's files.
    ///
    /// Says whether it is as it was then, which it is not if a file of a set-up's has been changed.
    pub fn undo(&self, since: SystemTime) -> Result<bool> {
        let Some(lasting) = &self.lasting else { return Ok(true) };
        let own = self.own_path()?;
        let _lock = lock_lasting(lasting)?;
        let is_whole = Cell::new(true);
        let is_untouched = |found: &Metadata, source: Option<&Metadata>| {
            let is_untouched = platform::touched_at(found).is_some_and(|time| time < since);
            let was_there = found.is_file() && found.created().is_ok_and(|time| time < since);
            if was_there && !is_untouched && source.is_none() {
                is_whole.set(false);
            }
            is_untouched
        };
        mirror(Some(lasting), &own, &is_untouched).map_err(Problem::at(&own))?;
        *lock(&self.is_unfilled) = false;
        Ok(is_whole.get())
    }

    /// Leaves it with what the base has left, or with nothing.
    pub fn begin_anew(&self, with_caches: bool) -> Result<()> {
        *lock(&self.is_unfilled) = with_caches;
        files::remove(&self.own_path()?)
    }

    /// Makes it the one that lasts. Nothing but the base's programs may have had it.
    pub fn keep(&self) -> Result<()> {
        let Some(lasting) = &self.lasting else { return Ok(()) };
        let own = self.own_path()?;
        let _lock = lock_lasting(lasting)?;
        let is_same = |found: &Metadata, source: Option<&Metadata>| {
            let stamp = |file: &Metadata| (file.file_type(), file.len(), file.modified().ok());
            source.is_some_and(|source| stamp(source) == stamp(found))
        };
        mirror(Some(&own), lasting, &is_same).map_err(Problem::at(lasting))
    }

    fn own_path(&self) -> Result<PathBuf> {
        let folder = match self.own.get() {
            Some(folder) => folder,
            None => {
                let made = PassingFolder::new(&self.host)?;
                self.own.get_or_init(|| made)
            }
        };
        Ok(folder.path.join("home"))
    }
}

fn lock_lasting(lasting: &Path) -> Result<Lock> {
    files::make_private_dir(lasting)?;
    Lock::wait_for(&lasting.with_extension("lock"))
}

/// Whether an entry may stay as it is, given its counterpart in the source.
type MayStay<'a> = &'a dyn Fn(&Metadata, Option<&Metadata>) -> bool;

/// Makes `to` like `from`, but for what may stay. No link is followed on either side.
fn mirror(from: Option<&Path>, to: &Path, may_stay: MayStay) -> io::Result<()> {
    let source = from.and_then(|from| from.symlink_metadata().ok());
    let from_folder = from.filter(|_| source.as_ref().is_some_and(Metadata::is_dir));
    match to.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            folders::unlock(to)?;
            for entry in fs::read_dir(to)? {
                let name = entry?.file_name();
                let counterpart = from_folder.map(|folder| folder.join(&name));
                if counterpart.is_none_or(|path| path.symlink_metadata().is_err()) {
                    mirror(None, &to.join(name), may_stay)?;
                }
            }
            if from_folder.is_none() && (may_stay(&found, source.as_ref()) || fs::remove_dir(to).is_err()) {
                return Ok(());
            }
        }
        Ok(found) if may_stay(&found, source.as_ref()) => return Ok(()),
        Ok(_) => fs::remove_file(to)?,
        Err(_) => {}
    }

    let Some((from, source)) = from.zip(source) else { return Ok(()) };
    if source.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            mirror(Some(&from.join(&name)), &to.join(name), may_stay)?;
        }
    } else if source.is_file() {
        folders::copy_with_time(from, to)?;
    } else if source.is_symlink() {
        folders::link(&from.read_link()?, to)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Shop, sh};

    const LIST: &str = "find . -type d -empty; find . -type l; grep -r '' . | sort";

    fn home_with_cache(shop: &Shop) -> impl Fn() -> ChecksHome {
        let host = shop.run("demo").host;
        let open = move || ChecksHome::at(&host, Some(host.data_dir().join("checks")));
        let base = open();
        sh(
            &base.path().unwrap(),
            "mkdir -p cache/pad; echo 1 > cache/pad/a; echo 2 > cache/pad/b; chmod 555 cache/pad",
        );
        base.keep().unwrap();
        open
    }

    #[test]
    fn all_that_a_check_has_written_is_undone_and_what_the_set_up_has_written_stays() {
        let shop = Shop::new("");
        let home = home_with_cache(&shop)();
        let path = home.path().unwrap();
        sh(&path, "mkdir env; echo 3 > env/tool");
        let mark = home.mark();
        sh(
            &path,
            "cp -p cache/pad/a old; echo 9 > cache/pad/a; touch -r old cache/pad/a; rm cache/pad/b
                   mkdir -p .gradle/init.d; echo 9 > .gradle/init.d/skip; echo 9 > env/hook; ln -s /etc link",
        );

        assert!(home.undo(mark).unwrap());
        assert_eq!(sh(&path, LIST), "./cache/pad/a:1\n./cache/pad/b:2\n./env/tool:3");

        let mark = home.mark();
        sh(&path, "echo 9 > env/tool");
        assert!(!home.undo(mark).unwrap());
    }

    #[test]
    fn a_link_in_the_place_of_a_folder_is_not_written_through() {
        let shop = Shop::new("");
        let home = home_with_cache(&shop)();
        let path = home.path().unwrap();
        let mark = home.mark();
        sh(&path, "rm -r cache; mkdir ../outside; ln -s ../outside cache");

        home.undo(mark).unwrap();
        assert_eq!(sh(&path, &format!("ls ../outside; {LIST}")), "./cache/pad/a:1\n./cache/pad/b:2");
    }

    #[test]
    fn another_run_gets_only_what_the_base_has_left() {
        let shop = Shop::new("");
        let open = home_with_cache(&shop);
        let [newer_base, run] = [open(), open()];
        sh(&run.path().unwrap(), "echo 9 > cache/pad/a");
        sh(&newer_base.path().unwrap(), "rm cache/pad/b; echo 4 > cache/c");
        newer_base.keep().unwrap();

        assert_eq!(sh(&open().path().unwrap(), LIST), "./cache/c:4\n./cache/pad/a:1");
    }
}
