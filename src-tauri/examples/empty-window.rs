//! A Tauri window with nothing in it, against which `npm run bench` measures Tripdeck's start.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut context = tauri::generate_context!();
    for window in &mut context.config_mut().app.windows {
        window.url = tauri::WebviewUrl::External("about:blank".parse()?);
        window.visible = true;
    }
    Ok(tauri::Builder::default().run(context)?)
}
