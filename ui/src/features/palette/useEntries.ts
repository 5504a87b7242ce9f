import { useQuery } from "@tanstack/react-query";
import {
  AppWindow,
  ArchiveRestore,
  ArrowDownToLine,
  ArrowRight,
  ArrowUpToLine,
  Check,
  CodeXml,
  Drama,
  FileText,
  FolderOpen,
  GitBranch,
  GitMerge,
  GitPullRequest,
  Hand,
  History,
  House,
  Keyboard,
  type LucideIcon,
  MessageSquarePlus,
  MessageSquareWarning,
  Pause,
  PencilLine,
  Play,
  Plus,
  Puzzle,
  Settings,
  Square,
  SquareTerminal,
  StepForward,
  StickyNote,
  Trash2,
  Undo2,
  Vote,
  Waypoints,
} from "lucide-react";
import { REPOSITORY_PAGES, useMoves, usePlace } from "../../app/navigation";
import type { RunId } from "../../backend";
import { detailQuery } from "../../backend/queries";
import { runLook } from "../../runs/badges";
import { KIND_OPTIONS } from "../../runs/kinds";
import { outlineOf } from "../../runs/outline";
import { capitalize } from "../../text/format";
import { HISTORY } from "../artifacts/focus";
import { type Ability, abilitiesOf } from "../run/abilities";
import { decisionOf } from "../run/decisions";
import { tabsOf } from "../run/tabs";
import { useRunControls } from "../run/useRunControls";
import { usePauseAll } from "../sidebar/PauseAll";
import { runKey, standing } from "../sidebar/queue";
import type { Queue } from "../sidebar/useQueue";
import { useRehearsal } from "../start/useRehearsal";
import { useUpdateAll } from "../update/useUpdateAll";
import type { PaletteEntry, PaletteGroup } from "./search";

const NO_RUN: RunId = { root: "", name: "" };

function useRunEntries(): Record<"views" | "actions" | "documents", PaletteEntry[]> {
  const { run: id } = usePlace();
  const { showTab, setOverlay } = useMoves();
  const { data: run } = useQuery({ ...detailQuery(id ?? NO_RUN), enabled: id !== null });
  const { send } = useRunControls(id ?? NO_RUN);
  if (!id || !run) return { views: [], actions: [], documents: [] };

  const can = abilitiesOf(run);
  const { approve = "", revise } = decisionOf(run.summary) ?? {};
  const requestChanges = (): void => {
    showTab("changes");
    setOverlay({ kind: "request-changes" });
  };
  const actions: [Ability, string, LucideIcon, () => void][] = [
    ["approve", approve, Check, () => send("approve")],
    [
      "revise",
      revise?.label ?? "",
      PencilLine,
      () => revise && setOverlay({ kind: "request", request: revise.request }),
    ],
    ["raise", "Raise the cap", ArrowUpToLine, () => setOverlay({ kind: "cap" })],
    ["iterate", "Run one iteration", StepForward, () => send("once")],
    ["iterate", "Run until it ships", Play, () => send("run")],
    ["vote", "Vote on the rollback", Vote, () => showTab("rollbacks")],
    ["pause", "Pause", Pause, () => send("pause")],
    ["stop", "Stop", Square, () => send("stop")],
    ["resume", "Resume", Play, () => send("resume")],
    ["resume", "Reload settings and resume", Play, () => send("reload")],
    ["followup", "Follow up", MessageSquarePlus, () => setOverlay({ kind: "request", request: "followup" })],
    ["rollback", "Propose a rollback", Undo2, () => setOverlay({ kind: "request", request: "rollback" })],
    ["note", "Note to the next turn", StickyNote, () => setOverlay({ kind: "request", request: "note" })],
    ["change", "Request changes to the code", MessageSquareWarning, requestChanges],
    ["try", "Try it", AppWindow, () => send("try")],
    ["takeover", "Take over the worktree", Hand, () => send("takeover")],
    ["handback", "Hand the worktree back", Hand, () => send("handback")],
    ["update", "Update from the base", ArrowDownToLine, () => send("update")],
    ["rewind", "Rewind the code", History, () => setOverlay({ kind: "rewind" })],
    ["remarks", "Comments on the pull request", GitPullRequest, () => setOverlay({ kind: "remarks" })],
    ["merge", "Merge or squash", GitMerge, () => setOverlay({ kind: "merge", way: "merge" })],
    ["propose", "Open a pull request", GitPullRequest, () => setOverlay({ kind: "merge", way: "pull-request" })],
    ["reveal", "Open in the editor", CodeXml, () => send("editor")],
    ["reveal", "Open in a terminal", SquareTerminal, () => send("terminal")],
    ["reveal", "Show the worktree", FolderOpen, () => send("reveal")],
    ["remove", "Remove the worktree", Trash2, () => setOverlay({ kind: "remove", run: id })],
    ["restore", "Restore the worktree", ArchiveRestore, () => send("restore")],
  ];
  return {
    views: [
      ...tabsOf(run).map((tab, index) => ({
        title: capitalize(tab),
        icon: ArrowRight,
        shortcut: String(index + 1),
        act: () => showTab(tab),
      })),
      ...(run.trip
        ? [{ title: "Why the plan changed", icon: Waypoints, act: () => showTab("artifacts", HISTORY) }]
        : []),
    ],
    actions: actions.filter(([ability]) => can[ability]).map(([, title, icon, act]) => ({ title, icon, act })),
    documents: outlineOf(run).documents.map(({ path, title }) => ({
      id: path,
      title,
      detail: path,
      icon: FileText,
      act: () => setOverlay({ kind: "document", path }),
    })),
  };
}

