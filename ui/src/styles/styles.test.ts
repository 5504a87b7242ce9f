import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const FEATURES = join(import.meta.dirname, "../features");

// All style sheets apply to the whole page, so one feature's rule would also change another's element.
test("no two features give rules to a class of the same name", () => {
  const sheets = readdirSync(FEATURES, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".css"));
  const classes = sheets.flatMap((path) => {
    const leading = readFileSync(join(FEATURES, path), "utf8").match(/(?<=^\s*)\.[\w.-]+/gm);
    return [...new Set(leading)];
  });

  expect(classes).toContain(".consent");
  expect(classes.filter((name, index) => classes.indexOf(name) !== index)).toEqual([]);
});
