import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "./Home";

function corpus(): string {
  const folder = process.env.TRIPDECK_CORPUS;
  if (!folder) throw new Error("Set TRIPDECK_CORPUS to the folder of real trips and mailboxes.");
  return folder;
}

/** A repository that holds every trip of the corpus, which other tools wrote. */
export function corpusRepository(home: Home): { folder: string; names: string[] } {
  const folder = home.repository("corpus");
  cpSync(join(corpus(), "trips"), join(folder, ".workaholic/trips"), { recursive: true });
  return { folder, names: readdirSync(join(corpus(), "trips")) };
}

/** A repository that holds every mailbox of the corpus, which the original tools wrote. */
export function mailboxRepository(home: Home): { folder: string; names: string[] } {
  const mailboxes = join(corpus(), "mailboxes");
  const folder = home.repository("mailboxes");
  const names = readdirSync(mailboxes);
  for (const name of names) cpSync(join(mailboxes, name), join(folder, `loop-${name}`), { recursive: true });
  return { folder, names: names.map((name) => `loop-${name}`) };
}
