// The mock's GitLab: the parts of the REST API v4 that Tripdeck calls. Like GitLab, it pages its lists, refuses a second
// merge request for a branch, and carries out the quick actions of a description.
//
// It shares the files of state.mjs, with GitLab's own words for a job's status. In host.json it also reads:
//
// issues       As GitLab gives them, each with its `notes`.
// discussions  Those of every merge request.
// sha          The head that it tells of, or null, as it does until it has noticed a push.
// pipeline     Fields of the head pipeline. With `merged`, it tests the merge of that commit, or for `true` of the head.
// bridges      The trigger jobs, each with the `jobs` of the pipeline that it starts.
// statuses     What other services have reported.
// unrelated    Set if no project is a fork.
// webHost      The host that it links to itself by.
// refusal      Why it takes no merge request.
// fault        "login", "scope", "network", "second page" or "no logs".
//
// It writes `gitlab-requests.jsonl`, with each request's `path` and `token`, and `quick-actions`.

/** @import { IncomingMessage } from "node:http" */
/** @import { State } from "./state.mjs" */
/** @typedef {{ status: number, body: unknown, headers?: Record<string, string> }} Reply */
/** @typedef {{ id: number, owner: string, repo: string }} Project */

export const GITLAB_HOST = "lab.invalid";
/** A project's id is its place here. */
const PROJECTS = ["team/web/shop", "me/shop", "stranger/shop"];
const CHILD_PIPELINES = 900;
const PREFIX = "/api/v4/";

/** @type {(body: unknown) => Reply} */
const ok = (body) => ({ status: 200, body });
/** @type {(what: string) => Reply} */
const notFound = (what) => ({ status: 404, body: { message: `404 ${what} Not Found` } });
/** @type {(owner: string, repo: string) => number} */
const idOf = (owner, repo) => PROJECTS.indexOf(`${owner}/${repo}`) + 1;

/**
 * @param {string} name An id or a path.
 * @returns {Project | undefined}
 */
function projectNamed(name) {
  const path = PROJECTS[Number(name) - 1] ?? PROJECTS.find((known) => known === name);
  const [, owner, repo] = /^(.*)\/(.*)$/.exec(path ?? "") ?? [];
  return owner ? { id: idOf(owner, repo), owner, repo } : undefined;
}

/** @type {(url: URL, all: unknown[]) => Reply} */
function paged(url, all) {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 20), 100);
  const page = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", String(page + 1));
  const headers = page * size < all.length ? { link: `<${next}>; rel="next"` } : undefined;
  return { ...ok(all.slice((page - 1) * size, page * size)), headers };
}

/** @type {(name: string) => string} */
function trace(name) {
  const section = (edge, title) => `section_${edge}:1767323045:${title}\r\u001b[0K`;
  return [
    `${section("start", "step_script")}\u001b[32;1m$ npm test\u001b[0;m`,
    `\u001b[31m${name}: the greeting is too quiet\u001b[0m`,
    `${section("end", "step_script")}${section("start", "cleanup_file_variables")}`,
    ...Array(300).fill("Cleaning up"),
    `${section("end", "cleanup_file_variables")}\u001b[31;1mERROR: Job failed: exit code 1`,
    "\u001b[0;m",
  ].join("\n");
}

/** One project's resources. */
class Resources {
  /**
   * @param {State} state
   * @param {Project} project
   * @param {URL} url
   */
  constructor(state, project, url) {
    this.state = state;
    this.project = project;
    this.url = url;
    this.page = `https://${state.host.webHost ?? GITLAB_HOST}/${project.owner}/${project.repo}/-`;
  }

  /** @returns {object[]} */
  pulls() {
    return this.state.pulls(this.project.owner, this.project.repo);
  }

  /** @type {(pull: object) => string} */
  head(pull) {
    return this.state.head(pull, `refs/merge-requests/${pull.number}/head`);
  }

  /** @type {(pull: object) => object} */
  listed(pull) {
    return {
      iid: pull.number,
      web_url: `${this.page}/merge_requests/${pull.number}`,
      title: pull.title,
      description: pull.body || null,
      state: { OPEN: "opened", CLOSED: "closed", MERGED: "merged" }[pull.state],
      source_branch: pull.headRefName,
      target_branch: pull.baseRefName,
      source_project_id: idOf(pull.headOwner, pull.repo),
      target_project_id: this.project.id,
    };
  }

