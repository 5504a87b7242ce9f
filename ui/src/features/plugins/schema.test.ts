import { expect, test } from "vitest";
import { faultOf, type Setting, settingsOf, type Typed, toJson, toValues } from "./schema";

const settings = settingsOf(
  JSON.stringify({
    properties: {
      ask: { type: "boolean", default: true },
      files: { type: "integer", default: 20 },
      roles: { type: "object" },
      words: { type: "array", default: ["FIXME"] },
    },
    "x-order": ["words", "files"],
  }),
);

test("settings come in their author's order, at their defaults, and none of those is saved", () => {
  const values = toValues(settings, "{}");
  expect([...values]).toEqual([
    ["words", "FIXME"],
    ["files", "20"],
    ["ask", true],
    ["roles", []],
  ]);
  expect(toJson(settings, values)).toBe("{}");
});

test("what differs from the default is saved with its type, an emptied list too", () => {
  const saved = { words: [], files: 0, ask: false, roles: { planner: ["ls", "cat *"] } };
  expect(JSON.parse(toJson(settings, toValues(settings, JSON.stringify(saved))))).toEqual(saved);
});

test("a value of the wrong type and an unknown key are mended by saving", () => {
  expect(toJson(settings, toValues(settings, '{"words": "TODO", "roles": 3, "colour": "red"}'))).toBe(
    '{"words":["TODO"]}',
  );
});

test.each<[Partial<Setting>, Typed, string]>([
  [{ type: "integer" }, "2.5", "Give a whole number."],
  [{ type: "number" }, "lots", "Give a number."],
  [{ type: "array", required: true }, " \n", "This one is required."],
  [{ type: "object" }, [["", "ls"]], "Each list needs a name."],
  [
    { type: "object" },
    [
      ["qa", ""],
      ["qa ", "ls"],
    ],
    "Two have the same name.",
  ],
])("%j refuses %j", (setting, typed, fault) => {
  expect(faultOf({ name: "it", required: false, ...setting }, typed)).toBe(fault);
});