/** Everything that can be done from here. Views come first, so that a stray Enter decides nothing. */
export function useEntries(queue: Queue): PaletteGroup[] {
  const { showRun, showStart, showRepository, setOverlay } = useMoves();
  const { views, actions, documents } = useRunEntries();
  const rehearsal = useRehearsal();
  const pauseAll = usePauseAll();
  const updateAll = useUpdateAll();
  const general: PaletteEntry[] = [
    { title: "New run", icon: Plus, shortcut: "N", act: () => setOverlay({ kind: "new-run" }) },
    { title: "Open a repository", icon: FolderOpen, shortcut: "O", act: () => setOverlay({ kind: "open-repository" }) },
    ...KIND_OPTIONS.map(({ value: kind }) => ({
      title: `Rehearse a ${kind}`,
      detail: "scripted, no model",
      icon: Drama,
      act: () => rehearsal.start(kind),
    })),
    { title: "Pause all", detail: "every run on this machine", icon: Pause, act: () => pauseAll.mutate() },
    {
      title: "Update all",
      detail: "every run in the open repositories",
      icon: ArrowDownToLine,
      act: () => updateAll.mutate(queue.repositories.map(({ root }) => root)),
    },
    { title: "Start page", detail: "agents and tools", icon: House, act: () => showStart() },
    { title: "Keys", icon: Keyboard, shortcut: "?", act: () => setOverlay({ kind: "keys" }) },
  ];
  const pages = queue.repositories.flatMap(({ root, name }) =>
    REPOSITORY_PAGES.map((page) => ({
      id: `${page} ${root}`,
      title: capitalize(page),
      detail: name,
      icon: { settings: Settings, worktrees: GitBranch, plugins: Puzzle }[page],
      act: () => showRepository(root, page),
    })),
  );
  const runs = queue.runs.map(({ id, summary, repository }) => ({
    id: runKey(id),
    title: summary.name,
    detail: `${standing(summary)} · ${repository.name}`,
    icon: runLook(summary).icon,
    act: () => showRun(id),
  }));
  return [
    { heading: "Views", entries: views },
    { heading: "This run", entries: actions },
    { heading: "Tripdeck", entries: general },
    { heading: "Repositories", entries: pages },
    { heading: "Runs", entries: runs },
    { heading: "Documents", entries: documents },
  ];
}
