import { QueryClientProvider } from "@tanstack/react-query";
import { renderHook, waitFor } from "@testing-library/react";
import { beforeEach, expect, test, vi } from "vitest";
import { useQueue } from "../features/sidebar/useQueue";
import { summary } from "../testing/samples";
import { commands, type Listing } from ".";
import { createClient, readQueue, refresh, repositoryKey } from "./queries";

const shop = { root: "/shop", name: "shop", rehearsal: false };
const blog = { root: "/blog", name: "blog", rehearsal: false };
const early: Listing = { repository: shop, runs: [summary({ name: "early", status: "done" })] };

let client = createClient();

beforeEach(() => {
  client = createClient();
  vi.spyOn(commands, "repositories").mockResolvedValue([shop]);
  vi.spyOn(commands, "listRuns").mockResolvedValue([summary({ name: "late", status: "done" })]);
});

/** Mounts the queue, and returns the means to see its runs' names. */
function mount(): () => string[] {
  const { result } = renderHook(useQueue, {
    wrapper: ({ children }) => <QueryClientProvider client={client}>{children}</QueryClientProvider>,
  });
  return () => result.current.runs.map(({ id }) => id.name);
}

test("the first frame lists every repository, and reads only the runs that were not ready", async () => {
  vi.spyOn(commands, "firstListings").mockResolvedValue([early, { repository: blog, runs: null }]);
  await readQueue(client);
  expect(mount()()).toEqual(["early", "late"]);
  expect(vi.mocked(commands.listRuns).mock.calls).toEqual([["/blog"]]);
  expect(commands.repositories).not.toHaveBeenCalled();
});

test("a change right after the first listing is read", async () => {
  vi.spyOn(commands, "firstListings").mockResolvedValue([early]);
  await readQueue(client);
  const names = mount();
  await refresh(client, repositoryKey("/shop"));
  await waitFor(() => expect(names()).toEqual(["late"]));
});

test("a first listing that comes late does not replace a newer one", async () => {
  let arrive = (_: Listing[]) => {};
  vi.spyOn(commands, "firstListings").mockReturnValue(new Promise((resolve) => (arrive = resolve)));
  const reading = readQueue(client);
  const names = mount();
  await waitFor(() => expect(names()).toEqual(["late"]));
  arrive([early]);
  await reading;
  expect(mount()()).toEqual(["late"]);
});

test("if the first listing fails, the views read for themselves", async () => {
  vi.spyOn(commands, "firstListings").mockRejectedValue("The disk is away.");
  await readQueue(client);
  const names = mount();
  await waitFor(() => expect(names()).toEqual(["late"]));
});
