use tripdeck_plugin::Value;

use super::*;
use crate::examples::new_file;

const HEAD: &str = "[[rule]]\nname = 'one'\nmessage = 'No.'\n";

fn settings(rules: &str) -> Settings {
    let values = [("rules_file", "rules.toml"), ("rules", rules)];
    Settings { values: values.map(|(key, text)| (key.to_owned(), Value::Text(text.to_owned()))).into() }
}

#[test]
fn a_mistake_is_refused_with_its_line_and_a_way_out() {
    for (rest, line, cause) in [
        ("", 1, "exactly one of `forbid`"),
        ("forbid = 'a'\nprotect = 'b'", 1, "exactly one of `forbid`"),
        ("forbids = 'a'", 4, "unknown key `forbids`"),
        ("forbid = 'a('", 4, "`forbid` is not a regular expression: unclosed group"),
        ("forbid = 'a(?!b)'", 4, "`unless` makes exceptions"),
        ("forbid = ''", 4, "`forbid` is empty"),
        (r#"forbid = "\bword""#, 4, "single quotes"),
        (r#"forbid = "a\.b""#, 4, "single quotes"),
        (r"forbid = 'a\n\s*b'", 4, "one line at a time"),
        (r"forbid = '\w{1000}{1000}'", 1, "`forbid` is too large"),
        ("forbid = 'a'\nseverity = 'fatal'", 5, "`error`, `warning`, `ask`"),
        ("forbid = 'a'\nroles = ['qa']", 5, "`roles` goes with `protect`"),
        ("forbid = 'a'\npaths = []", 5, "`paths` is empty"),
        ("forbid = 'a'\npaths = ['!tests']", 5, "only exceptions"),
        ("forbid = 'a'\npaths = 'src\\ui'", 5, "backslash"),
        ("forbid = 'a'\npaths = 3", 5, "neither a string nor a list"),
        ("forbid = 'a'\nfix = ' '", 5, "`fix` must not be blank"),
        ("protect = 'a['", 4, "is no pattern"),
        ("protect = 'a'\nroles = 'qa'\nseverity = 'warning'", 1, "since it names roles"),
        ("if_changed = 'a'", 1, "needs `then_change`"),
        ("forbid = 'a'\n[[rule]]\nname = 'one'\nmessage = 'No.'\nforbid = 'b'", 5, "also called `one`"),
        ("forbid = 'a'\ncatches = [\n'a',\n'b',\n]", 7, "does not catch it"),
        ("forbid = 'a'\npasses = ['b', 'a']", 5, "but the rule catches it"),
        ("forbid = 'a'\npaths = 'src'\ncatches = [{ path = 'lib/x', text = 'a' }]", 6, "does not catch it"),
        ("forbid = 'a'\ncatches = [['a']]", 5, "an example is the added text"),
        ("forbid = 'a'\ncatches = [{ file = 'a' }]", 5, "an example is a string"),
        ("protect = 'a'\nroles = 'qa'\ncatches = [{ path = 'a', role = 'lead' }]", 6, "does not catch it"),
        ("if_changed = 'a'\nthen_change = 'b'\npasses = [['a', 'c']]", 6, "but the rule catches it"),
    ] {
        let said = Rules::check_settings(&settings(&format!("{HEAD}{rest}"))).expect_err(rest);
        assert!(
            said.starts_with(&format!("rules.toml, line {line}: ")) && said.contains(cause),
            "{rest}: {said}"
        );
    }
    let said = Rules::check_settings(&settings("[rule]\nname = 'one'")).unwrap_err();
    assert!(said.contains("[[rule]]"), "{said}");
}

#[test]
fn every_rule_in_the_manual_loads() {
    let manual = include_str!("../../../docs/rules.md");
    let blocks = manual.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let rules: String = blocks.filter(|block| block.contains("[[rule]]")).collect();
    assert_eq!(Rules::check_settings(&settings(&rules)), Ok(()));
    assert!(load(&settings(&rules)).unwrap().len() >= 4);
}

#[test]
fn a_rule_with_many_hits_hides_no_other_and_keeps_its_force() {
    let rules = format!("{HEAD}forbid = 'a'\n{}forbid = 'b'", HEAD.replace("one", "two"));
    let context = Context {
        run: "demo".into(),
        protocol: "trip".into(),
        role: None,
        task: None,
        repo: None,
        iteration: 0,
        details: Vec::new(),
        settings: settings(&rules),
    };
    let diff = Diff { files: vec![new_file("x", &("a\n".repeat(5000) + "b\n"))] };
    let findings = Rules::check_diff(&context, &diff).unwrap();
    let [.., summary, other] = findings.as_slice() else { panic!("too few findings") };
    assert_eq!(
        (summary.severity, summary.message.as_str()),
        (Severity::Error, "No. [one] 4900 more places are not listed.")
    );
    assert_eq!((findings.len(), other.line), (102, Some(5001)));
}

#[test]
fn the_prompt_stays_short_however_many_rules_there_are() {
    let rules: String = (0..500).map(|n| HEAD.replace("one", &format!("r{n}")) + "forbid = 'a'\n").collect();
    let text = prompt::instructions(&load(&settings(&rules)).unwrap(), None, "rules.toml");
    assert!(text.len() < 8100 && text.ends_with("more rules are in that file."), "{text}");
}
