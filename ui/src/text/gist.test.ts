import { expect, test } from "vitest";
import { gist } from "./gist";

test("a gist is the first prose, past fields, asides, tables and code", () => {
  const document =
    "# Model\n\n**Author**: A\n\n_A draft._\n\n| a |\n|---|\n\n```js\nx\n\ny\n```\n\n> The **party**\n> pays.\n\nMore.";
  expect(gist(document)).toBe("The party pays.");
});

test("a gist sets a list's items apart, without their marks", () => {
  expect(gist("- One\n  more\n* **Two**\n  + [x] Three")).toBe("One more · Two · Three");
  expect(gist("1. One\n2) Two")).toBe("One · Two");
  expect(gist("It needs:\n- one\n- two")).toBe("It needs: one · two");
  expect(gist("It is 5 - 3, or\n-2, since\n2026. So it is.")).toBe("It is 5 - 3, or -2, since 2026. So it is.");
});
