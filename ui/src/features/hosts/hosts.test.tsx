import { act, screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { afterEach, expect, test, vi } from "vitest";
import { useSafetyNet } from "../../app/useSafetyNet";
import { commands, type HostState, type RepositoryInfo, type RunSummary } from "../../backend";
import { follow } from "../../backend/follow";
import { hostOf, OnHost, setHosts } from "../../backend/hosts";
import { lastKnownQuery } from "../../backend/lastKnown";
import { createClient, NET_MS, readQueue, refreshHost } from "../../backend/queries";
import { useAction } from "../../backend/useAction";
import { NoticeList } from "../../components/NoticeList";
import { fake, held } from "../../testing/engine";
import { allowed, at, detail, problem, summary } from "../../testing/samples";
import { show } from "../../testing/show";
import { TryoutPanel } from "../hands-on/TryoutPanel";
import { InstallDialog } from "../plugins/InstallDialog";
import { RunHeader } from "../run/RunHeader";
import { RunPage } from "../run/RunPage";
import { callsFor } from "../sidebar/calls";
import { PauseAll } from "../sidebar/PauseAll";
import { toQueue } from "../sidebar/queue";
import { Sidebar } from "../sidebar/Sidebar";
import { useQueue } from "../sidebar/useQueue";
import { AddHostDialog } from "./AddHostDialog";
import { LostHost } from "./LostHost";

const LOCAL: RepositoryInfo = { root: "/blog", name: "blog", host: null, rehearsal: false };
const REMOTE: RepositoryInfo = { root: "box:/srv/shop", name: "shop", host: "box", rehearsal: false };
const id = { root: REMOTE.root, name: "add-login" };
const UNREACHABLE = problem({ code: "unreachable", message: "ssh: No route to <b>host</b>." });

function hostIs(status: HostState["status"]): void {
  const cause = status === "unreachable" ? UNREACHABLE : null;
  act(() => setHosts([{ name: "box", command: ["ssh", "box"], status, last_heard: at(60), problem: cause }]));
}

const button = (name: string | RegExp): HTMLButtonElement => screen.getByRole("button", { name });

afterEach(() => void vi.useRealTimers());

/** Shows the sidebar, with one local run and whatever the host answers. */
async function showSidebar(fromHost: () => Promise<RunSummary[]>, client = createClient()) {
  const onEvent = follow(client);
  fake("repositories").mockResolvedValue([LOCAL, REMOTE]);
  const list = fake("list_runs").mockImplementation(async ({ folder }) =>
    folder === LOCAL.root ? [summary({ name: "at-home", status: "done" })] : fromHost(),
  );
  const one = fake("listed_run");
  vi.spyOn(Element.prototype, "clientHeight", "get").mockReturnValue(600);
  vi.spyOn(HTMLElement.prototype, "offsetHeight", "get").mockReturnValue(44);

  function Page() {
    const queue = useQueue();
    const local = useAction(async () => {});
    useSafetyNet(queue, onEvent);
    return (
      <>
        <Sidebar queue={queue} />
        <button type="button" onClick={() => local.mutate()}>
          {queue.loading ? "loading" : local.status}
        </button>
      </>
    );
  }
  await readQueue(client);
  show(<Page />, client);
  await screen.findByText("at-home");
  return { onEvent, one, asked: () => list.mock.calls.filter(([{ folder }]) => folder === REMOTE.root).length };
}

test("only a root with a host's name before it is remote", () => {
  const roots = ["box:/srv/shop", "box:~/shop", "box:\\odd", "/srv/a:b", "~/a:b", ""];
  expect(roots.map(hostOf)).toEqual(["box", "box", "box", null, null, null]);
});

test("on Windows a drive is no host", () => {
  expect(hostOf("c:/shop")).toBe("c");
  vi.spyOn(navigator, "userAgent", "get").mockReturnValue("Mozilla/5.0 (Windows NT 10.0; Win64; x64)");
  const roots = ["C:\\shop", "c:/shop", "\\\\?\\C:\\shop", "wsl:/srv/shop"];
  expect(roots.map(hostOf)).toEqual([null, null, null, "wsl"]);
});

test("a host that does not answer holds up neither the list nor a local action", async () => {
  hostIs("connecting");
  await showSidebar(() => held<RunSummary[]>().promise);
  await userEvent.click(button("idle"));
  await screen.findByText("success");
});

test("a lost host's rows from the last window are marked as old, and are no failure", async () => {
  const runs = new Map([[REMOTE.root, [summary({ status: "running" })]]]);
  const client = createClient();
  client.setQueryData(lastKnownQuery().queryKey, runs);
  hostIs("unreachable");
  await showSidebar(() => Promise.reject(UNREACHABLE), client);
  expect((await screen.findByText("add-login")).textContent).toMatch(/was planning · box:shop/);
  expect(screen.queryByRole("alert")).toBeNull();
});

test("a host's rows are patched from what it sends, and no timer asks it", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  hostIs("connected");
  const { onEvent, one, asked } = await showSidebar(async () => [summary({ status: "running" })]);
  await screen.findByText("add-login");

  act(() => onEvent({ kind: "runs-changed", root: id.root, runs: [id.name] }));
  await act(async () => void vi.advanceTimersByTime(2 * NET_MS));
  act(() => onEvent({ kind: "listed", root: id.root, run: id.name, summary: summary({ status: "paused" }) }));
  await screen.findByText("paused · box:shop");
  expect(one).not.toHaveBeenCalled();
  expect(asked()).toBe(1);
});

