import { screen, waitFor, within } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import { fake } from "../../testing/engine";
import { show } from "../../testing/show";
import { NightDialog } from "../backlog/NightDialog";
import { Consent } from "./Consent";
import { RefusedList } from "./RefusedList";

test("one click grants one refusal, for the scope on its button", async () => {
  const refused = ["a.example", "<b>.example"].map((value) => ({
    grant: { key: "hosts" as const, value },
    text: `the host ${value}`,
    asked: value !== "a.example",
  }));
  const grant = fake("grant").mockResolvedValue(true);
  show(<RefusedList id={{ root: "/shop", name: "greet" }} refused={refused} />);

  const [first] = screen.getAllByRole("listitem");
  expect(first.textContent).toContain("the host <b>.example");
  await userEvent.click(within(first).getByText("This repository"));
  expect(grant).toHaveBeenCalledWith({
    folder: "/shop",
    run: "greet",
    grants: [refused[1].grant],
    scope: "repository",
  });
});

test("an agreement names just what was on the screen, and then the question goes", async () => {
  const widenings = fake("widenings").mockResolvedValue([{ text: "For all: reading /data", digest: "abc" }]);
  const trust = fake("trust").mockResolvedValue(null);
  const { container } = show(<Consent root="/shop" />);
  await screen.findByText("For all: reading /data");

  widenings.mockResolvedValue([]);
  await userEvent.click(screen.getByText("Agree"));
  expect(trust).toHaveBeenCalledWith({ folder: "/shop", digests: ["abc"] });
  await waitFor(() => expect(container.textContent).toBe(""));
});

test("the backlog cannot be run until the user has agreed", async () => {
  const widenings = fake("widenings").mockResolvedValue([{ text: "For all: reading /data", digest: "abc" }]);
  fake("trust").mockResolvedValue(null);
  show(<NightDialog root="/shop" />);
  await screen.findByText("For all: reading /data");
  const run = screen.getByRole("button", { name: "Run the backlog" });
  expect(run).toHaveProperty("disabled", true);

  widenings.mockResolvedValue([]);
  await userEvent.click(screen.getByText("Agree"));
  await waitFor(() => expect(run).toHaveProperty("disabled", false));
});