  /** @type {(pull: object) => object} */
  whole(pull) {
    const sha = this.head(pull);
    const { merged, ...given } = this.state.host.pipeline ?? {};
    const statuses = Object.values(this.jobsOf(pull));
    const status = ["running", "failed", "manual"].find((it) => statuses.includes(it)) ?? "success";
    const ofMerge = merged && {
      sha: `merge-${merged === true ? sha : merged}`,
      ref: `refs/merge-requests/${pull.number}/merge`,
    };
    const pipeline = { id: pull.number, project_id: this.project.id, sha, ref: pull.headRefName, status };
    const hasPipeline = statuses.length > 0 || this.state.host.pipeline;
    return {
      ...this.listed(pull),
      sha: "sha" in this.state.host ? this.state.host.sha : sha,
      has_conflicts: this.state.conflicts(pull, sha),
      merge_commit_sha: null,
      squash_commit_sha: null,
      head_pipeline: hasPipeline
        ? { ...pipeline, web_url: `${this.page}/pipelines/${pull.number}`, yaml_errors: null, ...ofMerge, ...given }
        : null,
    };
  }

  /** @type {(pull: object) => Record<string, string>} The jobs that the next look will list. */
  jobsOf(pull) {
    return Object.fromEntries(this.state.jobsAt(pull, this.head(pull)).map((job) => [job.name, job.result]));
  }

  /** @type {(job: { id: number, name: string, result: string }) => object} A result that ends in `?` may fail. */
  job({ id, name, result }) {
    const status = result.replace("?", "");
    return { id, name, status, allow_failure: status !== result, web_url: `${this.page}/jobs/${id}` };
  }

  /** @type {(id: number) => object[]} */
  childJobs(id) {
    const jobs = Object.entries(this.state.host.bridges?.[id - CHILD_PIPELINES]?.jobs ?? {});
    return jobs.map(([name, result], index) => ({ id: id * 10 + index, name, result }));
  }

  /** @returns {object[]} */
  bridges() {
    return (this.state.host.bridges ?? []).map(({ name, jobs }, index) => {
      const status = Object.values(jobs).includes("failed") ? "failed" : "success";
      const child = { id: CHILD_PIPELINES + index, project_id: this.project.id, sha: "", status, web_url: this.page };
      return { id: 1, name, status: "success", allow_failure: false, downstream_pipeline: child };
    });
  }

  /** @returns {object[]} */
  issues() {
    const all = this.state.host.issues ?? [];
    return all.map((issue) => ({ web_url: `${this.page}/issues/${issue.iid}`, labels: [], ...issue }));
  }

  /** @type {(resource: string) => Reply} */
  get(resource) {
    const { state, project, url } = this;
    const [, kind, name, part] = /^((?:repository\/)?[^/]*)(?:\/([^/]+))?(?:\/(.+))?$/.exec(resource) ?? [];
    const number = Number(name);
    const pull = this.pulls().find((it) => it.number === number);
    const issue = this.issues().find((it) => it.iid === number);

    switch ([kind, name && "*", part].filter(Boolean).join("/")) {
      case "": {
        const isFork = project.id > 1 && !state.host.unrelated;
        return ok({
          id: project.id,
          remove_source_branch_after_merge: true,
          ...(isFork && { forked_from_project: { id: 1 } }),
        });
      }
      case "repository/branches/*": {
        const branch = decodeURIComponent(name);
        if (!state.commit(project.owner, project.repo, `refs/heads/${branch}`)) return notFound("Branch");
        return ok({ name: branch, protected: state.host.protected?.includes(branch) ?? false });
      }
      case "repository/commits/*":
        return ok({ parent_ids: ["base", decodeURIComponent(name).replace("merge-", "")] });
      case "repository/commits/*/statuses":
        return paged(url, state.host.statuses ?? []);
      case "issues": {
        const label = url.searchParams.get("labels");
        const isWanted = ({ labels }) => (label === "none" ? labels.length === 0 : labels.includes(label));
        return paged(url, this.issues().filter(isWanted).reverse());
      }
      case "issues/*":
        return issue ? ok(issue) : notFound("Issue");
      case "issues/*/notes":
        return paged(url, url.searchParams.get("sort") === "asc" ? (issue.notes ?? []) : (issue.notes ?? []).reverse());
      case "merge_requests": {
        const branch = url.searchParams.get("source_branch");
        const open = this.pulls().filter((it) => it.state === "OPEN" && it.headRefName === (branch ?? it.headRefName));
        return paged(
          url,
          open.map((it) => this.listed(it)),
        );
      }
      case "merge_requests/*":
        return pull ? ok(this.whole(pull)) : notFound("Merge Request");
      case "merge_requests/*/discussions":
        return paged(url, state.host.discussions ?? []);
      case "pipelines/*/jobs": {
        const jobs = pull ? state.lookAtChecks(pull, this.head(pull)) : this.childJobs(number);
        return paged(
          url,
          jobs.map((job) => this.job(job)),
        );
      }
      case "pipelines/*/bridges":
        return paged(url, pull ? this.bridges() : []);
      case "jobs/*/trace": {
        const job = state.job(project.repo, number) ?? this.childJobs(Math.floor(number / 10))[number % 10];
        return job && state.host.fault !== "no logs" ? ok(trace(job.name)) : notFound("Job");
      }
      default:
        return { status: 404, body: { error: "404 Not Found" } };
    }
  }

