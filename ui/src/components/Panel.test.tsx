import { screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { show } from "../testing/show";
import { Panel } from "./Panel";

function Broken(): never {
  throw new Error("no such column");
}

test("a broken panel shows its cause and spoils only itself", () => {
  vi.spyOn(console, "error").mockReturnValue();
  show(
    <>
      <Panel title="Timeline">
        <Broken />
      </Panel>
      <Panel title="Cost">$1.20</Panel>
    </>,
  );
  expect(screen.getByRole("alert").textContent).toContain("Timeline could not be shown.no such column");
  expect(screen.getByRole("region", { name: "Cost" }).textContent).toContain("$1.20");
});
