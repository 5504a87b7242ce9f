import { expect, test } from "vitest";
import { compare, type Piece } from "./wordDiff";

const pieces = (before: string, after: string): Piece[] => compare(before, after).flatMap((block) => block.pieces);

test("neighbouring changed words form one change", () => {
  expect(pieces("The session store owns the state.", "The login form owns the state.")).toEqual([
    { kind: "same", text: "The " },
    { kind: "removed", text: "session store" },
    { kind: "added", text: "login form" },
    { kind: "same", text: " owns the state.\n" },
  ]);
});

test("a rewritten passage is shown whole", () => {
  const kinds = pieces("Cache every page in a file.", "Readers subscribe to a stream instead.").map(({ kind }) => kind);
  expect(kinds).toEqual(["removed", "added"]);
});

const numbered = (word: string): string => Array.from({ length: 900 }, (_, n) => `${word}${n} ${word}\n`).join("");

test.each([
  ["same\n", "same\n"],
  ["one\n\ntwo words here\nthree\n", "zero\none\n\ntwo other words\n"],
  ["日本語 の 文書\n", "日本語 の 設計\n"],
  [numbered("a"), numbered("b")],
])("both versions can be read back from comparison %#", (before, after) => {
  const all = pieces(before, after);
  const without = (kind: Piece["kind"]): string => all.map((it) => (it.kind === kind ? "" : it.text)).join("");
  expect([without("added"), without("removed")]).toEqual([before, after]);
});
