import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import type { TicketSummary } from "../../backend";
import { detail, lane, summary } from "../../testing/samples";
import { show } from "../../testing/show";
import { Banner } from "./Banner";

const API = "https://example.invalid/api/pull/1";
const WEB = "https://example.invalid/web/pull/2";

function linksOf(ticket: TicketSummary | null): (string | null)[] {
  const run = detail({ summary: summary({ status: "done", pull_request: API, ticket }) });
  show(<Banner id={{ root: "/shop", name: "PAY-12" }} run={run} />);
  return screen.getAllByRole("link").map((link) => link.textContent);
}

test("a run's pull request is a link", () => {
  expect(linksOf(null)).toEqual([API]);
  screen.getByText("It has a pull request.");
});

test("each pull request of a ticket is named once", () => {
  const lanes = [API, API, null, WEB].map((pull_request) => lane({ pull_request }));
  const ticket: TicketSummary = {
    kind: "feature",
    description: "",
    stage: "done",
    releasable: true,
    missing: [],
    lanes,
  };
  expect(linksOf(ticket)).toEqual([API, WEB]);
  screen.getByText("It has 2 pull requests.");
});
