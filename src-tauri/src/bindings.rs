//! The page's typed way into the shell, generated from the commands themselves.

use std::path::Path;

use tauri_specta::{Builder, ErrorHandlingMode, collect_commands, collect_events};

use crate::shell::{Changed, Opened};
use crate::{commands, hands_on_commands, plugin_commands};

pub fn api() -> Builder<tauri::Wry> {
    Builder::new()
        .disable_serde_phases()
        .error_handling(ErrorHandlingMode::Throw)
        .events(collect_events![Changed, Opened])
        .commands(collect_commands![
            commands::repositories,
            commands::first_listings,
            commands::launch_repository,
            commands::choose_repository,
            commands::open_repository,
            commands::close_repository,
            commands::diagnose,
            commands::preview_start,
            commands::list_runs,
            commands::run_detail,
            commands::transcript,
            commands::start_trip,
            commands::start_fix,
            commands::keep_pasted,
            commands::choose_attachments,
            commands::start_loop,
            commands::run_loop,
            commands::raise_cap,
            commands::start_ticket,
            commands::proof,
            commands::start_rehearsal,
            commands::resume_run,
            commands::pause_run,
            commands::pause_all,
            commands::stop_run,
            commands::ask,
            commands::open_link,
            commands::reveal_worktree,
            commands::changes,
            commands::file_diff,
            commands::mark_looked,
            commands::mark_seen,
            commands::proposal,
            commands::merge_run,
            commands::resolve_conflicts,
            commands::open_pull_request,
            commands::remove_worktree,
            commands::restore_worktree,
            commands::discard_run,
            commands::worktrees,
            commands::settings,
            commands::save_settings,
            commands::open_in,
            commands::notify,
            commands::personal_settings,
            commands::save_personal_settings,
            hands_on_commands::try_out,
            hands_on_commands::end_tryout,
            hands_on_commands::take_over,
            hands_on_commands::hand_back,
            hands_on_commands::repeat_turn,
            hands_on_commands::code_steps,
            hands_on_commands::rewind,
            hands_on_commands::update_run,
            hands_on_commands::update_all,
            hands_on_commands::read_pull_request,
            hands_on_commands::act_on_remarks,
            hands_on_commands::set_remarks_aside,
            plugin_commands::plugins,
            plugin_commands::choose_plugin_file,
            plugin_commands::inspect_plugin,
            plugin_commands::install_plugin,
            plugin_commands::upgrade_plugin,
            plugin_commands::remove_plugin,
            plugin_commands::enable_plugin,
            plugin_commands::disable_plugin,
            plugin_commands::try_plugin,
        ])
        // Thrown errors appear in no signature.
        .typ::<tripdeck_engine::Problem>()
}

pub fn write(file: &Path) -> Result<(), Box<dyn std::error::Error>> {
    Ok(api().export(specta_typescript::Typescript::default(), file)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_bindings_are_current() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("bindings.ts");
        super::write(&file).unwrap();
        let current = std::fs::read_to_string(file).unwrap() == include_str!("../../ui/src/bindings.ts");
        assert!(current, "ui/src/bindings.ts is stale; run `npm run generate`");
    }
}