test("a run's page keeps what it has while the host is lost, and reads again when it is back", async () => {
  const client = createClient();
  const running = detail({ summary: summary({ status: "running" }), actions: allowed("pause") });
  const read = fake("detail").mockResolvedValue(running);
  hostIs("connected");
  show(
    <OnHost value="box">
      <LostHost name="box" />
      <RunPage id={id} />
    </OnHost>,
    client,
  );
  await screen.findByRole("button", { name: "Pause" });

  read.mockRejectedValue(UNREACHABLE);
  hostIs("unreachable");
  await act(() => client.invalidateQueries());
  screen.getByText("Last known: Running");
  screen.getByText(UNREACHABLE.message);
  expect(button("Pause").disabled).toBe(true);
  expect(screen.queryByRole("alert")).toBeNull();

  read.mockResolvedValue(detail({ summary: summary({ status: "paused" }) }));
  hostIs("connected");
  await act(() => refreshHost(client, "box"));
  await screen.findByText("Paused");
});

test("a run's page shows the details that its host sends, for as long as it is open", async () => {
  const client = createClient();
  const follows = fake("follow_run").mockResolvedValue(null);
  fake("detail").mockResolvedValue(detail({ summary: summary({ status: "running" }) }));
  hostIs("connected");
  const { unmount } = show(<RunPage id={id} />, client);
  await screen.findByRole("heading", { name: id.name });

  const paused = detail({ summary: summary({ status: "paused" }) });
  act(() => follow(client)({ kind: "detailed", root: id.root, run: id.name, detail: paused }));
  await screen.findByText("Paused");
  unmount();
  expect(follows.mock.calls.map(([{ is_on }]) => is_on)).toEqual([true, false]);
});

test("a remote run offers its branch, and neither a terminal nor the file manager", async () => {
  show(<RunHeader id={id} run={detail({ summary: summary({ branch: "trip/a" }), actions: allowed("reveal") })} />);
  await userEvent.click(button("More actions on this run"));
  const items = screen.getAllByRole("menuitem").map(({ textContent }) => textContent);
  expect(items).toEqual(["Open in the editor", "Fetch the branch to this machine"]);
});

