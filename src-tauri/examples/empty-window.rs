//! A Tauri window with nothing in it, against which `npm run bench` measures Tripdeck's start.

#[path = "../src/drawing.rs"]
mod drawing;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut context = tauri::generate_context!();
    for window in &mut context.config_mut().app.windows {
        window.url = tauri::WebviewUrl::External("about:blank".parse()?);
    }
    let builder = tauri::Builder::default().setup(|app| {
        drawing::suit_the_machine(app);
        Ok(())
    });
    Ok(builder.run(context)?)
}
