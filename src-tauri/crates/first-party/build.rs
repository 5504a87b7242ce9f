//! Compiles the plugins for an optimized build, or for any with `TRIPDECK_EMBED_PLUGINS=1`.
//!
//! Tripdeck is of use without them, so a failure is kept for when one is asked for, and does not fail the build.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const TARGET: &str = "wasm32-unknown-unknown";
const SWITCH: &str = "TRIPDECK_EMBED_PLUGINS";

/// What Cargo sets for this machine's build, and would not suit WebAssembly.
const NOT_INHERITED: [&str; 4] =
    ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_BUILD_TARGET"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let own = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = own.ancestors().nth(3).ok_or("this crate is not in Tripdeck's sources")?;
    let names = names(&root.join("plugins"))?;
    println!("cargo::rerun-if-env-changed={SWITCH}");
    watch(&root.join("plugins/Cargo.toml"));

    let is_wanted = env::var(SWITCH).map_or(env::var("PROFILE")? == "release", |value| value == "1");
    let modules =
        if is_wanted { compile(root, &out, &names)? } else { "Err(Missing::Unoptimized)".to_owned() };
    fs::write(out.join("names.rs"), format!("&{names:?}"))?;
    Ok(fs::write(out.join("modules.rs"), modules)?)
}

/// Each folder that has cases.
fn names(plugins: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(plugins)? {
        let entry = entry?;
        if entry.path().join("cases.toml").is_file() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    Ok(names)
}

/// Returns the expression for `MODULES`.
fn compile(root: &Path, out: &Path, names: &[String]) -> Result<String, Box<dyn Error>> {
    let asked =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if !Path::new(String::from_utf8_lossy(&asked.stdout).trim()).exists() {
        give_up(out, &format!("Run `rustup target add {TARGET}`, and build again."));
        return Ok("Err(Missing::NoTarget)".to_owned());
    }
    for sources in ["plugins", "wit", "src-tauri/crates/shell-line"] {
        watch(&root.join(sources));
    }

    // Above `PROFILE/build/CRATE/out`, where `npm run build:plugins` compiles them too.
    let build = out.ancestors().nth(4).unwrap_or(out).join("plugin-build");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .current_dir(root.join("plugins"))
        .env("CARGO_TARGET_DIR", &build)
        .env("CARGO_BUILD_BUILD_DIR", &build);
    cargo.args(["build", "--locked", "--release", "--target", TARGET]);
    cargo.args(names.iter().flat_map(|name| ["--package", name]));
    for variable in NOT_INHERITED {
        cargo.env_remove(variable);
    }
    let built = cargo.output()?;
    if !built.status.success() {
        let said = String::from_utf8_lossy(&built.stderr);
        let cause = said.lines().find(|line| line.starts_with("error")).unwrap_or("Cargo failed");
        give_up(out, cause);
        return Ok(format!("Err(Missing::Failed({cause:?}))"));
    }

    let mut modules = Vec::new();
    for name in names {
        let file = format!("{}.wasm", name.replace('-', "_"));
        fs::copy(build.join(TARGET).join("release").join(&file), out.join(&file))?;
        modules.push(format!("include_bytes!({:?})", out.join(&file)));
    }
    Ok(format!("Ok(&[{}])", modules.join(", ")))
}

fn give_up(out: &Path, why: &str) {
    println!("cargo::warning=Tripdeck is built without its plugins. {why}");
    // Cargo takes a missing file for a changed one, so the next build tries again.
    watch(&out.join("try-again"));
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}
