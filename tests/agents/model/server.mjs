// A scripted model on loopback, for real agent clients. It plays a run by reading each prompt.
// Usage: server.mjs FOLDER, where FOLDER holds `script.js` and receives `model.jsonl`.
// It prints its address, and ends when its standard input closes.

import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { least } from "../least.cjs";
import { APIS } from "./apis.mjs";

const folder = process.argv[2];

const ERRORS = {
  401: ["authentication_error", "The API key is not valid."],
  429: ["rate_limit_error", "The rate limit was reached."],
  500: ["api_error", "The server had a fault."],
};

/** Reads a prompt as a model would have to: the role from its title, the paths from its lists. */
function readTurn(prompt) {
  const [, role, title] = prompt.match(/^## ([A-Z][a-z-]+): (.*)$/m);
  const lines = prompt.matchAll(/^- ([a-z-]+) \((required|optional)(?:, about (.*?))?\): `(.*)`$/gm);
  const outputs = [...lines].map(([, kind, need, about, file]) => ({
    kind,
    path: file,
    required: need === "required",
    about: about?.split(" and ") ?? [],
  }));
  const task = path.basename(path.dirname(outputs[0].path)).match(/^(.*?)-(\d|direction|model|design)/)[1];
  const worktree = prompt.match(/Your working folder is `(.*?)`/)[1];
  const iteration = Number(prompt.match(/This is iteration (\d+)/)?.[1] ?? 0);
  return {
    role: role.toLowerCase(),
    title,
    task,
    iteration,
    outputs,
    worktree,
    retry: prompt.includes("was sent back"),
  };
}

/** A step is `{write, text}`, `{run}`, `{tool}`, `{status, headers}` or `{hang}`. The test's script may change the list. */
function stepsFor(turn) {
  const steps = least(turn).map(([write, text]) => ({ write, text }));
  const is = (role, task) => turn.role === role && turn.task === task;
  new Function("turn", "steps", "is", fs.readFileSync(path.join(folder, "script.js"), "utf8"))(turn, steps, is);
  return steps;
}

function answer(api, body, response) {
  const { texts, results, tools } = api.read(body);
  const prompt = texts.find((text) => /^# A (trip|loop|ticket)$/m.test(text));
  // A request without tools asks for a title or a summary, and is no part of the turn.
  const turn = prompt && tools.length > 0 ? readTurn(prompt) : undefined;
  const step = turn && stepsFor(turn)[results.length];
  if (turn) {
    const marks = [...new Set(JSON.stringify(body).match(/(?<=MARK-|mark)(instructions|skill|mcp|note)/g))].sort();
    const entry = { role: turn.role, task: turn.task, model: body.model, tools, results, step, marks };
    fs.appendFileSync(path.join(folder, "model.jsonl"), `${JSON.stringify(entry)}\n`);
  }
  if (step?.hang) return;
  if (step?.status) {
    const [type, message] = ERRORS[step.status];
    const error = { type, code: step.status, message };
    // OpenCode tries again by itself, and would take over a minute to give up.
    response.writeHead(step.status, { "content-type": "application/json", "retry-after-ms": "1", ...step.headers });
    return response.end(JSON.stringify({ type: "error", error }));
  }
  const { whole, events } = api.reply(step?.tool ? { name: step.tool, input: {} } : step && api.call(step), body.model);
  if (!body.stream) {
    return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(whole));
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) {
    const data = typeof event === "string" ? event : JSON.stringify(event);
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`);
  }
  response.end();
}

const server = http.createServer(async (request, response) => {
  const chunks = [];
  for await (const chunk of request) chunks.push(chunk);
  const route = request.url.split("?")[0];
  const api = APIS.find((candidate) => candidate.route.test(route));
  if (!api || request.method !== "POST") return response.writeHead(404).end();
  const fromRoute = { model: route.match(/models\/(.*):/)?.[1], stream: route.includes(":stream") };
  answer(api, { ...fromRoute, ...JSON.parse(Buffer.concat(chunks).toString()) }, response);
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();
