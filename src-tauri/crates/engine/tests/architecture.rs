//! The rules of `docs/architecture.md` that the compiler does not keep. They read the sources as rustfmt leaves them.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// A file's path from `src`, and its code without comments and unit tests.
type Sources = BTreeMap<String, String>;

fn sources() -> Sources {
    fn add(root: &Path, folder: &Path, all: &mut Sources) {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                add(root, &path, all);
            } else if path.extension().is_some_and(|ending| ending == "rs") {
                let text = std::fs::read_to_string(&path).unwrap();
                let lines = text.lines().take_while(|line| *line != "mod tests {");
                let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
                all.insert(
                    path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/"),
                    code.join("\n"),
                );
            }
        }
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut all = Sources::new();
    add(&root, &root, &mut all);
    // Only the unit tests compile these.
    all.remove("testing.rs");
    all.remove("kinds/toy.rs");
    all.retain(|path, _| !path.ends_with("/tests.rs"));
    all
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// `lib.rs` declares the layers from the lowest up. With no import upward, there can be no cycle among them.
fn upward_imports(sources: &Sources) -> Vec<String> {
    let layers = captures(r"(?m)^mod (\w+);", &sources["lib.rs"]);
    let mut faults = Vec::new();
    for (path, code) in sources {
        let Some(own) = layers.iter().position(|layer| path.starts_with(&format!("{layer}/"))) else {
            continue;
        };
        let lists = captures(r"\bcrate::\{([^;]*)\};", code);
        let listed = lists.iter().flat_map(|list| captures(r"(?:^|,)\s*(\w+)", list));
        // Anything else at the root is a re-export, which could come from any layer.
        for name in captures(r"\bcrate::(\w+)", code).into_iter().chain(listed) {
            if !layers[..=own].contains(&name) {
                faults.push(format!("{path} uses {name}"));
            }
        }
        let depth = path.trim_end_matches("/mod.rs").split('/').count();
        if code.contains(&"super::".repeat(depth)) {
            faults.push(format!("{path} leaves its layer through super"));
        }
    }
    faults
}

/// For each module inside a layer, the modules beside it that it uses, through any of its files.
fn uses_of_siblings(sources: &Sources) -> BTreeMap<String, BTreeSet<String>> {
    let module_of = |path: &str| path.trim_end_matches(".rs").trim_end_matches("/mod").replace('/', "::");
    let modules: BTreeSet<String> = sources.keys().map(|path| module_of(path)).collect();
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (path, code) in sources {
        let own = module_of(path);
        let parts: Vec<&str> = own.split("::").collect();
        for depth in 1..parts.len() {
            let (parent, user) = (parts[..depth].join("::"), parts[..=depth].join("::"));
            let upward = "super::".repeat(parts.len() - depth);
            let pattern = format!(r"[^:](?:{upward}|crate::{parent}::)(\{{[^;]*\}}|\w+)");
            for name in captures(&pattern, code).iter().flat_map(|list| captures(r"(?:^|[{,])\s*(\w+)", list))
            {
                let used = format!("{parent}::{name}");
                if used != user && modules.contains(&used) {
                    uses.entry(user.clone()).or_default().insert(used);
                }
            }
        }
    }
    uses
}

/// What is left when those are taken away, again and again, that use none of the rest.
fn modules_in_cycles(sources: &Sources) -> Vec<String> {
    let mut left = uses_of_siblings(sources);
    while let Some(lowest) =
        left.keys().find(|module| !left[*module].iter().any(|used| left.contains_key(used)))
    {
        left.remove(&lowest.clone());
    }
    left.into_keys().collect()
}

fn named_kinds(sources: &Sources) -> Vec<String> {
    let may_name = |path: &str| {
        path.starts_with("kinds/") || path.starts_with("wire/") || ["api/calls.rs", "lib.rs"].contains(&path)
    };
    // The key under which a workspace is stored, which the format keeps.
    let stored_key = r#"#[serde(rename = "ticket")]"#;
    let pattern = r#"(\b(?:trip|loops|ticket)::|\b(?:Trip|Loop|Ticket)(?:\b|Facts|Kind|Summary|View)|\.(?:trip|r#loop|ticket)\b|"(?:trip|loop|ticket)["/])"#;
    let others = sources.iter().filter(|(path, _)| !may_name(path));
    others
        .flat_map(|(path, code)| {
            captures(pattern, &code.replace(stored_key, ""))
                .into_iter()
                .map(move |name| format!("{path}: {name}"))
        })
        .collect()
}

fn methods_away_from_their_type(sources: &Sources) -> Vec<String> {
    let mut faults = Vec::new();
    for (path, code) in sources {
        let own = captures(r"(?m)^\s*(?:pub(?:\([a-z: ]+\))? )?(?:struct|enum) (\w+)", code);
        let extended = captures(r"(?m)^\s*impl(?:<[^>]*>)? (?:\w+::)*(\w+)(?:<[^>]*>)? \{", code);
        faults
            .extend(extended.iter().filter(|name| !own.contains(name)).map(|name| format!("{path}: {name}")));
    }
    faults
}

#[test]
fn no_layer_uses_one_above_it() {
    assert_eq!(upward_imports(&sources()), [""; 0]);
}

#[test]
fn the_modules_of_a_layer_form_no_cycle() {
    assert_eq!(modules_in_cycles(&sources()), [""; 0]);
}

#[test]
fn only_the_kinds_and_the_wire_types_name_a_kind() {
    assert_eq!(named_kinds(&sources()), [""; 0]);
}

#[test]
fn a_types_methods_are_in_its_own_file() {
    assert_eq!(methods_away_from_their_type(&sources()), [""; 0]);
}

#[test]
fn each_rule_notices_a_breach() {
    let with = |path: &str, code: &str| {
        Sources::from([("lib.rs", "mod low;\nmod high;"), (path, code)].map(|(a, b)| (a.into(), b.into())))
    };
    for code in
        ["use crate::high::X;", "use crate::{low, high};", "use crate::Exported;", "use super::super::high;"]
    {
        assert_eq!(upward_imports(&with("low/part.rs", code)).len(), 1, "{code}");
    }
    assert_eq!(upward_imports(&with("high/part.rs", "use crate::low::X;\nuse super::Y;")), [""; 0]);
    let pair = |first: &str, second: &str| {
        let files = [("low/a.rs", first), ("low/b/mod.rs", ""), ("low/b/part.rs", second)];
        modules_in_cycles(&files.map(|(path, code)| (path.to_owned(), code.to_owned())).into())
    };
    assert_eq!(pair("use super::{Shared, b};", "use crate::low::a::X;"), ["low::a", "low::b"]);
    assert_eq!(pair("use super::b::X;", "use super::super::a;"), ["low::a", "low::b"]);
    assert_eq!(pair("use super::b::X;", "use super::a;"), [""; 0]);
    for code in
        ["loops::STATE", "Kind::Ticket", "summary.trip", "kind == \"loop\"", "format!(\"trip/{name}\")"]
    {
        assert_eq!(named_kinds(&with("low/part.rs", code)).len(), 1, "{code}");
    }
    assert_eq!(
        methods_away_from_their_type(&with("low/part.rs", "struct Own;\nimpl Own {}\nimpl<'a> Run<'a> {"))
            .len(),
        1
    );
}
