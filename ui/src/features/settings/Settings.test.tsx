import { cleanup, screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { beforeEach, expect, test } from "vitest";
import type { SettingsView } from "../../backend";
import { fake } from "../../testing/engine";
import { settings } from "../../testing/samples";
import { show } from "../../testing/show";
import { Settings } from "./Settings";

beforeEach(() => {
  const suggestions = { checks: [], setup: null, copy: [] };
  const view: SettingsView = { path: "/shop/tripdeck.toml", exists: true, settings: settings(), suggestions };
  fake("settings").mockResolvedValue(view);
  fake("user_settings").mockResolvedValue(view);
  fake("diagnose").mockReturnValue(new Promise(() => {}));
});

async function writable(): Promise<HTMLTextAreaElement> {
  await screen.findByText("Save");
  return document.querySelector("[name=writable]") as HTMLTextAreaElement;
}

test("the team's and the person's edits each wait until they are saved", async () => {
  const save = fake("save_settings").mockResolvedValue(null);
  show(<Settings root="/shop" />);
  await userEvent.type(await writable(), "/team");
  await userEvent.click(screen.getByText("Mine"));
  await userEvent.type(await writable(), "/mine");
  screen.getByText(/Your edits to the team's settings are not saved yet/);

  await userEvent.click(screen.getByText("The team's"));
  expect((await writable()).value).toBe("/team");
  await userEvent.click(screen.getByText("Save"));
  await waitFor(() => expect(screen.getByRole("status").textContent).toMatch(/^Saved\..*your own settings/));
  expect(save).toHaveBeenCalledWith({ folder: "/shop", before: settings(), after: settings({ writable: ["/team"] }) });
  await userEvent.click(screen.getByText("Mine"));
  expect((await writable()).value).toBe("/mine");
});

test("an edit outlasts the page, in its own repository only, until it is discarded", async () => {
  const open = (root: string): Promise<HTMLTextAreaElement> => {
    cleanup();
    show(<Settings root={root} />);
    return writable();
  };
  await userEvent.type(await open("/shop"), "/team");
  expect((await open("/bakery")).value).toBe("");
  expect((await open("/shop")).value).toBe("/team");
  await userEvent.click(screen.getByText("Discard"));
  expect((await open("/shop")).value).toBe("");
});