  /** @type {(fields: Record<string, any>) => Reply} This project is the source. */
  createMergeRequest({ source_branch, target_branch, title, description = "", target_project_id, ...others }) {
    const { state, project, url } = this;
    const target = new Resources(state, projectNamed(String(target_project_id ?? project.id)), url);
    const refusal = (status, message) => ({ status, body: { message } });
    if (typeof title !== "string") return { status: 400, body: { error: "title is invalid" } };
    if ([...title].length > 255) return refusal(400, { title: ["is too long (maximum is 255 characters)"] });
    if (!state.commit(project.owner, project.repo, `refs/heads/${source_branch}`)) {
      return refusal(400, { source_branch: ["does not exist"] });
    }
    const isSame = (pull) => pull.state === "OPEN" && pull.headOwner === project.owner;
    if (target.pulls().some((pull) => isSame(pull) && pull.headRefName === source_branch)) {
      return refusal(409, ["Another open merge request already exists for this source branch"]);
    }
    if (state.host.refusal) return refusal(422, [state.host.refusal]);

    const actions = description.replaceAll("\r", "").match(/^\/[a-z_]+(?: .*)?$/gim) ?? [];
    for (const action of actions) state.append("quick-actions", `${action}\n`);
    const pull = {
      repo: project.repo,
      owner: target.project.owner,
      headOwner: project.owner,
      number: target.pulls().length + 1,
      title,
      body: description,
      baseRefName: target_branch,
      headRefName: source_branch,
      ...others,
    };
    state.append("gh.jsonl", `${JSON.stringify(pull)}\n`);
    return { status: 201, body: target.listed({ state: "OPEN", ...pull }) };
  }
}

/**
 * @param {State} state
 * @param {IncomingMessage} request
 * @param {{ body: string, token: string }} given The request's body, and the token that is valid.
 * @returns {Reply | undefined} Nothing if the connection is to break off.
 */
export function answerGitLab(state, request, { body, token }) {
  const url = new URL(request.url, `http://${request.headers.host}`);
  const { fault } = state.host;
  const sent = request.headers["private-token"];
  state.append("gitlab-requests.jsonl", `${JSON.stringify({ path: url.pathname, token: sent })}\n`);
  if (fault === "network" || (fault === "second page" && url.searchParams.has("page"))) return undefined;
  if (fault === "login" || sent !== token) return { status: 401, body: { message: "401 Unauthorized" } };

  const [collection, name = "", ...rest] = url.pathname.slice(PREFIX.length).split("/");
  const project = collection === "projects" ? projectNamed(decodeURIComponent(name)) : undefined;
  if (!project) return notFound("Project");
  const resources = new Resources(state, project, url);
  if (request.method === "GET") return resources.get(rest.join("/"));

  if (fault === "scope") {
    return { status: 403, body: { error: "insufficient_scope", error_description: "It requires higher privileges." } };
  }
  if (rest.join("/") !== "merge_requests") return notFound("Route");
  if (request.headers["content-type"] !== "application/json") return { status: 415, body: { error: "Unsupported" } };
  return resources.createMergeRequest(JSON.parse(body));
}
