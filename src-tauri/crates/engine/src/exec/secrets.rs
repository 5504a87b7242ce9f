//! Finds the values that a run must keep out of what it prints and publishes.

use std::path::Path;

use tripdeck_protocol::pattern;
use tripdeck_sandbox::{Machine, Registries, is_credential};

use crate::config::Config;
use crate::run::Run;
use crate::sys::{Host, Secrets, env_file, files};

pub struct Masks {
    /// For all that is printed.
    pub output: Secrets,
    /// The part of that for documents. An env file also has hosts and names, which a plan must be free to mention.
    pub documents: Secrets,
}

impl Masks {
    pub fn of(run: &Run) -> Self {
        let lanes = run.lanes();
        let in_files = lanes.iter().flat_map(|lane| in_env_files(&lane.git.root, &lane.config));
        Self::new(&run.host, &run.config, in_files.collect())
    }

    /// For what is shown of a project outside any run.
    pub fn of_project(host: &Host, root: &Path, config: &Config) -> Self {
        Self::new(host, config, in_env_files(root, config))
    }

    fn new(host: &Host, config: &Config, in_files: Vec<(String, String)>) -> Self {
        let registries = Registries::of(&Machine::new(host.home.clone()));
        let own = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let of_agents = config.agents.values().flat_map(|agent| agent.env.values());
        let credentials: Vec<String> = own
            .chain(of_agents)
            .chain(in_files.clone())
            .filter(|(name, value)| is_credential(name, value) && !is_path(value))
            .chain(in_files.iter().filter(|(name, value)| looks_like_key(name, value)).cloned())
            .map(|(_, value)| value)
            .chain(registries.tokens())
            .collect();
        // A password such as `password` is also a word in plans and paths.
        let is_no_word = |value: &String| !value.chars().all(char::is_alphabetic);
        Self {
            output: Secrets::new(
                credentials.iter().cloned().chain(in_files.into_iter().map(|(_, value)| value)),
            ),
            documents: Secrets::new(credentials.into_iter().filter(is_no_word)),
        }
    }
}

fn in_env_files(root: &Path, config: &Config) -> Vec<(String, String)> {
    let table = &config.worktree;
    let named = table.copy.iter().chain(&table.link).map(String::as_str).chain(env_file::USUAL);
    let paths = named.map(|path| root.join(path)).filter(|path| files::name_of(path).contains(".env"));
    paths.flat_map(|path| env_file::read(&path)).flat_map(spellings).collect()
}

/// Such as that of a file with credentials.
fn is_path(value: &str) -> bool {
    value.starts_with('/') && Path::new(value).exists()
}

/// A value as it is written and as a program gets it. One of several lines, such as a private key, is masked by line.
fn spellings((name, value): (String, String)) -> Vec<(String, String)> {
    let unescaped =
        value.replace("\\n", "\n").replace("\\\"", "\"").replace("\\$", "$").replace("\\\\", "\\");
    value.lines().chain(unescaped.lines()).map(|line| (name.clone(), line.to_owned())).collect()
}

/// A long run of letters and digits, under a name such as `PAYMENTS` that says nothing.
fn looks_like_key(name: &str, value: &str) -> bool {
    let is_random = |part: &str| {
        part.len() >= 20 && part.contains(|c: char| c.is_ascii_digit()) && part.contains(char::is_alphabetic)
    };
    !pattern!(r"(?i)(?:ID|SHA|HASH|COMMIT|REV|REVISION|ADDRESS)$|PUBLIC").is_match(name)
        && pattern!(r"^\w[\w+/=-]*$").is_match(value)
        && value.split(['_', '-']).any(is_random)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    #[test]
    fn a_host_is_masked_in_output_and_a_key_in_documents_too() {
        let shop = Shop::new("");
        shop.sh("printf 'GH_TOKEN=ghp-12345678\\nTOKEN_FILE=/run/token-1\\nKEYBOARD=qwerty-uk' > .env");
        let masks = Masks::of(&shop.run("demo"));
        let text = "ghp-12345678 /run/token-1 qwerty-uk";
        assert_eq!(masks.output.mask(text), "[masked] [masked] [masked]");
        assert_eq!(masks.documents.mask(text), "[masked] /run/token-1 qwerty-uk");
    }

    #[test]
    fn a_value_is_masked_line_by_line_and_without_its_escapes() {
        let shop = Shop::new("");
        let file = "TLS_KEY=\"first-line-1\nsecond-line-2\"\nSSH_KEY=\"third-line-3\\nfourth-line-4\"\nPASS=\"say-\\\"friend\\\"\"";
        std::fs::write(shop.root.join(".env"), file).unwrap();
        let masks = Masks::of(&shop.run("demo"));
        let text = "first-line-1\nsecond-line-2 fourth-line-4 say-\"friend\"";
        assert_eq!(masks.documents.mask(text), "[masked]\n[masked] [masked] [masked]");
    }
}
