import { readStored, useStored } from "./useStored";

export interface Typed<Fields> {
  fields: Fields;
  change(part: Partial<Fields>): void;
  /** For when it has been sent. */
  forget(): void;
}

/** A form's fields, which outlast its dialog and the window. Only those that the user has changed are kept. */
export function useTyped<Fields extends object>(key: string, blank: Fields): Typed<Fields> {
  const [changed, store] = useStored<Partial<Fields>>(`typed ${key}`);
  return {
    fields: { ...blank, ...changed },
    change: (part) => store({ ...readStored<Partial<Fields>>(`typed ${key}`), ...part }),
    forget: () => store(null),
  };
}
