//! Where a branch is pushed, and which repository its pull request goes into. They differ for a fork.

use tripdeck_git::Repository;

use super::PullRequest;
use super::project::Project;
use crate::sys::{Code, Problem, RequestOption, Result, Suggestion};

#[derive(Debug, Clone)]
struct Remote {
    name: String,
    /// What it fetches from and what it pushes to, if those are on a forge.
    fetches: Option<Project>,
    pushes: Option<Project>,
}

impl Remote {
    fn read(git: &Repository, name: String) -> Self {
        // Git may rewrite an address into that of a mirror, so the one in its settings counts too.
        let project = |used: Option<String>, key: &str| {
            let configured = || Project::of_remote(&git.setting(&format!("remote.{name}.{key}"))?);
            used.and_then(|address| Project::of_remote(&address)).or_else(configured)
        };
        let fetches = project(git.remotes().fetch_address(&name).ok(), "url");
        let pushes = project(git.remotes().push_address(&name).ok(), "pushurl").or_else(|| fetches.clone());
        Self { name, fetches, pushes }
    }

    fn all(git: &Repository) -> Vec<Self> {
        git.remotes().names().into_iter().map(|name| Self::read(git, name)).collect()
    }
}

/// The remote that fetches from the repository of a pull request.
pub fn remote_of(git: &Repository, pull_request: &str) -> Option<String> {
    let project = Project::of_pull_request(pull_request)?;
    let found = Remote::all(git).into_iter().find(|remote| remote.fetches.as_ref() == Some(&project));
    found.map(|remote| remote.name)
}

#[derive(Debug)]
pub struct Route {
    pub push_remote: String,
    /// The remote that the pull request goes into.
    pub base_remote: String,
    head: Option<Project>,
    pub(super) target: Option<Project>,
    /// Whether the remotes name several projects, so that `gh` must be told which.
    is_ambiguous: bool,
}

impl Route {
    /// For a pull request of the local `branch` into `base`. One that was pushed before stays at `pushed_to`.
    /// `None` if the repository has no remote to choose.
    pub fn find(git: &Repository, branch: &str, base: &str, pushed_to: Option<&str>) -> Option<Self> {
        let remotes = Remote::all(git);
        if remotes.is_empty() {
            return None;
        }
        let named = |name: &str| remotes.iter().find(|remote| remote.name == name);
        let followed = git.remotes().of_branch(base);

        // Users set a name that is no remote on their main branch, to keep themselves from pushing it.
        let for_base = git.setting(&format!("branch.{base}.pushRemote")).filter(|name| named(name).is_some());
        let push_remote = pushed_to
            .map(str::to_owned)
            .or_else(|| git.setting(&format!("branch.{branch}.pushRemote")))
            .or(for_base)
            .or_else(|| git.setting("remote.pushDefault"))
            .or_else(|| fork_of(named(followed.as_deref()?)?, named("origin")?))
            .or_else(|| followed.clone())?;
        let head = named(&push_remote).and_then(|remote| remote.pushes.clone());

        let followed = followed.unwrap_or_else(|| push_remote.clone());
        let target = head.as_ref().map(|head| {
            chosen_target(git, &remotes, head)
                .unwrap_or_else(|| default_target(named(&followed), named("upstream"), head))
        });
        let has_target = |remote: &&Remote| target.is_some() && remote.fetches == target;
        let base_remote = named(&followed).into_iter().chain(&remotes).find(has_target);
        let mut projects = remotes.iter().flat_map(|remote| [&remote.fetches, &remote.pushes]).flatten();
        Some(Self {
            base_remote: base_remote.map_or(followed, |remote| remote.name.clone()),
            is_ambiguous: projects.any(|project| Some(project) != target.as_ref()),
            push_remote,
            head,
            target,
        })
    }

    /// The owner of the fork that is pushed to, if it is one.
    fn fork_owner(&self) -> Option<&str> {
        if self.head == self.target {
            return None;
        }
        self.head.as_ref().map(|head| head.owner.as_str())
    }

