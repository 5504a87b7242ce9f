import { call, type RunId, type StartPreview } from "../../backend";
import { lanesOf, toChoices, workflowOf } from "./cast";
import { type Draft, nameOf } from "./draft";

export async function startRun(root: string, draft: Draft, preview: StartPreview): Promise<RunId> {
  const { base, worktree, archive } = draft;
  const text = draft.instruction.trim();
  const choices = toChoices(draft, preview);
  const material = { files: draft.files, issue: draft.issue.trim() || null };
  if (draft.quick) {
    const fix = { name: nameOf(draft) || null, text, base, material, choices };
    const { name } = await call("start_fix", { folder: root, new: fix });
    return { root, name };
  }
  switch (draft.kind) {
    case "trip": {
      const trip = { name: nameOf(draft), instruction: text, base, material, choices };
      const { name } = await call("start_trip", { folder: root, new: trip });
      return { root, name };
    }
    case "loop": {
      const max_iterations = draft.cap.trim() ? Number(draft.cap) : null;
      const loop = {
        dir: nameOf(draft),
        goal: text,
        max_iterations,
        worktree,
        base: worktree ? base : null,
        archive,
        material,
        choices,
      };
      const { name } = await call("start_loop", { folder: root, new: loop, once: draft.once });
      return { root, name };
    }
    case "workflow": {
      const workflow = workflowOf(draft, preview)?.name ?? "";
      const run = { workflow, name: nameOf(draft), instruction: text, base, material, choices };
      const { name } = await call("start_workflow", { folder: root, new: run });
      return { root, name };
    }
    case "ticket": {
      const ticket = {
        key: draft.key.trim() || null,
        description: text,
        kind: draft.ticketKind,
        lanes: lanesOf(draft, preview),
        base: null,
        material,
        choices,
      };
      // It is listed in its first lane's repository, which need not be this one.
      const { repository, run } = await call("start_ticket", { folder: root, new: ticket });
      await call("open_repository", { folder: repository.root });
      return { root: repository.root, name: run.name };
    }
  }
}
