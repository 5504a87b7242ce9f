import { expect, test } from "vitest";
import type { Settings } from "../../backend";
import { faultsOf, toForm, toSettings } from "./form";

const check = { name: "test", command: "npm test" };
const settings: Settings = {
  roles: [{ role: "default", agent: null, model: null }],
  agents: [],
  checks: [check],
  setup: null,
  run: null,
  copy: [".env", "my notes.txt"],
  link: [],
  turn_timeout: "30m",
  attempts: 3,
  coding_iterations: 5,
  rollbacks: 0,
  ticket_cycles: 3,
  budget_usd: 2.5,
  ask_plan: false,
  ask_rollback: true,
  ask_release: true,
  sandbox: true,
  writable: [],
};
const form = toForm(settings);

test("an untouched form saves what it read, and a blank row is no entry", () => {
  expect(faultsOf(form)).toEqual({});
  expect(toSettings({ ...form, checks: [check, { name: "", command: " " }] })).toEqual(settings);
});

test.each([
  [{ attempts: "" }, "attempts"],
  [{ rollbacks: "-1" }, "rollbacks"],
  [{ budget_usd: "much" }, "budget_usd"],
  [{ checks: [check, check] }, "checks"],
  [{ agents: [{ name: "mine", command: "", acp: true }] }, "agents"],
])("%j is refused before it is sent", (part, key) => {
  expect(Object.keys(faultsOf({ ...form, ...part }))).toEqual([key]);
});
