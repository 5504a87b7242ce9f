//! The command line of `tripdeck plugin`. The doc comments are the help text.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::arguments::Format;

#[derive(Subcommand)]
pub enum Plugin {
    /// List the installed plugins, and those that this repository switches on
    List(Format),
    /// Show what a plugin is, what it asks for and its settings; installs nothing
    Inspect {
        /// An installed plugin's name, or whatever `install` takes
        #[arg(value_name = "NAME|FILE|ADDRESS")]
        source: String,
        #[command(flatten)]
        digest: Digest,
        #[command(flatten)]
        format: Format,
    },
    /// Install a plugin for all your repositories; switch it on in each with `enable`
    Install {
        /// A .wasm component, an HTTPS address, or a plugin that comes with Tripdeck
        #[arg(value_name = "FILE|ADDRESS|NAME")]
        source: String,
        #[command(flatten)]
        digest: Digest,
        #[command(flatten)]
        consent: Consent,
    },
    /// Install another version and have this repository use it; asks only if it wants more than before
    Upgrade {
        /// The plugin's name
        name: String,
        /// Where the new version is [default: where the installed one came from]
        #[arg(value_name = "FILE|ADDRESS")]
        source: Option<String>,
        #[command(flatten)]
        digest: Digest,
        #[command(flatten)]
        consent: Consent,
    },
    /// Install the plugins that tripdeck.toml names and you lack
    Sync {
        /// Read tripdeck.toml and plugin files from REF, as `tripdeck check --base REF` does
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Switch a plugin on in tripdeck.toml, or change its settings
    Enable {
        /// The plugin's name
        name: String,
        /// As in 'paths=["infra/**"]' or files=20
        #[arg(value_name = "KEY=VALUE")]
        settings: Vec<String>,
    },
    /// Take a plugin's table out of tripdeck.toml
    Disable {
        /// The plugin's name
        name: String,
    },
    /// Show what a plugin would report for an existing run; changes nothing
    Try {
        /// The plugin's name
        name: String,
        run: String,
        #[command(flatten)]
        format: Format,
    },
    /// Show what a plugin would have found in the latest commits, before you switch it on; changes nothing
    Replay {
        /// The plugin's name
        name: String,
        /// Settings to try, on top of those in tripdeck.toml, as in 'paths=["infra/**"]'
        #[arg(value_name = "KEY=VALUE")]
        settings: Vec<String>,
        /// How many commits to look at, merges aside [default: 200]
        #[arg(long, value_name = "N")]
        commits: Option<u32>,
        #[command(flatten)]
        format: Format,
    },
    /// Uninstall a plugin; runs that began with it keep their copy
    Remove {
        /// The plugin's name
        name: String,
    },
    /// Start a plugin of your own, in Rust
    New {
        /// A new or empty folder, whose name the plugin takes
        #[arg(value_name = "NAME")]
        project: PathBuf,
    },
    /// Build a Rust plugin into NAME.wasm
    Build(Project),
    /// Build a plugin, and run its cases.toml in the real host
    Test {
        #[command(flatten)]
        project: Project,
        /// Test this component, as built from any language, instead of building one
        #[arg(long, value_name = "FILE")]
        component: Option<String>,
    },
}

#[derive(Args)]
pub struct Digest {
    /// The SHA-256 that the file must have; required for an address
    #[arg(long, value_name = "DIGEST")]
    pub sha256: Option<String>,
}

#[derive(Args, Clone, Copy)]
pub struct Consent {
    /// Agree to what it asks for, without a prompt
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args)]
pub struct Project {
    /// The plugin's folder
    #[arg(value_name = "FOLDER", default_value = ".")]
    pub path: PathBuf,
}
