import { act, renderHook, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Comment, RunId } from "../../backend";
import { artifact, detail, trip } from "../../testing/samples";
import { show } from "../../testing/show";
import { Artifacts } from "../artifacts/Artifacts";
import { unsentCount, useDrafts } from "./useDrafts";

const id: RunId = { root: "/shop", name: "add-login" };

function Plan() {
  return <Artifacts id={id} run={detail({ trip: trip({ artifacts: [artifact("design", 1, "constructor")] }) })} />;
}

function storeDrafts(about: string, comments: Comment[]): void {
  localStorage.setItem(`drafts\n${about}\n/shop\nadd-login`, JSON.stringify(comments.map((it, id) => ({ ...it, id }))));
}

const comment = (on: string, text: string): Comment => ({ on, lines: null, quote: null, text });

const press = (label: string, index: number): Promise<void> =>
  userEvent.click(screen.getAllByLabelText(label)[index] as HTMLElement);

test("an edit stays with its draft when an earlier one is deleted, and Escape keeps its words", async () => {
  storeDrafts(
    "plan",
    ["One", "Two", "Three"].map((text) => comment("design-v1", text)),
  );
  const { container } = show(<Plan />);
  await press("Edit the comment", 1);
  await userEvent.type(screen.getByLabelText("Comment on design-v1"), " more");
  await press("Delete the comment", 0);
  await userEvent.type(screen.getByLabelText("Comment on design-v1"), "{Escape}");

  expect([...container.querySelectorAll(".draft p")].map((it) => it.textContent)).toEqual(["Two more", "Three"]);
});

test("an edit outlasts leaving the tab", async () => {
  storeDrafts("plan", [comment("design-v1", "One")]);
  const { unmount } = show(<Plan />);
  await press("Edit the comment", 0);
  await userEvent.type(screen.getByLabelText("Comment on design-v1"), " more");
  unmount();
  show(<Plan />);

  expect(screen.getByLabelText("Comment on design-v1")).toHaveProperty("value", "One more");
});

test("a comment counts as unsent from its first word, while its editor is still open", () => {
  const { result } = renderHook(() => useDrafts(id, "code"));
  act(() => result.current.begin(comment("a.ts", "")));
  expect(unsentCount(id)).toBe(0);

  act(() => result.current.type(0, "Do not merge this"));
  expect(unsentCount(id)).toBe(1);
});

test("drafts are sent without their ids, and kept if that fails", async () => {
  const [one, two] = [comment("a.ts", "One"), comment("a.ts", "Two")];
  storeDrafts("code", [one, two]);
  const { result } = renderHook(() => useDrafts(id, "code"));
  const deliver = vi.fn().mockRejectedValueOnce(new Error("Refused")).mockResolvedValue(null);

  await expect(result.current.send(deliver)).rejects.toThrow("Refused");
  await act(() => result.current.send(deliver));
  expect(deliver).toHaveBeenLastCalledWith([one, two]);
  expect(result.current.comments).toEqual([]);
});

test("words that are typed while a comment is on its way are kept", async () => {
  storeDrafts("code", [comment("a.ts", "One"), comment("a.ts", "Two")]);
  const { result } = renderHook(() => useDrafts(id, "code"));

  await act(() => result.current.send(async () => result.current.type(1, "Two, and more")));
  expect(result.current.comments.map(({ text }) => text)).toEqual(["Two, and more"]);
});
