import type { AgentSetting, Settings } from "../../backend";

const COUNTS = ["attempts", "coding_iterations", "rollbacks", "ticket_cycles"] as const;
type Typed = (typeof COUNTS)[number] | "budget_usd" | "setup" | "run" | "copy" | "link" | "writable";

/** The settings as they are typed: numbers and lists are text until they are saved. */
export type SettingsForm = Omit<Settings, Typed> & Record<Typed, string>;
export type Faults = Partial<Record<keyof Settings, string>>;

export interface SectionProps {
  form: SettingsForm;
  faults: Faults;
  onChange(part: Partial<SettingsForm>): void;
}

export function toForm(settings: Settings): SettingsForm {
  return {
    ...settings,
    attempts: String(settings.attempts),
    coding_iterations: String(settings.coding_iterations),
    rollbacks: String(settings.rollbacks),
    ticket_cycles: String(settings.ticket_cycles),
    budget_usd: settings.budget_usd?.toString() ?? "",
    setup: settings.setup ?? "",
    run: settings.run ?? "",
    copy: settings.copy.join("\n"),
    link: settings.link.join("\n"),
    writable: settings.writable.join("\n"),
  };
}

export function linesOf(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}

export const filled = <Entry extends { name: string; command: string }>(entries: Entry[]): Entry[] =>
  entries
    .filter(({ name, command }) => name.trim() || command.trim())
    .map((entry) => ({ ...entry, name: entry.name.trim() }));

/** An edit that an earlier version stored has none, and leaves the file's as they are. */
export function withVariables(agents: AgentSetting[]): AgentSetting[] {
  return agents.map(({ env = [], ...agent }) => ({ ...agent, env }));
}

export function toSettings(form: SettingsForm): Settings {
  return {
    ...form,
    agents: withVariables(filled(form.agents)),
    checks: filled(form.checks),
    attempts: Number(form.attempts),
    coding_iterations: Number(form.coding_iterations),
    rollbacks: Number(form.rollbacks),
    ticket_cycles: Number(form.ticket_cycles),
    budget_usd: form.budget_usd.trim() ? Number(form.budget_usd) : null,
    setup: form.setup.trim() ? form.setup : null,
    run: form.run.trim() ? form.run : null,
    copy: linesOf(form.copy),
    link: linesOf(form.link),
    writable: linesOf(form.writable),
  };
}

/** What could not even be sent. The engine judges the rest, as it would the file. */
export function faultsOf(form: SettingsForm): Faults {
  const faults: Faults = {};
  for (const key of COUNTS) {
    if (!/^\d{1,6}$/.test(form[key].trim())) faults[key] = "Give a whole number.";
  }
  const budget = Number(form.budget_usd);
  if (form.budget_usd.trim() && !(budget > 0 && Number.isFinite(budget))) faults.budget_usd = "Give an amount above 0.";
  for (const key of ["agents", "checks"] as const) {
    const fault = commandsFault(form[key]);
    if (fault) faults[key] = fault;
  }
  return faults;
}

export function commandsFault(rows: { name: string; command: string }[]): string | undefined {
  const entries = filled(rows);
  if (entries.some(({ name, command }) => !name || !command.trim())) return "Each needs a name and a command.";
  return new Set(entries.map(({ name }) => name)).size < entries.length ? "Two have the same name." : undefined;
}
