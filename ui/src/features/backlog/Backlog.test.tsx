import { screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { beforeEach, expect, test } from "vitest";
import type { BacklogView } from "../../backend";
import { fake } from "../../testing/engine";
import { preview, task } from "../../testing/samples";
import { show } from "../../testing/show";
import { AddTasksDialog } from "./AddTasksDialog";
import { EditTaskDialog } from "./EditTaskDialog";
import { NightDialog } from "./NightDialog";

function withBacklog(part: Partial<BacklogView>): void {
  fake("backlog").mockResolvedValue({
    version: 1,
    tasks: [],
    queue: [],
    night: null,
    pid: null,
    kinds: ["fix", "trip"],
    ...part,
  });
}

beforeEach(() => {
  fake("preview_start").mockResolvedValue(preview());
  fake("widenings").mockResolvedValue([]);
});

test("a task's text outlasts its dialog, until it has been added", async () => {
  withBacklog({ tasks: [task("export")] });
  const add = fake("add_tasks").mockResolvedValue(["document"]);
  const first = show(<AddTasksDialog root="/shop" />);
  await userEvent.type(screen.getByLabelText("What should be done?"), "Document it");
  await userEvent.selectOptions(await screen.findByLabelText("Comes after"), "export");
  first.unmount();

  show(<AddTasksDialog root="/shop" />);
  await userEvent.click(screen.getByText("Add task"));

  expect(add.mock.calls[0][0].tasks).toMatchObject([
    { text: "Document it", options: { after: ["export"], merge: false } },
  ]);
  await waitFor(() => expect(screen.getByLabelText("What should be done?").value).toBe(""));
});

test("an edit keeps the choices that the form has no field for, and a budget with a comma is not guessed at", async () => {
  const choices = { ...task("a").choices, ask_plan: true };
  withBacklog({ tasks: [task("a", { choices })] });
  const edit = fake("edit_task").mockResolvedValue(null);
  show(<EditTaskDialog root="/shop" name="a" />);

  const budget = await screen.findByLabelText(/Budget/);
  await userEvent.type(budget, "1,500");
  expect(screen.getByText("Save").disabled).toBe(true);
  await userEvent.clear(budget);
  await userEvent.type(budget, "$2.5");
  await userEvent.click(screen.getByText("Save"));

  expect(edit.mock.calls[0][0].options.choices).toEqual({ ...choices, budget_usd: 2.5 });
});

test("a limit of the last night that is cleared no longer applies", async () => {
  const times = { starts_at: null, stops_at: null, ended_at: "2026-01-01T06:00:00Z", halt: null };
  withBacklog({
    night: { base: "old", keeps_base: false, parallel: 5, most_waiting: null, budget_usd: 20, spent_usd: 3, ...times },
  });
  const run = fake("run_backlog").mockResolvedValue([]);
  show(<NightDialog root="/shop" />);

  await userEvent.clear(await screen.findByDisplayValue("20"));
  await userEvent.click(screen.getByRole("button", { name: "Run the backlog" }));

  expect(run.mock.calls[0][0].options).toMatchObject({ base: null, parallel: 5, budget_usd: null, forget: true });
});
