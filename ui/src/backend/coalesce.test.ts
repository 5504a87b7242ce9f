import { expect, test } from "vitest";
import { coalesce } from "./coalesce";

test("a burst of cues causes one read now and one after it, for each key", async () => {
  const reads: string[] = [];
  const refresh = coalesce(async (key) => reads.push(key));
  await Promise.all([refresh("a"), refresh("a"), refresh("a"), refresh("b")]);
  expect(reads).toEqual(["a", "b", "a"]);
});

test("a failed read does not stop later ones", async () => {
  let reads = 0;
  const refresh = coalesce(async () => {
    reads += 1;
    throw new Error("gone");
  });
  await expect(refresh("a")).rejects.toThrow("gone");
  await expect(refresh("a")).rejects.toThrow("gone");
  expect(reads).toBe(2);
});
