import { get, set } from "idb-keyval";
import { useEffect, useState } from "react";
import type { Upload } from "../../backend";
import { notify } from "../../components/notices";

const KEY = "new run attachments";
const NONE: Upload[] = [];

/** A new run's attachments, which outlast the window. They are too large for the storage that its words are in. */
export function useAttached(): [files: Upload[], store: (files: Upload[]) => void] {
  const [files, setFiles] = useState<Upload[] | null>(null);

  useEffect(() => {
    get<Upload[]>(KEY).then((stored) => setFiles((chosen) => chosen ?? stored ?? NONE), notify);
  }, []);

  const store = (chosen: Upload[]): void => {
    setFiles(chosen);
    set(KEY, chosen).catch(notify);
  };

  return [files ?? NONE, store];
}
