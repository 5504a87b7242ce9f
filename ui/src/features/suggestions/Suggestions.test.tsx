import { act, screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import { usePlace } from "../../app/navigation";
import { call, type Suggestion } from "../../backend";
import { NoticeList } from "../../components/NoticeList";
import { notify } from "../../components/notices";
import { Failure } from "../../components/states";
import { fake } from "../../testing/engine";
import { problem } from "../../testing/samples";
import { show } from "../../testing/show";
import { report } from "../update/useUpdateAll";

const address = { folder: "/shop", run: "greet" };

function Place() {
  return <output data-testid="place">{JSON.stringify(usePlace())}</output>;
}

const place = (): unknown => JSON.parse(screen.getByTestId("place").textContent ?? "");

/** Shows the problem of a request about a run that is not the one on screen. */
async function failWith(...suggestions: Suggestion[]): Promise<void> {
  fake("summary").mockRejectedValue(problem({ suggestions }));
  const error = await call("summary", address).catch((thrown) => thrown);
  show(
    <>
      <Failure error={error} />
      <Place />
    </>,
  );
}

test("a button does what is suggested, to the run that the request was about", async () => {
  const resume = fake("resume").mockResolvedValue(null);
  await failWith({ kind: "reload", run: null });
  await userEvent.click(screen.getByText("Reload settings and resume"));
  expect(resume).toHaveBeenCalledWith({ ...address, reload: true });
  expect(place()).toMatchObject({ run: { root: "/shop", name: "greet" } });
});

test("what cannot be undone is only opened", async () => {
  await failWith({ kind: "act", action: "discard", run: "old" });
  await userEvent.click(screen.getByText("Discard the run…"));
  expect(place()).toMatchObject({ overlay: { kind: "discard", run: { root: "/shop", name: "old" } } });
});

test("suggestions that lead to one page share a button", async () => {
  await failWith({ kind: "plugin", action: "sync", name: null }, { kind: "plugin", action: "disable", name: "guard" });
  await userEvent.click(screen.getByRole("button"));
  expect(place()).toMatchObject({ root: "/shop", page: "plugins", focus: "guard" });
});

test("what the window cannot do is a sentence, or nothing", async () => {
  await failWith({ kind: "retry", option: "message", value: null }, { kind: "list-runs" });
  expect(screen.getByRole("alert").textContent).toBe("It cannot be done.Choose “Edit message”.");
  expect(screen.queryByRole("button")).toBeNull();
});

test("a missing mailbox leads to the start page, and a plugin's build to the terminal", async () => {
  await failWith({ kind: "begin", folder: "loop" }, { kind: "plugin", action: "build", name: null });
  expect(screen.getByRole("alert").textContent).toContain("in a terminal, with tripdeck plugin build.");
  const before = place();
  await userEvent.click(screen.getByText("Start a new run"));
  expect(place()).not.toEqual(before);
  expect(place()).toMatchObject({ root: "/shop", run: null });
});

test("a run that was not updated gets a notice, which its suggestion dismisses", async () => {
  const restore = fake("restore").mockResolvedValue(null);
  const gone = problem({ suggestions: [{ kind: "act", action: "restore", run: "greet" }] });
  show(<NoticeList />);
  act(() => report([{ root: "/shop", updated: { run: "greet", bases: [], running: false, problem: gone } }]));
  screen.getByText("greet is not updated: It cannot be done.");
  await userEvent.click(screen.getByText("Restore worktree"));
  await waitFor(() => expect(restore).toHaveBeenCalledWith(address));
  expect(screen.queryByRole("alert")).toBeNull();
});

test("a cancelled operation is news, and no failure", () => {
  show(<NoticeList />);
  act(() => notify(problem({ code: "cancelled", message: "It was cancelled." })));
  expect(screen.getByRole("status").textContent).toBe("It was cancelled.");
  expect(screen.queryByRole("alert")).toBeNull();
});
