import { expect, test } from "vitest";
import { withLocalStamps } from "./format";

const stamp = new Date(2026, 2, 4, 21, 5, 9).toISOString();

test("each entry of a plan is dated in local time, and its text stays as written", () => {
  const entries = (when: string) => `- **Vote** (${when}): Expires (${stamp}).\r\n- **Note** (${when}): Kept.`;
  expect(withLocalStamps(entries(stamp))).toBe(entries("4 Mar, 21:05:09"));
  expect(withLocalStamps(entries(stamp.replace(".000Z", "+00:00")))).toBe(entries("4 Mar, 21:05:09"));
});

test.each(["2026-03-04", "2026-03-04T21:05:09", "2026-13-44T21:05:09Z", "round 2"])("%s stays as written", (when) => {
  const entry = `- **Vote** (${when}): Carried.`;
  expect(withLocalStamps(entry)).toBe(entry);
});
