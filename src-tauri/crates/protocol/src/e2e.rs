//! Which end-to-end test framework a project already uses.

/// Each framework's name, the stem of its configuration file, and its npm package.
const FRAMEWORKS: [(&str, &str, &str); 7] = [
    ("Playwright", "playwright.config.", "@playwright/test"),
    ("Cypress", "cypress.config.", "cypress"),
    ("WebdriverIO", "wdio.conf.", "webdriverio"),
    ("Nightwatch", "nightwatch.conf.", "nightwatch"),
    ("TestCafe", ".testcaferc.", "testcafe"),
    ("Puppeteer", "jest-puppeteer.config.", "jest-puppeteer"),
    ("Detox", ".detoxrc", "detox"),
];

/// The framework that a file of this name belongs to.
pub fn framework_of(file_name: &str) -> Option<&'static str> {
    match file_name {
        "cypress.json" => Some("Cypress"),
        name if name.ends_with(".bats") => Some("Bats"),
        name => {
            FRAMEWORKS.iter().find(|(_, stem, _)| name.starts_with(stem)).map(|(framework, ..)| *framework)
        }
    }
}

/// The framework that a `package.json` depends on.
pub fn framework_in(package_json: &str) -> Option<&'static str> {
    let package: serde_json::Value = serde_json::from_str(package_json).ok()?;
    let depends =
        |name: &str| ["dependencies", "devDependencies"].iter().any(|key| !package[key][name].is_null());
    let known = FRAMEWORKS.iter().find(|(.., npm)| depends(npm)).map(|(framework, ..)| *framework);
    known.or_else(|| depends("playwright").then_some("Playwright"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn existing_e2e_frameworks_are_detected() {
        assert_eq!(framework_of("cypress.config.ts"), Some("Cypress"));
        assert_eq!(framework_of("cypress.md"), None);
        assert_eq!(framework_in(r#"{"devDependencies": {"@playwright/test": "1"}}"#), Some("Playwright"));
        assert_eq!(framework_in(r#"{"description": "cypress"}"#), None);
    }
}
