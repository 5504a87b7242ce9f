//! The repositories that the window has open, remembered between its starts.

use std::path::PathBuf;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::sys::files::{self, Durability};
use crate::sys::{Host, Result, threads};

#[derive(Serialize, Deserialize)]
struct Remembered {
    version: u32,
    repositories: Vec<String>,
}

fn path(host: &Host) -> PathBuf {
    host.data_dir().join("repositories.json")
}

pub fn list(host: &Host) -> Result<Vec<String>> {
    Ok(files::read_json::<Remembered>(&path(host))?.map(|list| list.repositories).unwrap_or_default())
}

pub fn add(host: &Host, root: &str) -> Result<()> {
    change(host, |roots| {
        if !roots.iter().any(|other| other == root) {
            roots.push(root.to_owned());
        }
    })
}

pub fn remove(host: &Host, root: &str) -> Result<()> {
    change(host, |roots| roots.retain(|other| other != root))
}

fn change(host: &Host, change: impl FnOnce(&mut Vec<String>)) -> Result<()> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = threads::lock(&ONE_AT_A_TIME);
    let mut repositories = list(host)?;
    change(&mut repositories);
    host.make_data_dir()?;
    files::write_json(&path(host), &Remembered { version: 1, repositories }, Durability::OnDisk)
}
