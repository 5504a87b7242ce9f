fn main() {
    // The page is embedded in the program.
    println!("cargo:rerun-if-changed=../ui/dist");
    tauri_build::build();
}
