import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { beforeEach, expect, test, vi } from "vitest";
import { commands, drops } from "../../backend";
import { preview } from "../../testing/samples";
import { show } from "../../testing/show";
import { NewRunDialog } from "./NewRunDialog";

const dialog = <NewRunDialog repositories={[{ root: "/shop", name: "shop", rehearsal: false }]} />;

beforeEach(() => void vi.spyOn(drops, "listen").mockResolvedValue(() => {}));

test("what would run and be billed is shown before the start", async () => {
  const configured = preview({ commands: [{ key: "checks.test", command: "make check" }], sandbox: false });
  vi.spyOn(commands, "previewStart").mockResolvedValue(configured);
  show(dialog);
  await screen.findByText("make check");
  await userEvent.selectOptions(screen.getByLabelText("Architect"), "codex");
  const text = screen.getByRole("dialog").textContent;
  expect(text).toContain("Claude Code will bill the API key in ANTHROPIC_API_KEY");
  expect(text).toContain("Codex is not installed. Choose another agent, or run: npm install -g codex");
  expect(text).toContain("The sandbox is off");
});

test("a refusal shows its cause and way out, and keeps what was typed", async () => {
  vi.spyOn(commands, "previewStart").mockResolvedValue(preview());
  vi.spyOn(commands, "startTrip").mockRejectedValue({ code: "taken", message: "It exists.", hint: "Pick another." });
  show(dialog);
  await screen.findByLabelText("Architect");
  await userEvent.keyboard("Add login{Control>}{Enter}{/Control}");
  expect((await screen.findByRole("alert")).textContent).toBe("It exists.Pick another.");
  expect(screen.getByLabelText("Name")).toHaveProperty("value", "add-login");
});
