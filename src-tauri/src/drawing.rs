//! How the page is drawn on a Linux machine with no graphics card, such as a virtual one.

use tauri::App;

/// There WebKit would have the processor imitate a card, which makes each frame several times as slow.
#[cfg(target_os = "linux")]
pub fn suit_the_machine(app: &App) {
    use tauri::Manager;
    use webkit2gtk::{HardwareAccelerationPolicy, SettingsExt, WebViewExt};

    // WebDriver's screenshots never arrive without it.
    if std::env::var_os("TAURI_WEBVIEW_AUTOMATION").is_some() {
        return;
    }
    let has_card =
        ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"].iter().any(|path| std::path::Path::new(path).exists());
    for window in app.webview_windows().values().filter(|_| !has_card) {
        // A refusal only costs speed.
        let _ = window.with_webview(|view| {
            WebViewExt::settings(&view.inner()).inspect(|settings| {
                settings.set_hardware_acceleration_policy(HardwareAccelerationPolicy::Never)
            });
        });
    }
}

#[cfg(not(target_os = "linux"))]
pub fn suit_the_machine(_: &App) {}
