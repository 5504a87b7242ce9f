import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { detail, evidence, summary } from "../../testing/samples";
import { show } from "../../testing/show";
import { Evidence } from "./Evidence";

test("a dispute shows the old and the new lines side by side, as text", () => {
  const changes = [{ path: "t.py", line: 7, old: "assert x == 4", new: "<b>assert x == 0</b>" }];
  const disputes = [{ text: "It changes `t.py`.", files: ["t.py"], tests: [], changes, output: "", accepted: false }];
  const found = evidence({ verdict: "disputed", disputes, reasons: ["The Constructor: It was asked for."] });
  show(<Evidence id={{ root: "/shop", name: "x" }} run={detail({ summary: summary({ evidence: found }) })} />);
  expect(screen.getAllByRole("cell").map((cell) => cell.textContent)).toEqual([changes[0].old, changes[0].new]);
  screen.getByText("Disputed");
  screen.getByText("The Constructor: It was asked for.");
});
