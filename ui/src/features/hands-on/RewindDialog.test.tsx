import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import { fake } from "../../testing/engine";
import { show } from "../../testing/show";
import { RewindDialog } from "./RewindDialog";

test.each([
  { steps: ["api-start", "api-1", "api-2"], usual: "api-1" },
  { steps: ["api-start", "api-1", "api-2", "web-start"], usual: "api-1" },
  { steps: ["api-start", "api-1", "web-start", "web-1"], usual: "web-start" },
  { steps: ["api-start"], usual: "api-start" },
])("of $steps, a rewind goes to $usual unless another is chosen", async ({ steps, usual }) => {
  fake("code_steps").mockResolvedValue(
    steps.map((commit) => ({ turn: commit.slice("api-".length), commit, subject: commit })),
  );
  const rewind = fake("rewind").mockResolvedValue("refs/saved");
  show(<RewindDialog id={{ root: "/shop", name: "PAY-12" }} />);
  await screen.findAllByRole("option");
  await userEvent.click(screen.getByText("Rewind"));
  expect(rewind).toHaveBeenCalledWith({ folder: "/shop", run: "PAY-12", step: usual, note: "" });
});
