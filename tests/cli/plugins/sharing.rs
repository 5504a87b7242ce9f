//! A team's policy arrives with `git pull`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::*;

/// An HTTPS server for the folder `site`, which ends when its input closes.
struct Site {
    server: Child,
    address: String,
}

impl Site {
    fn serve(project: &Project) -> Self {
        let folder = project.dir.join("site");
        fs::create_dir(&folder).unwrap();
        fs::copy(component("secret-scan"), folder.join("scan.wasm")).unwrap();
        let certify = "req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=tests \
                       -addext subjectAltName=IP:127.0.0.1";
        Ran::of(project.command("openssl").args(certify.split(' ')).current_dir(&folder)).exits(0);
        let mut command = project.command(node());
        command.arg(tests_dir().join("cli/plugins/https.mjs")).arg(folder);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { server, address }
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let _ = self.server.wait();
    }
}

/// Leaves the repository as a colleague finds it, who has installed nothing.
fn forget_installs(project: &Project) {
    fs::remove_dir_all(project.data().join("plugins")).unwrap();
}

#[test]
fn an_address_needs_https_and_its_digest_and_then_serves_the_team() {
    let mut project = Project::new("");
    let (site, digest) = (Site::serve(&project), project.digest_of(&component("secret-scan")));
    let address = format!("{}/scan.wasm", site.address);
    let install = |project: &Project, address: &str| {
        project.plugin(&["install", address, "--yes", "--sha256", &digest])
    };
    install(&project, &address).exits(1).says("certificate");
    project.env.push(("CURL_CA_BUNDLE".into(), project.dir.join("site/cert.pem").display().to_string()));
    project.plugin(&["install", &address, "--yes"]).exits(1).says("needs its SHA-256");
    install(&project, &address.replace("https", "http")).exits(1).says("is not an HTTPS address");
    for (path, reason) in [
        ("absent", "404"),
        ("insecure", "\"http\""),
        ("endless", "larger than 32 MB"),
        ("cert.pem", "digest"),
    ] {
        install(&project, &format!("{}/{path}", site.address)).exits(1).says(reason);
    }
    install(&project, &address).exits(0);
    project.plugin(&["enable", "secret-scan"]).exits(0);
    has(&project.configuration(), &format!("source = \"{address}\"\nsha256 = \"{digest}\""));

    forget_installs(&project);
    project.plugin(&["sync"]).exits(1).says(&address).says("--yes");
    project.plugin(&["sync", "--yes"]).exits(0).says("Installed secret-scan");
    project.run(&["check", "--base", "main"]).exits(0).says("secret-scan found nothing");

    forget_installs(&project);
    fs::copy(component("unruly"), project.dir.join("site/scan.wasm")).unwrap();
    project.plugin(&["sync", "--yes"]).exits(1).says(&format!("not {digest}"));
}

#[test]
fn a_repository_keeps_the_version_that_it_names_until_it_is_upgraded() {
    let project = Project::new("");
    let version = || project.plugins()[0]["installed"]["manifest"]["version"].clone();
    let file = project.root.join("rules.wasm");
    fs::copy(component("unruly"), &file).unwrap();
    project.plugin(&["install", "rules.wasm", "--yes"]).exits(0);
    project.plugin(&["enable", "unruly"]).exits(0);
    has(&project.configuration(), "source = \"rules.wasm\"");

    fs::copy(component("unruly-mended"), &file).unwrap();
    project.plugin(&["install", "rules.wasm", "--yes"]).exits(0).says("names another sha256");
    assert_eq!(version(), "1.0.0");
    project.plugin(&["upgrade", "unruly"]).exits(0);
    has(&project.configuration(), &project.digest_of("rules.wasm"));

    forget_installs(&project);
    fs::create_dir(project.root.join("deep")).unwrap();
    project.run(&["-C", "deep", "plugin", "sync", "--yes"]).exits(0);
    assert_eq!(version(), "2.0.0");
}

#[test]
fn sync_installs_what_it_can_and_names_the_rest() {
    let tables = "[plugins.in-house]\n[plugins.impostor]\nsource = 'test-guard'\n[plugins.secret-scan]";
    // As in the root of a ticket's workspace, which is no repository.
    let ran = Project::bare().configure(tables).plugin(&["sync", "--yes"]).exits(1);
    ran.says("[plugins.in-house] does not say where").says("not `impostor`").says("Installed secret-scan");
}

#[test]
fn a_plugin_from_outside_is_copied_to_where_git_takes_it_and_so_is_its_next_version() {
    let project = Project::new("").with_plugin("unruly", "at = 'nowhere'");
    project.commit(".gitignore", "*.wasm\n");
    let synced = || {
        project.sh("git add . && git commit -qm Share");
        let colleague = Project::bare();
        colleague.git(&["clone", "--quiet", project.root.to_str().unwrap(), "."]);
        colleague.plugin(&["sync", "--yes"]).exits(0)
    };
    project.plugin(&["enable", "unruly"]).exits(0);
    has(&project.configuration(), "at = 'nowhere'\nsource = \".tripdeck/plugins/unruly.wasm\"\nsha256 = ");
    synced().says("Installed unruly 1.0.0");
    project.plugin(&["upgrade", "unruly", &component("unruly-mended"), "--yes"]).exits(0);
    synced().says("Installed unruly 2.0.0");
}

#[test]
fn no_source_is_written_that_a_colleague_would_not_get_or_does_not_need() {
    let project = Project::new("");
    project.commit(".gitignore", ".tripdeck/\n");
    for name in ["secret-scan", "unruly"] {
        project.plugin(&["install", &component(name), "--yes"]).exits(0);
    }
    project.plugin(&["enable", "secret-scan"]).exits(0);
    project.plugin(&["enable", "unruly"]).exits(1).says("git add --force .tripdeck/plugins/unruly.wasm");
    assert!(
        project.configuration().trim_end().ends_with("[plugins.secret-scan]"),
        "{}",
        project.configuration()
    );
    project.git(&["add", "--force", ".tripdeck/plugins/unruly.wasm"]);
    project.plugin(&["enable", "unruly"]).exits(0);
}

#[test]
fn a_source_in_the_repository_is_the_version_in_use_even_without_a_digest() {
    let project = Project::new("").configure("[plugins.unruly]\nsource = 'own.wasm'");
    fs::copy(component("unruly"), project.root.join("own.wasm")).unwrap();
    let install_another = || project.plugin(&["install", &component("unruly-mended"), "--yes"]).exits(0);
    install_another();
    project.start().exits(4).says("`unruly`").says("tripdeck plugin sync");
    project.plugin(&["sync", "--yes"]).exits(0).says("Installed unruly 1.0.0");
    install_another();
    assert_eq!(project.plugins()[0]["installed"]["manifest"]["version"], "1.0.0");
}
