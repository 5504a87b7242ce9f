import { expect, test } from "vitest";
import { preview } from "../../testing/samples";
import { castOf, toChoices } from "./cast";
import { BLANK, faultsOf, nameOf } from "./draft";

const draft = { ...BLANK, instruction: "Add a café menu to the home page" };

test("the name follows the instruction until one is typed", () => {
  expect(nameOf(draft)).toBe("add-cafe-menu-home");
  expect(nameOf({ ...draft, name: "menu" })).toBe("menu");
  expect(faultsOf(draft)).toEqual({});
});

test.each(["a", "-ab", "ab-", "Ab", "a b", "a".repeat(65), ""])("the name %j is refused", (name) => {
  expect(faultsOf({ ...draft, name })).toHaveProperty("name");
});

test.each(["0", "-1", "lots", "Infinity"])("the budget %j is refused", (budget) => {
  expect(faultsOf({ ...draft, budget })).toHaveProperty("budget");
});

test("only changed roles are sent, so the others keep their models", () => {
  const agents = new Map([
    ["planner", "claude"],
    ["architect", "codex"],
  ]);
  expect(toChoices({ ...draft, agents, budget: "2.5" }, preview())).toEqual({
    agent: null,
    roles: [{ role: "architect", agent: "codex", model: null }],
    budget_usd: 2.5,
    ask_plan: null,
    ask_rollback: null,
    ask_release: null,
  });
});

test("one agent in place of all three becomes the run's agent", () => {
  const agents = new Map(["planner", "architect", "constructor"].map((role) => [role, "codex"]));
  expect(toChoices({ ...draft, agents }, preview())).toMatchObject({ agent: "codex", roles: [] });
});

test("a loop's mailbox begins with loop, and may lie in a folder", () => {
  expect(nameOf({ ...draft, kind: "loop" })).toBe("loop-add-cafe-menu");
  expect(faultsOf({ ...draft, kind: "loop", name: "work/loop-menu" })).toEqual({});
});

test.each(["0", "2.5", "many"])("the cap %j is refused", (cap) => {
  expect(faultsOf({ ...draft, kind: "loop", cap })).toHaveProperty("cap");
});

test("a ticket needs no key, but no unsafe one and no lane twice", () => {
  const lane = { repo: "shop", role: "backend-dev" };
  expect(faultsOf({ ...draft, kind: "ticket" })).toEqual({});
  expect(Object.keys(faultsOf({ ...draft, kind: "ticket", key: "../x", lanes: [lane, lane] }))).toEqual([
    "key",
    "lanes",
  ]);
});

test("a ticket's cast has only the dev roles of its lanes", () => {
  const cast = castOf({ ...draft, kind: "ticket", lanes: [{ repo: "shop", role: "frontend-dev" }] }, preview());
  expect(cast.map(({ role }) => role)).toEqual(["architect", "frontend-dev"]);
});

test("a quick fix needs no name, but one that is given must be good", () => {
  const fix = { ...BLANK, kind: "loop" as const, quick: true, instruction: "挨拶を直す" };
  expect([nameOf(fix), faultsOf(fix)]).toEqual(["", {}]);
  expect(faultsOf({ ...fix, name: "No Good" }).name).toMatch(/hyphens/);
});
