import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { type ChangedFile, type Changes, commands, type RunId } from "../../backend";
import { hasCode } from "../../backend/problem";
import { NET_MS, refresh, repositoryKey } from "../../backend/queries";
import { notify } from "../../components/notices";

interface Review {
  changes: Changes | undefined;
  error: unknown;
  retry(): unknown;
  setSeen(file: ChangedFile, seen: boolean): void;
}

/** A run's changed files. Leaving the view records how far the person has looked. */
export function useChanges({ root, name }: RunId, sinceLook: boolean): Review {
  const client = useQueryClient();
  const queryKey = [...repositoryKey(root), "changes", name, sinceLook];
  const { data, error, refetch } = useQuery({
    queryKey,
    queryFn: () => commands.changes(root, name, sinceLook),
    placeholderData: keepPreviousData,
    refetchInterval: NET_MS,
    gcTime: 0,
  });

  const looked = useRef<string>(undefined);
  useEffect(() => {
    looked.current = data?.to;
  }, [data?.to]);
  useEffect(
    () => () => {
      if (!looked.current) return;
      commands.markLooked(root, name, looked.current).catch((problem) => {
        // The view also closes because its run was discarded.
        if (!hasCode(problem, "not-found")) notify(problem);
      });
    },
    [root, name],
  );

  const mark = useMutation({
    mutationFn: ({ path, content, seen }: ChangedFile) => commands.markSeen(root, name, path, content, seen),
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