    /// Refuses, before anything is pushed, a route on which no pull request into `base` can be opened.
    pub fn check(&self, git: &Repository, base: &str) -> Result<()> {
        if !git.remotes().names().contains(&self.push_remote) {
            let cause =
                format!("The branch is to be pushed to `{}`, which is not a remote.", self.push_remote);
            return Err(Problem::new(Code::Refused, cause).hint(
                "Add it with `git remote add`, or correct `remote.pushDefault` or `pushRemote` in git's settings.",
            ));
        }
        let (Some(head), Some(target)) = (&self.head, &self.target) else { return Ok(()) };
        if head == target {
            return Ok(());
        }
        let stay = format!("`gh repo set-default {head}` has pull requests opened in {head} itself.");
        // To `gh`, OWNER:BRANCH would then be a branch of the target.
        if head.owner == target.owner {
            let cause = format!(
                "`gh` cannot open a pull request from {head} into {target}, which has the same owner."
            );
            return Err(Problem::new(Code::Refused, cause).hint(stay));
        }
        if !git.remotes().has_branch(&self.base_remote, base)? {
            let cause = format!("The pull request would go into {target}, which has no branch {base}.");
            return Err(Problem::new(Code::Refused, cause)
                .hint(format!("Name another branch. Or: {stay}"))
                .suggest(Suggestion::retry(RequestOption::Target)));
        }
        Ok(())
    }

    /// The options that aim a `gh pr` command at the target. With one project `gh` finds it, or says why not.
    pub(super) fn repository_options(&self) -> Vec<String> {
        match &self.target {
            Some(target) if self.is_ambiguous => vec!["--repo".to_owned(), target.to_string()],
            _ => Vec::new(),
        }
    }

    /// A pushed branch as the target names it.
    pub(super) fn head_label(&self, branch: &str) -> String {
        self.fork_owner().map_or_else(|| branch.to_owned(), |owner| format!("{owner}:{branch}"))
    }

    /// Whether a pull request comes from the repository that is pushed to, and not from somebody else's fork.
    pub fn is_source_of(&self, pull_request: &PullRequest) -> bool {
        let Some(owner) = self.fork_owner() else { return !pull_request.is_cross_repository };
        let theirs = pull_request.head_repository_owner.as_ref();
        theirs.is_some_and(|theirs| theirs.login.eq_ignore_ascii_case(owner))
    }
}

/// `gh repo fork` leaves the base following `upstream`, and calls the user's fork `origin`.
fn fork_of(followed: &Remote, origin: &Remote) -> Option<String> {
    let theirs = followed.pushes.as_ref()?;
    let mine = origin.pushes.as_ref()?;
    if followed.name != "upstream" || mine.host != theirs.host || mine.owner == theirs.owner {
        return None;
    }
    Some(origin.name.clone())
}

/// What the user has told `gh`, with `GH_REPO` or `gh repo set-default`.
fn chosen_target(git: &Repository, remotes: &[Remote], head: &Project) -> Option<Project> {
    if let Some(project) = std::env::var("GH_REPO").ok().and_then(|name| Project::named(&name, &head.host)) {
        return Some(project);
    }
    remotes.iter().find_map(|remote| {
        let own = remote.fetches.as_ref()?;
        match git.setting(&format!("remote.{}.gh-resolved", remote.name))?.as_str() {
            "base" => Some(own.clone()),
            name => Project::named(name, &own.host),
        }
    })
}

