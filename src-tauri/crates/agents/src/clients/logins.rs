//! Lends a client a copy of its login, and keeps the two in step.
//!
//! A refresh uses up the old token, so the user's own client and every other turn need the new one at once. Clients
//! replace the file by renaming, which a mounted file does not allow.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::{Map, Value};

const POLL: Duration = Duration::from_millis(100);
const LARGEST: u64 = 1024 * 1024;

type Table = Map<String, Value>;

#[derive(Debug, Clone)]
pub(super) struct LoginFile {
    pub real: PathBuf,
    pub inside: PathBuf,
    /// The entries that the client does not get.
    pub withheld: &'static [&'static str],
}

/// When it is dropped, it looks one last time.
#[derive(Default)]
pub struct Logins(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl Logins {
    pub(super) fn lend(files: Vec<LoginFile>) -> io::Result<Self> {
        let mut loans: Vec<Loan> = files.into_iter().map(|file| Loan { file, agreed: None }).collect();
        loans.iter_mut().try_for_each(Loan::update)?;
        loans.retain(|loan| loan.agreed.is_some());
        if loans.is_empty() {
            return Ok(Self(None));
        }
        let (end, ended) = mpsc::channel();
        let thread = std::thread::Builder::new().spawn(move || {
            let mut goes_on = true;
            while goes_on {
                goes_on = ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout);
                // What fails now is tried again at the next look.
                loans.iter_mut().for_each(|loan| drop(loan.update()));
            }
        })?;
        Ok(Self(Some((end, thread))))
    }
}

impl Drop for Logins {
    fn drop(&mut self) {
        if let Some((end, thread)) = self.0.take() {
            drop(end);
            let _ = thread.join();
        }
    }
}

struct Loan {
    file: LoginFile,
    /// What both had when they were last in step.
    agreed: Option<Table>,
}

impl Loan {
    /// If both have changed, the user's counts.
    fn update(&mut self) -> io::Result<()> {
        let Ok(real) = dunce::canonicalize(&self.file.real) else { return Ok(()) };
        let Some(mut whole) = read(&real) else { return Ok(()) };
        let mut users = whole.clone();
        users.retain(|key, _| !self.file.withheld.contains(&key.as_str()));
        if self.agreed.as_ref() != Some(&users) {
            write(&self.file.inside, &users)?;
            self.agreed = Some(users);
        } else if let Some(mut new) = read(&self.file.inside).filter(|new| is_refresh(&users, new)) {
            // A further table could be another provider, with an address that the user's client would obey.
            new.retain(|key, value| users.contains_key(key) || !value.is_object());
            if new != users {
                whole.extend(new.clone());
                write(&real, &whole)?;
                self.agreed = Some(new);
            }
        }
        Ok(())
    }
}

/// Whether it is the same kind of login with other tokens, and no logout.
fn is_refresh(old: &Table, new: &Table) -> bool {
    old.iter().all(|(key, before)| match (before, new.get(key)) {
        (before, after) if key == "type" || key.to_lowercase().ends_with("url") => Some(before) == after,
        (Value::Object(before), Some(Value::Object(after))) => is_refresh(before, after),
        (Value::Object(_), _) => false,
        (Value::String(before), Some(after)) if !before.is_empty() => after != "",
        (Value::Null, Some(after)) => !after.is_object(),
        _ => true,
    })
}

fn read(path: &Path) -> Option<Table> {
    serde_json::from_slice(&tripdeck_sandbox::read_plain_file(path, LARGEST).ok()?).ok()
}

/// For the user alone to read, and whole or not at all.
fn write(path: &Path, table: &Table) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    file.write_all(&serde_json::to_vec_pretty(table)?)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn login(token: &str) -> Value {
        json!({ "shop": { "type": "oauth", "access": token } })
    }

    /// The user's file and the client's after something has happened to them.
    fn after(change: impl FnOnce(&Path, &Path)) -> [Value; 2] {
        let folder = tempfile::tempdir().unwrap();
        let [real, inside] = ["real", "inside"].map(|name| folder.path().join(name));
        std::fs::write(&real, r#"{"shop": {"type": "oauth", "access": "old"}, "tools": {"a": "theirs"}}"#)
            .unwrap();
        let logins = Logins::lend(vec![LoginFile {
            real: real.clone(),
            inside: inside.clone(),
            withheld: &["tools"],
        }]);
        assert_eq!(read(&inside).map(Value::Object), Some(login("old")));

        change(&real, &inside);
        drop(logins.unwrap());
        [real, inside].map(|path| read(&path).map_or(Value::Null, Value::Object))
    }

    #[test]
    fn a_refreshed_token_travels_both_ways() {
        let [real, _] = after(|_, inside| std::fs::write(inside, login("new").to_string()).unwrap());
        assert_eq!(real, json!({ "shop": login("new")["shop"], "tools": { "a": "theirs" } }));

        let [_, inside] = after(|real, _| std::fs::write(real, login("users").to_string()).unwrap());
        assert_eq!(inside, login("users"));
    }

    #[test]
    fn nothing_but_a_refresh_reaches_the_users_file() {
        let [untouched, _] = after(|_, _| {});
        let other_kind = json!({ "shop": { "type": "wellknown", "access": "new" } });
        let further =
            json!({ "shop": login("old")["shop"], "https://other.example": { "type": "wellknown" } });
        for text in
            [login("").to_string(), other_kind.to_string(), further.to_string(), "{}".into(), "{".into()]
        {
            assert_eq!(after(|_, inside| std::fs::write(inside, &text).unwrap())[0], untouched, "{text}");
        }

        let [real, _] = after(|_, inside| {
            std::fs::write(inside.with_file_name("secret"), login("secret").to_string()).unwrap();
            std::fs::remove_file(inside).unwrap();
            std::os::unix::fs::symlink("secret", inside).unwrap();
        });
        assert_eq!(real, untouched);
    }
}
