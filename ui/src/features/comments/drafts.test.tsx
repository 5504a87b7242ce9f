import { act, fireEvent, renderHook, screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Comment, RunId } from "../../backend";
import type { Diff } from "../../code/diff";
import { artifact, detail, trip } from "../../testing/samples";
import { show } from "../../testing/show";
import { Artifacts } from "../artifacts/Artifacts";
import { DiffView } from "../changes/DiffView";
import { useDrafts } from "./useDrafts";

const id: RunId = { root: "/shop", name: "add-login" };

const DIFF: Diff = {
  lines: Array.from({ length: 500 }, (_, at) => ({
    kind: "added",
    old: null,
    new: at + 1,
    distant: false,
    tokens: [],
  })),
  pairs: [],
  whole: true,
};

function Code() {
  const drafts = useDrafts(id, "code");
  return <DiffView path="a.ts" diff={DIFF} layout="unified" findings={[]} drafts={drafts} writable target={null} />;
}

function Plan() {
  return <Artifacts id={id} run={detail()} trip={trip({ artifacts: [artifact("design", 1, "constructor")] })} />;
}

function storeDrafts(about: string, comments: Comment[]): void {
  localStorage.setItem(`drafts\n${about}\n/shop\nadd-login`, JSON.stringify(comments.map((it, id) => ({ ...it, id }))));
}

const comment = (on: string, text: string): Comment => ({ on, lines: null, quote: null, text });

const press = (label: string, index: number): Promise<void> =>
  userEvent.click(screen.getAllByLabelText(label)[index] as HTMLElement);

test.each([
  { about: "plan", on: "design-v1", View: Plan },
  { about: "code", on: "a.ts", View: Code },
])("an edit stays with its draft on the $about when an earlier one is deleted", async ({ about, on, View }) => {
  storeDrafts(about, [comment(on, "One"), comment(on, "Two"), comment(on, "Three")]);
  const { container } = show(<View />);
  await press("Edit the comment", 1);
  await userEvent.type(screen.getByRole("textbox"), " more");
  await press("Delete the comment", 0);
  await userEvent.click(screen.getByText("Save comment"));
  expect([...container.querySelectorAll(".draft p")].map((it) => it.textContent)).toEqual(["Two more", "Three"]);
});

test("an edit outlasts scrolling its line out of the diff", async () => {
  vi.spyOn(Element.prototype, "clientHeight", "get").mockReturnValue(400);
  vi.spyOn(Element.prototype, "scrollHeight", "get").mockReturnValue(10_000);
  vi.spyOn(HTMLElement.prototype, "offsetHeight", "get").mockReturnValue(20);
  storeDrafts("code", [{ ...comment("a.ts", "One"), lines: [1, 1] }]);
  show(<Code />);
  await press("Edit the comment", 0);
  await userEvent.type(screen.getByRole("textbox"), " more");
  fireEvent.scroll(screen.getByLabelText("Diff"), { target: { scrollTop: 5000 } });
  expect(screen.queryByRole("textbox")).toBeNull();
  fireEvent.scroll(screen.getByLabelText("Diff"), { target: { scrollTop: 0 } });
  expect(screen.getByRole("textbox")).toHaveProperty("value", "One more");
});

test("an edit outlasts leaving the tab", async () => {
  storeDrafts("plan", [comment("design-v1", "One")]);
  const { unmount } = show(<Plan />);
  await press("Edit the comment", 0);
  await userEvent.type(screen.getByRole("textbox"), " more");
  unmount();
  show(<Plan />);
  expect(screen.getByRole("textbox")).toHaveProperty("value", "One more");
});

test("drafts are sent without their ids, and kept if that fails", async () => {
  const [one, two, three] = [comment("a.ts", "One"), comment("a.ts", "Two"), comment("a.ts", "Three")];
  storeDrafts("code", [one, two]);
  const { result } = renderHook(() => useDrafts(id, "code"));
  act(() => result.current.rewrite(0, null));
  act(() => result.current.add(three));
  expect(result.current.comments.map((draft) => draft.id)).toEqual([1, 2]);

  const deliver = vi.fn().mockRejectedValueOnce(new Error("Refused")).mockResolvedValue(null);
  await expect(result.current.send(deliver)).rejects.toThrow("Refused");
  await act(() => result.current.send(deliver));
  expect(deliver).toHaveBeenLastCalledWith([two, three]);
  expect(result.current.comments).toEqual([]);
});
