//! What the Plugins view can call.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use tauri::AppHandle;
use tauri_plugin_dialog::DialogExt;
use tripdeck_engine::{Candidate, Code, PluginEntry, PluginOffer, PluginTrial, Problem};

use crate::commands::{failed, with_repository, with_shell};

/// The last few that the page was shown. Consent names a digest, so nothing is read a second time.
static INSPECTED: Mutex<Vec<Candidate>> = Mutex::new(Vec::new());
const REMEMBERED: usize = 4;

fn with_inspected(digest: &str, work: impl FnOnce(&Candidate) -> Result<(), Problem>) -> Result<(), Problem> {
    let inspected = INSPECTED.lock().unwrap_or_else(PoisonError::into_inner);
    let forgotten =
        || Problem::new(Code::NotFound, "That plugin is no longer at hand.").hint("Choose it again.");
    work(inspected.iter().find(|candidate| candidate.offer.plugin.digest == digest).ok_or_else(forgotten)?)
}

#[tauri::command]
#[specta::specta]
pub async fn plugins(app: AppHandle, root: Option<String>) -> Result<Vec<PluginEntry>, Problem> {
    with_shell(app, |shell| {
        shell.host.plugins_with_offers(root.map(|root| shell.repository(&root)).transpose()?.as_ref())
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn choose_plugin_file(app: AppHandle) -> Result<Option<String>, Problem> {
    with_shell(app, |shell| {
        let dialog = shell.app.dialog().file().set_title("Install a plugin").add_filter("Plugin", &["wasm"]);
        let chosen = dialog.blocking_pick_file().map(|file| file.into_path().map_err(failed)).transpose()?;
        Ok(chosen.map(|path| path.display().to_string()))
    })
    .await
}

/// Reads a file, an HTTPS address or one of Tripdeck's own plugins, and installs nothing.
#[tauri::command]
#[specta::specta]
pub async fn inspect_plugin(
    app: AppHandle,
    root: Option<String>,
    source: String,
    sha256: Option<String>,
) -> Result<PluginOffer, Problem> {
    with_shell(app, move |shell| {
        let base = root.map(PathBuf::from).unwrap_or_default();
        let candidate = shell.host.inspect_plugin(&base, &source, sha256.as_deref())?;
        let (offer, mut inspected) =
            (candidate.offer.clone(), INSPECTED.lock().unwrap_or_else(PoisonError::into_inner));
        inspected.insert(0, candidate);
        inspected.truncate(REMEMBERED);
        Ok(offer)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn install_plugin(app: AppHandle, digest: String) -> Result<(), Problem> {
    with_shell(app, move |shell| with_inspected(&digest, |candidate| candidate.install(&shell.host))).await
}

/// Installs, and moves the repository's `source` and `sha256` to this version.
#[tauri::command]
#[specta::specta]
pub async fn upgrade_plugin(app: AppHandle, root: String, digest: String) -> Result<(), Problem> {
    with_repository(app, root, move |repository| with_inspected(&digest, |it| repository.upgrade_plugin(it)))
        .await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_plugin(app: AppHandle, name: String) -> Result<(), Problem> {
    with_shell(app, move |shell| shell.host.remove_plugin(&name)).await
}

/// Switches a plugin on, or saves its settings, which are the text of a JSON object.
#[tauri::command]
#[specta::specta]
pub async fn enable_plugin(
    app: AppHandle,
    root: String,
    name: String,
    settings: String,
) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.enable_plugin(&name, &settings)).await
}

#[tauri::command]
#[specta::specta]
pub async fn disable_plugin(app: AppHandle, root: String, name: String) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.disable_plugin(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn try_plugin(
    app: AppHandle,
    root: String,
    name: String,
    settings: String,
    run: String,
) -> Result<PluginTrial, Problem> {
    with_repository(app, root, move |repository| repository.try_plugin(&name, Some(&settings), &run)).await
}
