import { act, renderHook } from "@testing-library/react";
import { expect, test } from "vitest";
import { useNotices } from "../../components/notices";
import { report } from "./useUpdateAll";

function told(bases: Record<string, string[]>): string[] {
  const { result } = renderHook(useNotices);
  const all = Object.entries(bases).map(([run, bases]) => ({ run, bases, running: false, problem: null }));
  act(() => report(all.map((updated) => ({ root: "/shop", updated }))));
  return result.current.map(({ message }) => message);
}

test("one run that is up to date is named, and several are counted", () => {
  expect(told({ a: [] })).toEqual(["a is up to date."]);
  expect(told({ a: [], b: ["main"], c: [] })).toEqual(["b is being updated from main.\n2 runs are up to date."]);
});
