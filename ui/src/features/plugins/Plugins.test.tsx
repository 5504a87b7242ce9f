import { act, screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { commands, drops, type PluginEntry, type PluginVersion } from "../../backend";
import { show } from "../../testing/show";
import { Plugins } from "./Plugins";

const ADDRESS = "https://example.invalid/guard.wasm";
const READ = { name: "read-files", description: "Read tracked files." };

function version(digest: string, capabilities = [READ]): PluginVersion {
  const manifest = {
    name: "guard",
    version: digest,
    description: "<b>Guards</b>",
    validator: true,
    role_policy: false,
  };
  return { digest, size: 1000, source: ADDRESS, manifest: { ...manifest, capabilities, schema: "{}" } };
}

/** Shows the view with one plugin, which the team has pinned at the digest `a`. */
async function open(installed: PluginVersion | null, offered: PluginVersion) {
  const table = { settings: "{}", source: ADDRESS, sha256: "a" };
  const entry: PluginEntry = { name: "guard", installed, offered: null, table, problem: null };
  vi.spyOn(commands, "plugins").mockResolvedValue([entry]);
  vi.spyOn(commands, "listRuns").mockResolvedValue([]);
  const offer = { plugin: offered, replaces: installed, new_capabilities: [READ] };
  const spies = {
    listen: vi.spyOn(drops, "listen").mockResolvedValue(() => {}),
    inspect: vi.spyOn(commands, "inspectPlugin").mockResolvedValue(offer),
    install: vi.spyOn(commands, "installPlugin").mockResolvedValue(null),
    upgrade: vi.spyOn(commands, "upgradePlugin").mockResolvedValue(null),
  };
  show(<Plugins repository={{ root: "/shop", name: "shop", rehearsal: false }} />);
  await screen.findByText("Add a plugin");
  return spies;
}

test("a plugin of the team that is missing is fetched by its digest, and installed only after consent", async () => {
  const { inspect, install, upgrade } = await open(null, version("a"));
  await userEvent.click(screen.getByText("Install missing (1)"));
  const agree = await screen.findByText("Agree and install");
  expect(inspect).toHaveBeenCalledWith("/shop", ADDRESS, "a");
  expect(screen.getByRole("dialog").textContent).toMatch(/<b>Guards<\/b>.*Read tracked files/);
  expect(install).not.toHaveBeenCalled();
  await userEvent.click(agree);
  await waitFor(() => expect(install).toHaveBeenCalledWith("a"));
  expect(upgrade).not.toHaveBeenCalled();
});

test("a dropped file that is another version names what it newly asks for, and moves the repository to it", async () => {
  const { listen, inspect, upgrade } = await open(version("a", []), version("b"));
  act(() => listen.mock.lastCall?.[0](["/downloads/guard.wasm"]));
  const agree = await screen.findByText("Agree and upgrade");
  expect(inspect).toHaveBeenCalledWith("/shop", "/downloads/guard.wasm", null);
  expect(screen.getByRole("dialog").textContent).toMatch(/New: read-files.*It replaces version a/);
  await userEvent.click(agree);
  await waitFor(() => expect(upgrade).toHaveBeenCalledWith("/shop", "b"));
});

test("an address is not fetched without its digest", async () => {
  const { inspect } = await open(version("a"), version("b"));
  await userEvent.click(screen.getByText("Add a plugin"));
  await userEvent.keyboard(`${ADDRESS}{Enter}`);
  expect(screen.getByText("Continue")).toHaveProperty("disabled", true);
  expect(inspect).not.toHaveBeenCalled();
});