/// The project that the base follows. If that is the one pushed to, then `upstream` comes first, as it does for `gh`.
fn default_target(followed: Option<&Remote>, upstream: Option<&Remote>, head: &Project) -> Project {
    let mut projects = followed.into_iter().chain(upstream).filter_map(|remote| remote.fetches.as_ref());
    projects.find(|project| project.host == head.host && *project != head).unwrap_or(head).clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORK: (&str, &str) = ("remote.origin.url", "https://example.invalid/me/shop.git");
    const UPSTREAM: (&str, &str) = ("remote.upstream.url", "https://example.invalid/team/shop.git");
    const CLONE: (&str, &str) = ("remote.origin.url", UPSTREAM.1);
    const MINE: (&str, &str) = ("remote.mine.url", FORK.1);

    fn repository(settings: &[(&str, &str)]) -> (tempfile::TempDir, Repository) {
        let folder = tempfile::tempdir().unwrap();
        let git = |arguments: &[&str]| {
            let status =
                std::process::Command::new("git").arg("-C").arg(folder.path()).args(arguments).status();
            assert!(status.unwrap().success());
        };
        git(&["init", "--quiet"]);
        for (key, value) in settings {
            git(&["config", key, value]);
        }
        let repository = Repository::discover(folder.path()).unwrap();
        (folder, repository)
    }

    /// The remote that is pushed to, the one that is proposed to, and what `gh` is told.
    fn route(settings: &[(&str, &str)]) -> String {
        let (_folder, git) = repository(settings);
        let route = Route::find(&git, "trip/a", "main", None).unwrap();
        let options = route.repository_options().join(" ");
        format!("{} {} {} {options}", route.push_remote, route.base_remote, route.head_label("a"))
    }

    fn into_team(remotes: &str) -> String {
        format!("{remotes} me:a --repo example.invalid/team/shop")
    }

    #[test]
    fn a_lone_remote_and_local_paths_are_left_to_gh() {
        assert_eq!(route(&[CLONE]), "origin origin a ");
        assert_eq!(
            route(&[("remote.origin.url", "../a"), ("remote.upstream.url", "../b")]),
            "origin origin a "
        );
    }

    #[test]
    fn a_fork_is_pushed_to_and_its_upstream_is_proposed_to() {
        assert_eq!(route(&[FORK, UPSTREAM]), into_team("origin upstream"));
        assert_eq!(
            route(&[FORK, UPSTREAM, ("branch.main.remote", "upstream")]),
            into_team("origin upstream")
        );
        assert_eq!(route(&[CLONE, ("remote.origin.pushurl", FORK.1)]), into_team("origin origin"));
    }

    #[test]
    fn the_settings_of_git_choose_the_remote_to_push_to() {
        for key in ["remote.pushDefault", "branch.main.pushRemote", "branch.trip/a.pushRemote"] {
            assert_eq!(route(&[CLONE, MINE, (key, "mine")]), into_team("mine origin"), "{key}");
        }
        let to_origin = "origin origin a --repo example.invalid/team/shop";
        assert_eq!(route(&[CLONE, MINE]), to_origin);
        assert_eq!(route(&[CLONE, MINE, ("branch.main.pushRemote", "no_push")]), to_origin);
        let both = [CLONE, MINE, ("remote.pushDefault", "mine"), ("branch.trip/a.pushRemote", "origin")];
        assert_eq!(route(&both), to_origin);
    }

    #[test]
    fn the_default_that_was_set_in_gh_is_the_target() {
        let own = "origin origin a --repo example.invalid/me/shop";
        assert_eq!(route(&[FORK, UPSTREAM, ("remote.origin.gh-resolved", "base")]), own);
        assert_eq!(route(&[FORK, ("remote.origin.gh-resolved", "team/shop")]), into_team("origin origin"));
    }

    #[test]
    fn a_route_that_cannot_work_is_refused() {
        let refusal = |settings: &[(&str, &str)]| {
            let (_folder, git) = repository(settings);
            Route::find(&git, "trip/a", "main", None).unwrap().check(&git, "main").unwrap_err().to_string()
        };
        assert!(refusal(&[CLONE, ("remote.pushDefault", "gone")]).contains("`gone`, which is not a remote"));
        let template = ("remote.upstream.url", "https://example.invalid/team/template.git");
        assert!(refusal(&[CLONE, template]).contains("gh repo set-default example.invalid/team/shop"));
    }
}