test("a host's product is forwarded only on a click, and the host's own address is never shown", async () => {
  const forward = vi.spyOn(commands, "tryoutAddress").mockResolvedValue("http://127.0.0.1:4100");
  const open = vi.spyOn(commands, "openLink").mockResolvedValue(null);
  const tryout = { running: true, started_at: at(1), url: "http://localhost:631/admin", log: "", failure: null };
  const { container } = show(<TryoutPanel id={id} tryout={tryout} />);
  expect(container.innerHTML).not.toContain("631");
  expect(forward).not.toHaveBeenCalled();

  await userEvent.click(button("Open it here"));
  await waitFor(() => expect(open.mock.calls).toEqual([["http://127.0.0.1:4100"]]));
});

test("Pause all reaches every machine, and names one that it missed", async () => {
  fake("pause_all");
  const call = vi.mocked(commands.call).mockImplementation(async (_, __, host) => host && Promise.reject(UNREACHABLE));
  hostIs("unreachable");
  show(
    <>
      <PauseAll />
      <NoticeList />
    </>,
  );
  await userEvent.click(button(/^Pause all/));
  await screen.findByText(/The runs on box may not be paused/);
  expect(call.mock.calls.map(([, , host]) => host)).toEqual([null, "box"]);
});

test("a plugin file of this machine is sent to the host, but a path that the host names is never read here", async () => {
  const file = { name: "rules.wasm", base64: "AA==" };
  const read = vi.spyOn(commands, "readAttachment").mockResolvedValue(file);
  const byPath = fake("inspect_plugin").mockRejectedValue(problem());
  fake("inspect_plugin_file").mockRejectedValue(problem());
  const origin = { source: "/home/me/rules.wasm", sha256: null };

  const { unmount } = show(<InstallDialog repository={REMOTE} entries={[]} first={origin} />);
  await waitFor(() => expect(byPath).toHaveBeenCalled());
  expect(read).not.toHaveBeenCalled();
  unmount();

  show(<InstallDialog repository={REMOTE} entries={[]} first={{ ...origin, isPicked: true }} />);
  await waitFor(() =>
    expect(commands.call).toHaveBeenCalledWith("inspect_plugin_file", { file, sha256: null, name: null }, "box"),
  );
});

test("a host's run that needs the user is announced here, since its runner cannot reach this desktop", () => {
  const runs = [summary({ own: true, status: "waiting", needs: "plan" })];
  const listed = [LOCAL.root, REMOTE.root];
  const queue = toQueue([LOCAL, REMOTE].map((repository) => ({ repository, runs })));
  const { calls } = callsFor({ listed, needs: new Map() }, queue, listed);
  expect(calls.map(({ body }) => body.split(": ")[0])).toEqual(["box:shop"]);
});

test("a host is added only under the command that was checked", async () => {
  vi.spyOn(commands, "checkHost").mockResolvedValue({ problem: null, can_copy: false, diagnosis: null });
  show(<AddHostDialog />);
  await userEvent.type(screen.getByLabelText("Name"), "box{Enter}");
  await screen.findByText("Add host");
  await userEvent.type(screen.getByLabelText("The command that leads there"), "wsl");
  expect(screen.queryByText("Add host")).toBeNull();
});

test("a host with an older Tripdeck that works can be added, or get this one", async () => {
  vi.spyOn(commands, "checkHost").mockResolvedValue({ problem: null, can_copy: true, diagnosis: null });
  const copy = vi.spyOn(commands, "copyToHost").mockResolvedValue(null);
  show(<AddHostDialog />);
  await userEvent.type(screen.getByLabelText("Name"), "box{Enter}");
  await screen.findByText("Add host");
  await userEvent.click(button("Copy Tripdeck to box"));
  expect(copy).toHaveBeenCalledWith("box", "");
});

test("a known host is checked again with its very words", async () => {
  const check = vi.spyOn(commands, "checkHost").mockResolvedValue({ problem: null, can_copy: false, diagnosis: null });
  const command = ["ssh", "-i", "/home/o'neil/my key", "box"];
  show(<AddHostDialog known={{ name: "box", command, status: "idle", last_heard: null, problem: null }} />);
  await userEvent.click(button("Check"));
  await screen.findByText("Save and connect");
  expect(check).toHaveBeenCalledWith("box", String.raw`ssh -i '/home/o'\''neil/my key' box`);
});
