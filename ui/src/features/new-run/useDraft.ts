import { useState } from "react";
import type { RepositoryInfo } from "../../backend";
import { useTyped } from "../../components/useTyped";
import { BLANK, type Draft } from "./draft";
import { useAttached } from "./useAttached";

type Stored = Omit<Draft, "files" | "agents"> & { agents: [string, string][]; root: string | null };

/** What a form has that makes sense in one repository only. */
const UNPLACED = { base: null, agents: [], lanes: null, workflow: null };

interface KeptDraft {
  root: string;
  draft: Draft;
  setRoot(root: string): void;
  change(part: Partial<Draft>): void;
  forget(): void;
}

/** The form of a new run, which stays as it was typed until the run has started. */
export function useDraft(repositories: RepositoryInfo[], usualRoot: string): KeptDraft {
  const { fields, change, forget } = useTyped<Stored>("new run", { ...BLANK, agents: [], root: null });
  const [files, setFiles] = useAttached();
  const isPlaced = fields.instruction !== "" && repositories.some(({ root }) => root === fields.root);
  const [root, setRoot] = useState(isPlaced && fields.root ? fields.root : usualRoot);
  const stored = fields.root === root ? fields : { ...fields, ...UNPLACED };

  return {
    root,
    draft: { ...stored, agents: new Map(stored.agents), files },
    setRoot: (chosen) => {
      setRoot(chosen);
      change({ ...UNPLACED, root: chosen });
    },
    change: ({ files, agents, ...rest }) => {
      if (files) setFiles(files);
      change({ ...(fields.root !== root && UNPLACED), ...rest, ...(agents && { agents: [...agents] }), root });
    },
    forget: () => {
      setFiles([]);
      forget();
    },
  };
}
