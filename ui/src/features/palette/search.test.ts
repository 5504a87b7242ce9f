import { Play } from "lucide-react";
import { expect, test } from "vitest";
import { search } from "./search";

test("what is not possible now is found by its title alone", () => {
  const entries = [
    { title: "Pause", icon: Play, act: () => {} },
    { title: "Merge", icon: Play, refusal: "Pause it first.", act: () => {} },
  ];
  const found = (text: string): string[] =>
    search([{ heading: "This run", entries }], text).flatMap((group) => group.entries.map(({ title }) => title));
  expect(found("")).toEqual(["Pause"]);
  expect(found("pause")).toEqual(["Pause"]);
  expect(found("merge")).toEqual(["Merge"]);
});
