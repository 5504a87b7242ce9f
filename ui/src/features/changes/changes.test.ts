import { createTwoFilesPatch } from "diff";
import { expect, test } from "vitest";
import { buildDiff, type Diff } from "../../code/diff";
import { changedFile, codeReview, trip } from "../../testing/samples";
import { verdictsOf } from "../../trip/verdicts";
import { reviewFindingsOf } from "./findings";
import { isFold, type Layout, quoteOf, rowsOf } from "./rows";
import { inTreeOrder, treeRows } from "./tree";

function diffOf(oldText: string | null, newText: string | null, path = "a.js"): Diff {
  const patch = createTwoFilesPatch(path, path, oldText ?? "", newText ?? "", "", "", { context: 1 });
  return buildDiff({ path, patch: patch.slice(patch.indexOf("---")), oldText, newText });
}

const before = Array.from({ length: 10 }, (_, index) => `let n${index + 1} = 0;\n`).join("");
const diff = diffOf(before, before.replace("n5 = 0;", "n5 = 42;\nrun();"));

const sketch = (of: Diff, layout: Layout, open: [number, number][] = []): string =>
  rowsOf(of, layout, open)
    .map((row) =>
      isFold(row)
        ? `(${row.first}-${row.last})`
        : `${(layout === "split" ? row.left : row.right)?.old ?? "_"}:${row.right?.new ?? "_"}`,
    )
    .join(" ");

test("distant lines fold, and a split diff pairs a line with its replacement", () => {
  expect(sketch(diff, "unified")).toBe("(1-3) 4:4 5:_ _:5 _:6 6:7 (8-11)");
  expect(sketch(diff, "split")).toBe("(1-3) 4:4 5:5 _:6 6:7 (8-11)");
});

test("a line that something was said about comes out of its fold", () => {
  expect(sketch(diff, "split", [[9, 9]])).toBe("(1-3) 4:4 5:5 _:6 6:7 (8-8) 8:9 (10-11)");
});

test("added and deleted files have all their lines, with or without a last line break", () => {
  expect(sketch(diffOf(null, "a\n\nb"), "unified")).toBe("_:1 _:2 _:3");
  expect(sketch(diffOf("a\nb\n", null), "split")).toBe("1:_ 2:_");
});

test("a quote is the text of its side, and markup in code stays text", () => {
  expect(quoteOf(diff, { lines: [4, 6], deleted: false })).toBe("let n4 = 0;\nlet n5 = 42;\nrun();");
  expect(quoteOf(diff, { lines: [5, 5], deleted: true })).toBe("let n5 = 0;");
  expect(quoteOf(diffOf(null, "<script>a && b</script>\n", "a.html"), { lines: [1, 1], deleted: false })).toBe(
    "<script>a && b</script>",
  );
});

test("lines are coloured, with the part that changed marked", () => {
  const whole = diffOf(before, before.replace("n5 = 0", "n5 = 42"));
  const tokens = whole.lines.find(({ kind }) => kind === "added")?.tokens ?? [];
  expect(tokens[0]).toMatchObject({ text: "let", scope: "hljs-keyword" });
  expect(tokens.filter(({ changed }) => changed).map(({ text }) => text)).toEqual(["42"]);
});

test("the tree joins lone folders, puts folders first, and hides what a closed one holds", () => {
  const files = ["a.md", "src/app/main.ts", "src/app/ui/b.ts", "z/y/x.ts"].map(changedFile);
  const names = (closed: string[]) => treeRows(files, new Set(closed)).map(({ depth, name }) => `${depth} ${name}`);
  expect(names([])).toEqual(["0 src/app", "1 ui", "2 b.ts", "1 main.ts", "0 z/y", "1 x.ts", "0 a.md"]);
  expect(names(["src/app/"])).toEqual(["0 src/app", "0 z/y", "1 x.ts", "0 a.md"]);
  expect(inTreeOrder(files).map(({ path }) => path)[0]).toBe("src/app/ui/b.ts");
});

const reviewed = trip({
  reviews: [
    codeReview("architect", "approve", "See `src/a b.ts:3-5`, `x.ts:9`, `count` and `http://host:80`.", "No place."),
    codeReview(
      "person",
      "request-revision",
      "`x.ts:2`\n\n```text\nlet a = `y.ts:1`\n```\n\n> Rename",
      "`x.ts`\n\n> Split",
    ),
  ],
});

test("findings lie at the places that their concerns name", () => {
  const findings = reviewFindingsOf(reviewed);
  expect(findings.map(({ path, lines }) => [path, lines])).toEqual([
    ["src/a b.ts", [3, 5]],
    ["x.ts", [9, 9]],
    ["x.ts", [2, 2]],
    ["x.ts", null],
  ]);
  expect(findings[2]?.concern.trim()).toBe("> Rename");
});

test("the code review's verdict is the Architect's, whatever the person wrote later", () => {
  expect(verdictsOf(reviewed)[1]?.verdict?.look.label).toBe("Approved");
});
