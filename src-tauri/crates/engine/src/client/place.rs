//! How the window tells a host's folders from this machine's: `box:/srv/shop`.
//!
//! Whatever a host names as a folder for further requests gets its name in front, so none can lead to this machine.

use std::any::TypeId;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

use crate::api::{calls, read_answer, unsendable};
use crate::config::HostTable;
use crate::sys::Result;
use crate::wire::{
    BacklogView, Conflict, EngineEvent, EnginePath, Folders, MailboxPlace, RepositoryInfo, RunAddress,
    RunSummary, Started, WorkspaceInfo,
};

/// The host's name and the folder there, unless it is one of this machine's.
pub fn split(folder: &str) -> Option<(&str, EnginePath)> {
    let (name, rest) = folder.split_once(':')?;
    let is_remote = HostTable::is_name(name) && !Path::new(folder).is_absolute();
    is_remote.then(|| (name, EnginePath::in_home().join(rest)))
}

fn mark(name: &str, folder: &mut String) {
    *folder = format!("{name}:{folder}");
}

pub fn mark_repository(name: &str, repository: &mut RepositoryInfo) {
    mark(name, &mut repository.root);
    repository.host = Some(name.to_owned());
}

pub fn mark_event(name: &str, event: &mut EngineEvent) {
    use EngineEvent::*;
    let (RunsChanged { root, .. }
    | Listed { root, .. }
    | Detailed { root, .. }
    | Transcribed { root, .. }
    | ListChanged { root }
    | BacklogChanged { root }
    | Step { root, .. }
    | Progress { root, .. }
    | Queued { root, .. }) = event;
    mark(name, root);
}

/// It also refuses malformed lists, since Home shows those of every machine together.
pub fn mark_answer(name: &str, method: &str, answer: Box<RawValue>) -> Result<Box<RawValue>> {
    Answer { method, json: answer }
        .with(|repository: &mut RepositoryInfo| mark_repository(name, repository))?
        .with(|all: &mut Vec<RepositoryInfo>| all.iter_mut().for_each(|one| mark_repository(name, one)))?
        .with(|started: &mut Started| mark_repository(name, &mut started.repository))?
        .with(|address: &mut RunAddress| mark(name, &mut address.folder.0))?
        .with(|place: &mut MailboxPlace| mark(name, &mut place.folder.0))?
        .with(|workspace: &mut WorkspaceInfo| mark(name, &mut workspace.root))?
        .with(|folders: &mut Folders| mark(name, &mut folders.path))?
        .with(|_: &mut Vec<RunSummary>| {})?
        .with(|_: &mut Option<RunSummary>| {})?
        .with(|_: &mut Vec<Conflict>| {})?
        .with(|_: &mut BacklogView| {})
        .map(|answer| answer.json)
}

struct Answer<'a> {
    method: &'a str,
    json: Box<RawValue>,
}

impl Answer<'_> {
    /// Changes it if it has this type.
    fn with<T: Serialize + DeserializeOwned + 'static>(self, change: impl FnOnce(&mut T)) -> Result<Self> {
        if calls::answer_type(self.method) != Some(TypeId::of::<T>()) {
            return Ok(self);
        }
        let mut value: T = read_answer(self.method, &self.json)?;
        change(&mut value);
        Ok(Self { json: to_raw_value(&value).map_err(unsendable)?, ..self })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn only_a_name_and_a_colon_lead_to_a_host() {
        let there = |folder: &str| Some(("box", EnginePath(folder.to_owned())));
        assert_eq!(split("box:/srv/a:b"), there("/srv/a:b"));
        assert_eq!(split("box:~/shop"), there("~/shop"));
        assert_eq!(split("box:shop"), there("~/shop"));
        for local in ["/srv/box:/shop", "~/box:shop", "/srv/shop"] {
            assert_eq!(split(local), None, "{local}");
        }
    }

    #[test]
    fn a_host_cannot_name_a_folder_of_this_machine_or_of_another_host() {
        let marked = |method, answer: Value| {
            let answer = mark_answer("box", method, to_raw_value(&answer).unwrap());
            answer.map(|json| serde_json::from_str::<Value>(json.get()).unwrap())
        };
        let repository =
            json!({ "root": "/home/me/shop", "name": "shop", "rehearsal": false, "host": "other" });
        let started =
            marked("rehearse", json!({ "repository": repository, "run": RunSummary::default() })).unwrap();
        assert_eq!(started["repository"]["root"], "box:/home/me/shop");
        assert_eq!(started["repository"]["host"], "box");

        let address = marked("find_run", json!({ "folder": "other:/srv", "run": "a" })).unwrap();
        assert_eq!(split(address["folder"].as_str().unwrap()).unwrap().0, "box");
        marked("list_runs", json!([{ "name": 7 }])).unwrap_err();

        let mut event = EngineEvent::ListChanged { root: "/home/me/shop".to_owned() };
        mark_event("box", &mut event);
        assert!(matches!(event, EngineEvent::ListChanged { root } if root == "box:/home/me/shop"));
    }
}
