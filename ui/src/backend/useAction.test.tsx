import { act, screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import { useMoves, usePlace } from "../app/navigation";
import { NoticeList } from "../components/NoticeList";
import { RequestDialog } from "../features/run/RequestDialog";
import { fake } from "../testing/engine";
import { detail } from "../testing/samples";
import { show } from "../testing/show";

function Page() {
  const { overlay } = usePlace();
  const { setOverlay } = useMoves();
  return (
    <>
      <button type="button" onClick={() => setOverlay({ kind: "request", request: "note" })}>
        Write
      </button>
      {overlay && <RequestDialog id={{ root: "/shop", name: "greet" }} run={detail()} kind="note" />}
      <NoticeList />
    </>
  );
}

/** Sends a note, and returns the means to end its command. */
async function send(): Promise<{ succeed(): void; fail(cause: string): void }> {
  const ends = { succeed: () => {}, fail: (_: string) => {} };
  fake("ask").mockReturnValue(
    new Promise((resolve, reject) => Object.assign(ends, { succeed: () => resolve(null), fail: reject })),
  );
  show(<Page />);
  await userEvent.click(screen.getByText("Write"));
  await userEvent.keyboard("Be brief.{Control>}{Enter}{/Control}");
  return ends;
}

test("an action that ends closes its dialog", async () => {
  (await send()).succeed();
  await waitFor(() => expect(screen.queryByRole("dialog")).toBeNull());
});

test("an action that ends late leaves a later dialog open", async () => {
  const { succeed } = await send();
  await userEvent.keyboard("{Escape}");
  await userEvent.click(screen.getByText("Write"));
  await act(async () => {
    succeed();
    await new Promise((resolve) => setTimeout(resolve));
  });
  expect(screen.queryByRole("dialog")).not.toBeNull();
});

test("an action that fails after its dialog was closed says so in a notice", async () => {
  const { fail } = await send();
  await userEvent.keyboard("{Escape}");
  fail("The disk is full.");
  expect((await screen.findByRole("alert")).textContent).toContain("The disk is full.");
});
