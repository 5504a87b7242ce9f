import { act, screen, waitFor, within } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import type { Merged } from "../../backend";
import { follow } from "../../backend/follow";
import { createClient } from "../../backend/queries";
import { fake, held } from "../../testing/engine";
import { detail, preview, problem, proposal, summary } from "../../testing/samples";
import { show } from "../../testing/show";
import { MergeDialog } from "./MergeDialog";

const id = { root: "/shop", name: "add-login" };

/** Begins a merge, and returns the means to report its steps and to end it. */
async function merge() {
  const client = createClient();
  const onEvent = follow(client);
  const outcome = held<Merged>();
  fake("proposal").mockResolvedValue(proposal());
  fake("preview_start").mockResolvedValue(preview());
  fake("merge").mockReturnValue(outcome.promise);
  show(<MergeDialog id={id} run={detail({ summary: summary({ status: "done" }) })} first="merge" />, client);
  await screen.findByText("Add login");
  await userEvent.click(screen.getByText("Squash and merge"));
  await screen.findByText("Working…");
  const step = (text: string, run = id.name) => act(() => onEvent({ kind: "step", root: id.root, run, text }));
  return { step, outcome };
}

test("a merge says what it is doing, and nothing of another run's operation", async () => {
  const { step } = await merge();
  step("Merging the trees.");
  await screen.findByText("Merging the trees.");
  step("Running the check <b>test</b>.");
  step("Removing the worktree.", "another");
  expect(document.querySelector(".operation p")?.textContent).toBe("Running the check <b>test</b>.");
});

test("Cancel stops the merge, which is no alarm, and can be begun again", async () => {
  const { step, outcome } = await merge();
  const cancel = fake("cancel").mockResolvedValue(null);
  step("Running the checks.");
  await userEvent.click(await screen.findByText("Cancel"));
  expect(cancel).toHaveBeenCalledWith({ folder: "/shop", run: "add-login" });

  outcome.reject(problem({ code: "cancelled", message: "It was cancelled." }));
  expect((await screen.findByText("It was cancelled.")).getAttribute("role")).toBe("status");
  expect(screen.queryByRole("alert")).toBeNull();
  expect(screen.getByText("Squash and merge")).toHaveProperty("disabled", false);

  await waitFor(() => expect(document.querySelector(".operation")).toBeNull());
  step("A step that comes late.");
  await act(() => new Promise((resolve) => setTimeout(resolve, 400)));
  expect(document.querySelector(".operation")).toBeNull();
});

test("a conflict is sent to the builder with one button", async () => {
  const { outcome } = await merge();
  outcome.reject(problem({ code: "conflict", suggestions: [{ kind: "resolve", run: id.name, into: null }] }));
  expect(within(await screen.findByRole("alert")).queryByRole("button")).toBeNull();
  screen.getByText("Send the conflict to the Constructor");
});

test.each([
  { open_threads: 1, drafts: [], warning: "1 thread not resolved." },
  {
    open_threads: 0,
    drafts: [{ id: 0, on: "a.ts", text: "Do not merge this" }],
    warning: "1 comment that no agent has read.",
  },
])("a merge waits for the user's word while $warning", async ({ open_threads, drafts, warning }) => {
  localStorage.setItem("drafts\ncode\n/shop\nadd-login", JSON.stringify(drafts));
  fake("proposal").mockResolvedValue(proposal());
  fake("preview_start").mockResolvedValue(preview());
  show(<MergeDialog id={id} run={detail({ summary: summary({ status: "done", open_threads }) })} first="merge" />);
  await screen.findByText("Add login");
  screen.getByText(warning);
  expect(screen.getByText("Squash and merge")).toHaveProperty("disabled", true);

  await userEvent.click(screen.getByLabelText("Go ahead although my comments are not settled"));
  expect(screen.getByText("Squash and merge")).toHaveProperty("disabled", false);
});

test("a commit of other work in the history stands in the way of a merge commit, and not of a squash", async () => {
  const history_obstacle = problem({ message: "The history includes another commit." });
  fake("proposal").mockResolvedValue(proposal({ history_obstacle }));
  fake("preview_start").mockResolvedValue(preview());
  show(<MergeDialog id={id} run={detail({ summary: summary({ status: "done" }) })} first="merge" />);
  await screen.findByText("Add login");
  const submit = () => document.querySelector("[type=submit]");
  expect(submit()).toHaveProperty("disabled", false);

  await userEvent.click(screen.getByText("Merge commit"));

  await screen.findByText("The history includes another commit.");
  expect(submit()).toHaveProperty("disabled", true);
});
