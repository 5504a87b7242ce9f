import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { commands } from "../backend";
import { show } from "../testing/show";
import { Markdown } from "./Markdown";

test("raw HTML, images and unsafe links stay text", () => {
  const text =
    "<script>alert(1)</script>\n\n<img src=x> ![chart](https://example.invalid/c.png) [go](javascript:x) [f](file:///a)";
  const { container } = show(<Markdown text={text} />);
  expect(container.querySelector("script, img, a, [role=link]")).toBeNull();
  expect(container.textContent).toContain("<script>alert(1)</script>");
  expect(container.textContent).toContain("Image not loaded: chart");
});

test("a web link opens outside, and only when chosen", async () => {
  const open = vi.spyOn(commands, "openLink").mockResolvedValue(null);
  show(<Markdown text="See [the guide](https://example.invalid/guide)." />);
  expect(open).not.toHaveBeenCalled();
  await userEvent.click(screen.getByRole("link", { name: "the guide" }));
  expect(open).toHaveBeenCalledExactlyOnceWith("https://example.invalid/guide");
});

test("fields keep their lines, and wrapped prose does not", () => {
  const { container } = show(
    <Markdown text={"**Decision**: Escalate\n**Concern:** one that\nwraps, and is\n**bold**"} />,
  );
  expect(container.querySelectorAll("br")).toHaveLength(1);
});
