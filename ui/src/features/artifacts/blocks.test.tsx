import { expect, test } from "vitest";
import { Markdown } from "../../markdown/Markdown";
import { show } from "../../testing/show";
import { blocksOf, passagesOf } from "./blocks";
import { remarkEdits } from "./remarkEdits";

test("a blank line inside code or before an indented line ends no block", () => {
  const blocks = ["# Plan", "```sh\none\n\ntwo\n```", "- item\n\n  more of it", "The end."];
  expect(blocksOf(blocks.join("\n\n"))).toEqual(blocks);
});

test("prose is compared word by word, and a table that has lost a row whole", () => {
  const before = "# Plan\n\nKeep the cart in a cookie.\n\n| a |\n|---|\n| 1 |\n| 2 |";
  const after = "# Plan\n\nKeep the cart in a table.\n\n| a |\n|---|\n| 2 |\n\nA new part.";
  expect(passagesOf(before, after).map(({ kind }) => kind)).toEqual(["same", "edited", "replaced"]);
});

test("a new paragraph does not keep the next one from its old version", () => {
  const passages = passagesOf("Keep the cart in a cookie.", "Why this changed.\n\nKeep the cart in a table.");
  expect(passages).toMatchObject([{ kind: "replaced", before: "" }, { kind: "edited" }]);
});

test.each([
  ["Keep the **cart** in a cookie.", "Keep the **cart** in a table.", ["cookie"], ["table"]],
  ["- one step\n- two steps\n- last step", "- one step\n- last step", ["two steps"], []],
  [
    "| Part | Owner |\n|---|---|\n| Cart | shop |",
    "| Part | Owner |\n|---|---|\n| Cart | store |\n| Tax | bank |",
    ["shop"],
    ["store", "Tax", "bank"],
  ],
  ["Call `save` when it is done.", "Call `store` when it is done.", ["save"], ["store"]],
  ["Show the total to all <b>guests</b>.", "Show the total 🙂 to all.", ["<b>guests</b>"], ["🙂"]],
])("the change from %j to %j is marked in the rendered text", (before, after, removed, added) => {
  const [{ text, pieces }] = passagesOf(before, after);
  const { container } = show(<Markdown text={text} plugin={[remarkEdits, { source: text, pieces }]} />);
  const words = (tag: string) => [...container.querySelectorAll(tag)].map((it) => it.textContent?.trim());

  expect([words("del"), words("ins")]).toEqual([removed, added]);
  expect(container.textContent).not.toMatch(/\*\*|`/);
});
