import { cleanup, screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import { show } from "../../testing/show";
import { Refusals } from "./Refusals";

function textFor(refusals: string[]): string | null {
  cleanup();
  return show(<Refusals id={{ root: "/shop", name: "greet" }} refusals={refusals} />).container.textContent;
}

test("a refusal stays until it is dismissed, and a later one in the same words shows again", async () => {
  const late = "No <b>plan</b> waits.";
  expect(textFor([late])).toBe(`A request of yours came too late, and had no effect. ${late}`);
  await userEvent.click(screen.getByLabelText("Dismiss"));
  expect(textFor([late])).toBe("");
  expect(textFor([late, late])).toBe(`A request of yours came too late, and had no effect. ${late}`);
});
