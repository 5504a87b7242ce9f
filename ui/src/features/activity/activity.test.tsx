import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Entry, TranscriptPage } from "../../backend";
import { extend, UNREAD } from "../../backend/transcript";
import { fake } from "../../testing/engine";
import { attempt } from "../../testing/samples";
import { show } from "../../testing/show";
import { matches } from "./filter";
import { useTranscript } from "./useTranscript";

const page = (...entries: Entry[]): TranscriptPage => ({ prompt: null, entries, cursor: 0, more: false });

test("fragments join across pages, and tool calls stay apart", () => {
  const first = extend(UNREAD, { ...page({ kind: "message", text: "Read" }), prompt: "Review it" });
  const second = extend(
    first,
    page(
      { kind: "message", text: "ing.\n" },
      { kind: "message", text: "\nNext" },
      { kind: "tool", text: "Read a" },
      { kind: "tool", text: "Read b" },
    ),
  );
  expect(second.lines.map((line) => [line.text, line.first])).toEqual([
    ["Reading.", true],
    ["", false],
    ["Next", false],
    ["Read a", true],
    ["Read b", true],
  ]);
  expect(second.prompt).toBe("Review it");
  expect(first.lines[0]?.text).toBe("Read");
});

test("a transcript is read page by page to its end, each line once", async () => {
  fake("transcript").mockImplementation(async ({ cursor }) =>
    cursor < 4
      ? { ...page({ kind: "output", text: `${cursor}\n` }), cursor: cursor + 1, more: cursor < 3 }
      : { ...page(), cursor },
  );
  function Lines() {
    const { data } = useTranscript({ root: "/shop", name: "add-login" }, attempt());
    return <output>{data?.more === false && data.lines.map(({ text }) => text).join()}</output>;
  }
  show(<Lines />);
  await expect.poll(() => screen.getByRole("status").textContent, { timeout: 20_000 }).toBe("0,1,2,3");
});

test("the filter takes every word, and any spelling of a role", () => {
  const cells = ["gate-passed", "All three drafts are in"];
  expect(matches({ text: "DRAFTS gate", role: "lead" }, "Leader", cells)).toBe(true);
  expect(matches({ text: "drafts vote", role: "" }, "Leader", cells)).toBe(false);
  expect(matches({ text: "", role: "planner" }, "Leader", cells)).toBe(false);
});
