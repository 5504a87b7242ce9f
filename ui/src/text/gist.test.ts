import { expect, test } from "vitest";
import { gist } from "./gist";

test("a gist is the first prose, past fields, asides, tables and code", () => {
  const document =
    "# Model\n\n**Author**: A\n\n_A draft._\n\n| a |\n|---|\n\n```js\nx\n\ny\n```\n\n> The **party**\n> pays.\n\nMore.";
  expect(gist(document)).toBe("The party pays.");
});
