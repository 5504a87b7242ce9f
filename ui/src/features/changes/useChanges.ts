import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { type ChangedFile, type Changes, call, type RunId } from "../../backend";
import { hasCode } from "../../backend/problem";
import { refresh, runQueriesKey } from "../../backend/queries";
import { notify } from "../../components/notices";

interface Review {
  changes: Changes | undefined;
  error: unknown;
  retry(): unknown;
  setSeen(file: ChangedFile, seen: boolean): void;
}

/** A run's changed files. Leaving the view records how far the user has looked. */
export function useChanges({ root, name }: RunId, sinceLook: boolean): Review {
  const client = useQueryClient();
  const queryKey = [...runQueriesKey({ root, name }), "changes", sinceLook];
  const { data, error, refetch } = useQuery({
    queryKey,
    queryFn: () => call("changes", { folder: root, run: name, since_look: sinceLook }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

  const looked = useRef<string>(undefined);
  useEffect(() => {
    looked.current = data?.to;
  }, [data?.to]);
  useEffect(
    () => () => {
      if (!looked.current) return;
      call("mark_looked", { folder: root, run: name, commit: looked.current }).catch((problem) => {
        // The view also closes because its run was discarded.
        if (!hasCode(problem, "not-found")) notify(problem);
      });
    },
    [root, name],
  );

  const mark = useMutation({
    mutationFn: ({ path, content, seen }: ChangedFile) =>
      call("mark_seen", { folder: root, run: name, path, content, seen }),
    onError: notify,
    onSettled: () => refresh(client, queryKey),
  });
  const setSeen = (marked: ChangedFile, seen: boolean): void => {
    // Shown at once, so that a quick hand on the keys never waits for the disk.
    client.setQueryData<Changes>(
      queryKey,
      (old) =>
        old && { ...old, files: old.files.map((file) => (file.path === marked.path ? { ...file, seen } : file)) },
    );
    mark.mutate({ ...marked, seen });
  };
  return { changes: data, error, retry: refetch, setSeen };
}
