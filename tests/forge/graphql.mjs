// The mock's GraphQL API, with the limits and refusals that GitHub has.

import fs from "node:fs";
import { buildSchema, executeSync, parse } from "graphql";
import { HOST } from "./state.mjs";

const schema = buildSchema(fs.readFileSync(new URL("schema.graphql", import.meta.url), "utf8"));

function fail(message) {
  throw new Error(message);
}

function page(all, { first, after }) {
  if (!(first <= 100))
    fail(`Requesting ${first} records on the connection exceeds the \`first\` limit of 100 records.`);
  const start = Number(after ?? 0);
  const end = start + first;
  const pageInfo = { hasNextPage: end < all.length, endCursor: String(end) };
  return { totalCount: all.length, nodes: all.slice(start, end), pageInfo };
}

function checkRollup(state, pull) {
  const checks = state.lookAtChecks(pull).map(({ id, name, result }) => ({
    name,
    status: result === "IN_PROGRESS" ? result : "COMPLETED",
    conclusion: result === "IN_PROGRESS" ? null : result,
    detailsUrl: `https://${HOST}/${pull.owner}/${pull.repo}/actions/runs/7/job/${id}`,
  }));
  return checks.length === 0 ? null : { contexts: (range) => page(checks, range) };
}

function withComments(item) {
  const comments = item.comments.map((comment) => ({ isMinimized: false, ...comment }));
  return { ...item, comments: (range) => page(comments, range) };
}

function pullRequest(state, pull) {
  const id = `${pull.owner}/${pull.repo}/pull/${pull.number}`;
  return {
    ...pull,
    __typename: "PullRequest",
    id,
    url: `https://${HOST}/${id}`,
    headRefOid: () => state.host.headRefOid ?? state.head(pull),
    headRepositoryOwner: { login: pull.headOwner },
    isCrossRepository: pull.headOwner !== pull.owner,
    mergeable: () => (state.conflicts(pull) ? "CONFLICTING" : "MERGEABLE"),
    mergeCommit: state.host.mergeCommit,
    commits: { nodes: [{ commit: { statusCheckRollup: () => checkRollup(state, pull) } }] },
    reviewThreads: (range) => page((state.host.threads ?? []).map(withComments), range),
  };
}

function findPull(state, id) {
  const [owner, repo, , number] = id.split("/");
  const pull = state.pulls(owner, repo).find((pull) => pull.number === Number(number));
  return pull && pullRequest(state, pull);
}

function findIssue(state, number) {
  const { issue } = state.host;
  if (issue?.number !== number) fail(`Could not resolve to an issue or pull request with the number of ${number}.`);
  const body = () => {
    state.append("issue-reads", "x");
    return issue.body;
  };
  return { ...withComments(issue), __typename: "Issue", id: "issue", body };
}

function repository(state, { owner, name }) {
  const id = `${owner}/${name}`;
  if (!fs.existsSync(state.gitFolder(owner, name))) fail(`Could not resolve to a Repository with the name '${id}'.`);
  return {
    id,
    name,
    owner: { login: owner },
    defaultBranchRef: { name: "main" },
    viewerPermission: "WRITE",
    hasIssuesEnabled: true,
    issueOrPullRequest: ({ number }) => findIssue(state, number),
    pullRequest: ({ number }) =>
      findPull(state, `${id}/pull/${number}`) ??
      fail(`Could not resolve to a PullRequest with the number of ${number}.`),
    pullRequests({ states, baseRefName, headRefName, ...range }) {
      const isWanted = (pull) =>
        (!states || states.includes(pull.state)) &&
        (!baseRefName || pull.baseRefName === baseRefName) &&
        (!headRefName || pull.headRefName === headRefName);
      const pulls = state.pulls(owner, name).filter(isWanted).reverse();
      const nodes = pulls.map((pull) => pullRequest(state, pull));
      return page(nodes, range);
    },
  };
}

function createPullRequest(state, { repositoryId, title, body, baseRefName, headRefName: label }) {
  const [owner, repo] = repositoryId.split("/");
  const [headOwner, headRefName] = label.includes(":") ? label.split(":") : [owner, label];
  if (!state.commit(headOwner, repo, `refs/heads/${headRefName}`)) fail("Head ref must be a branch");
  if (!state.commit(owner, repo, `refs/heads/${baseRefName}`)) fail("Base ref must be a branch");
  if ([...title].length > 256) fail("Title is too long (maximum is 256 characters)");
  if ([...body].length > 65536) fail("Body is too long (maximum is 65536 characters)");

  const others = state.pulls(owner, repo);
  const isTwin = (other) =>
    other.state === "OPEN" && other.headOwner === headOwner && other.headRefName === headRefName;
  if (others.some(isTwin)) fail(`A pull request already exists for ${headOwner}:${headRefName}.`);
  const pull = { owner, repo, number: others.length + 1, title, body, baseRefName, headOwner, headRefName };
  state.append("gh.jsonl", `${JSON.stringify(pull)}\n`);
  return { pullRequest: pullRequest(state, pull) };
}

export function answerGraphql(state, { query, variables }) {
  const rootValue = {
    repository: (name) => repository(state, name),
    node: ({ id }) => findPull(state, id),
    resource: ({ url }) => findPull(state, new URL(url).pathname.slice(1)),
    createPullRequest: ({ input }) => createPullRequest(state, input),
  };
  return executeSync({ schema, document: parse(query), rootValue, variableValues: variables });
}
