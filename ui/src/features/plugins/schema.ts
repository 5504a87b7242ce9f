import { linesOf } from "../settings/form";

interface Property {
  type?: "boolean" | "integer" | "number" | "string" | "array" | "object";
  description?: string;
  default?: unknown;
  enum?: string[];
}

interface Schema {
  properties?: Record<string, Property>;
  required?: string[];
  "x-order"?: string[];
}

export interface Setting extends Property {
  name: string;
  required: boolean;
}

/** A list under each of some names, both as typed. */
export type Lists = [name: string, lines: string][];

/** A setting as it is typed: numbers and lists are text until they are saved. */
export type Typed = boolean | string | Lists;
export type Values = ReadonlyMap<string, Typed>;

/** The settings of a plugin's JSON Schema, in the order that its author gave them. */
export function settingsOf(schema: string): Setting[] {
  const { properties = {}, required = [], "x-order": order = [] }: Schema = JSON.parse(schema);
  return [...new Set([...order, ...Object.keys(properties)])].flatMap((name) =>
    Object.hasOwn(properties, name) ? [{ ...properties[name], name, required: required.includes(name) }] : [],
  );
}

const toLines = (value: unknown): string => [value ?? []].flat().join("\n");

/** A value of the wrong type, which somebody wrote into the file, is shown as nearly as it can be. */
function toTyped({ type }: Setting, value: unknown): Typed {
  if (type === "boolean") return value === true;
  if (type !== "object") return toLines(value);
  return Object.entries(typeof value === "object" ? (value ?? {}) : {}).map(([name, list]) => [name, toLines(list)]);
}

export function toValues(settings: Setting[], json: string): Values {
  const saved = new Map(Object.entries(JSON.parse(json)));
  return new Map(settings.map((it) => [it.name, toTyped(it, saved.get(it.name) ?? it.default)]));
}

function fromTyped({ type }: Setting, typed: Typed): unknown {
  if (typeof typed === "boolean") return typed;
  if (typeof typed !== "string") {
    return Object.fromEntries(
      typed.filter(([name]) => name.trim()).map(([name, lines]) => [name.trim(), linesOf(lines)]),
    );
  }
  if (type === "array") return linesOf(typed);
  if (type === "integer" || type === "number") return typed.trim() ? Number(typed) : undefined;
  return typed;
}

/** What is at its default is left out, so that it follows the plugin's next version. */
export function toJson(settings: Setting[], values: Values): string {
  const entries = settings.flatMap((it) => {
    const untouched = toTyped(it, it.default);
    const value = fromTyped(it, values.get(it.name) ?? untouched);
    const isDefault = JSON.stringify(value) === JSON.stringify(fromTyped(it, untouched));
    return isDefault && !it.required ? [] : [[it.name, value]];
  });
  return JSON.stringify(Object.fromEntries(entries));
}

/** What could not even be sent. The engine and the plugin judge the rest. */
export function faultOf({ type, required }: Setting, typed: Typed | undefined): string | undefined {
  if (Array.isArray(typed)) {
    const names = typed.filter((row) => row.join("").trim()).map(([name]) => name.trim());
    if (names.includes("")) return "Each list needs a name.";
    return new Set(names).size < names.length ? "Two have the same name." : undefined;
  }
  if (typeof typed !== "string") return undefined;
  if (!typed.trim()) return required ? "This one is required." : undefined;
  if (type === "integer" && !Number.isSafeInteger(Number(typed))) return "Give a whole number.";
  return type === "number" && !Number.isFinite(Number(typed)) ? "Give a number." : undefined;
}
