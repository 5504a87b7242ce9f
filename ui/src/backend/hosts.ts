import { createContext, useContext, useSyncExternalStore } from "react";
import { commands, type HostState } from ".";

/** The host of a root such as `box:/srv/shop`. A path of this machine has none. */
export function hostOf(root: string | null | undefined): string | null {
  const isWindowsPath = /^([a-z]:|\\\\)/i.test(root ?? "") && navigator.userAgent.includes("Windows");
  return isWindowsPath ? null : (/^([^/:]+):/.exec(root ?? "")?.[1] ?? null);
}

export function isRemote(root: string): boolean {
  return hostOf(root) !== null;
}

let hosts: HostState[] = [];
/** Counts the events, since an answer that was asked for before one may be older than it. */
let changes = 0;
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function setHosts(next: HostState[]): void {
  hosts = next;
  for (const listener of listeners) listener();
}

export function knownHosts(): HostState[] {
  return hosts;
}

/** Asks the shell, which answers without any host's help. */
export async function readHosts(): Promise<void> {
  const before = changes;
  const read = await commands.hosts();
  if (changes === before) setHosts(read);
  else await readHosts();
}

export function noteHost(state: HostState): void {
  changes += 1;
  const index = hosts.findIndex(({ name }) => name === state.name);
  if (index >= 0) setHosts(hosts.with(index, state));
  // It is new in the settings, or this is the last word of one that was removed. The settings may also be unreadable.
  else readHosts().catch(() => setHosts([...hosts.filter(({ name }) => name !== state.name), state]));
}

export function lostHost(name: string | null): HostState | undefined {
  return hosts.find((host) => host.name === name && host.status === "unreachable");
}

export function useHosts(): HostState[] {
  return useSyncExternalStore(subscribe, knownHosts);
}

/** The state of a host, while it is unreachable. */
export function useLostHost(name: string | null): HostState | undefined {
  return useSyncExternalStore(subscribe, () => lostHost(name));
}

/** The host that a page or a dialog acts on. */
export const OnHost = createContext<string | null>(null);

export function useHost(): string | null {
  return useContext(OnHost);
}
