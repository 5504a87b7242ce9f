//! Makes a new checkout quick to scan.
//!
//! Git compares times in whole seconds, so it cannot vouch for a file that is as young as its index. It reads
//! each such file again at every scan, and after a checkout that may be all of them.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use crate::{Checkout, Error, Result};

/// The bits of an entry's mode that give its type, and those of a plain file.
const TYPE: u32 = 0o170_000;
const PLAIN_FILE: u32 = 0o100_000;

/// Dates those files to the end of the second before, so that any edit shows in a file's time.
///
/// Call it before anybody works here. It only saves time, so a failure needs no report.
pub fn backdate(checkout: &Checkout) -> Result<()> {
    let path = checkout.git_dir()?.join("index");
    let written = path.metadata().and_then(|found| found.modified()).map_err(Error::at(&path))?;
    let second = written.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let earlier = UNIX_EPOCH + Duration::from_secs(second).saturating_sub(Duration::from_micros(1));
    for entry in git2::Index::open_ext(&path, checkout.objects().library()?.object_format())?.iter() {
        let is_young = u64::try_from(entry.mtime.seconds()).is_ok_and(|time| time >= second);
        if let Ok(name) = str::from_utf8(&entry.path)
            && is_young
            && entry.mode & TYPE == PLAIN_FILE
        {
            let file = checkout.path.join(name);
            File::open(&file).and_then(|file| file.set_modified(earlier)).map_err(Error::at(file))?;
        }
    }
    // Git reads them once more, and so takes up the new times only of files that are unchanged.
    checkout.git_with_own_index()?.run(["update-index", "-q", "--refresh"]).map(drop)
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::MetadataExt;

    use crate::{Checkout, Repository};

    #[test]
    fn files_are_older_than_their_index_and_an_edit_before_or_after_still_shows() {
        let folder = tempfile::tempdir().unwrap();
        let (root, outside) = (folder.path().join("shop"), folder.path().join("outside"));
        fs::create_dir(&root).unwrap();
        for path in ["early", "late", "same"].map(|name| root.join(name)).iter().chain([&outside]) {
            fs::write(path, "1").unwrap();
        }
        std::os::unix::fs::symlink(&outside, root.join("link")).unwrap();
        let repository = Repository::create(&root, "Tests", "tests@example.invalid", "Begin").unwrap();
        let (path, objects) = (root.with_file_name("work"), &repository.objects);
        let start = repository.refs.branch("main").unwrap();
        repository.worktrees().add(&path, "work", &start).unwrap();
        let checkout = Checkout::for_test(&repository, &path);
        let linked = outside.metadata().unwrap().modified().unwrap();

        fs::write(path.join("early"), "2").unwrap();
        super::backdate(&checkout).unwrap();
        fs::write(path.join("late"), "2").unwrap();

        let index = checkout.git_dir().unwrap().join("index");
        let known = git2::Index::open(&index).unwrap().get_path("same".as_ref(), 0).unwrap().mtime.seconds();
        assert_eq!(i64::from(known), path.join("same").metadata().unwrap().mtime());
        assert!(i64::from(known) < index.metadata().unwrap().mtime());
        assert_eq!(outside.metadata().unwrap().modified().unwrap(), linked);
        let now = checkout.snapshot().unwrap();
        assert_eq!(objects.changed_paths(&start, &now).unwrap(), ["early", "late"]);
    }
}
