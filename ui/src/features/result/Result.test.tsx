import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { allowed, detail, evidence, report, summary, trip } from "../../testing/samples";
import { show } from "../../testing/show";
import { Result } from "./Result";
import { untestedIn } from "./untested";

test("a dispute shows the old and the new lines side by side, as text, with its two answers", () => {
  const changes = [{ path: "t.py", line: 7, old: "assert x == 4", new: "<b>assert x == 0</b>" }];
  const disputes = [{ text: "It changes `t.py`.", files: ["t.py"], tests: [], changes, output: "", accepted: false }];
  const found = evidence({ verdict: "disputed", disputes, reasons: ["The Constructor: It was asked for."] });
  const run = detail({
    summary: summary({ own: true, evidence: found, needs: "evidence" }),
    actions: allowed("approve"),
  });
  show(<Result id={{ root: "/shop", name: "x" }} run={run} />);

  expect(screen.getAllByRole("cell").map((cell) => cell.textContent)).toEqual([changes[0].old, changes[0].new]);
  for (const text of ["Disputed", "The Constructor: It was asked for.", "Accept", "Send back"]) screen.getByText(text);
});

test("what was not tested is named, whoever knows of it", () => {
  const criterion = (text, state) => ({ text, state, judge: "planner", seen: null, proofs: [] });
  const run = detail({
    summary: summary({
      evidence: evidence({ verdict: "checked", checks: [{ name: "unit", tests_skipped: 2 }] }),
      concerns: [
        { role: "architect", text: "Not verified: the old browsers", proposal: null, path: "" },
        { role: "architect", text: "The name is long.", proposal: null, path: "" },
      ],
    }),
    criteria: [
      criterion("It logs in", "passed"),
      criterion("It mails", "not-tested"),
      criterion("It is fast", "unreported"),
    ],
    trip: trip({ reports: [{ ...report("test"), evidence: "The Planner's word; no E2E command ran" }] }),
  });

  expect(untestedIn(run)).toEqual([
    "No test fails without this change, so none would notice if it were undone.",
    "The check `unit` skipped 2 tests.",
    "No end-to-end command ran, so that test is only the Planner's word.",
    "Criterion 2: It mails",
    "No report gives a result for criterion 3.",
    "Architect: the old browsers",
  ]);
  expect(untestedIn(detail({ summary: summary({ evidence: evidence({ verdict: "proved" }) }) }))).toEqual([]);
});
