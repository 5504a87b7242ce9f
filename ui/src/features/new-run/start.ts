import { commands, type RunId, type StartPreview } from "../../backend";
import { lanesOf, toChoices } from "./cast";
import { type Draft, nameOf } from "./draft";

export async function startRun(root: string, draft: Draft, preview: StartPreview): Promise<RunId> {
  const { base, worktree, archive } = draft;
  const text = draft.instruction.trim();
  const choices = toChoices(draft, preview);
  const material = { files: draft.files, issue: draft.issue.trim() || null };
  if (draft.quick) {
    const { name } = await commands.startFix(root, { name: nameOf(draft) || null, text, base, material, choices });
    return { root, name };
  }
  switch (draft.kind) {
    case "trip": {
      const { name } = await commands.startTrip(root, {
        name: nameOf(draft),
        instruction: text,
        base,
        material,
        choices,
      });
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
      return { root, name: (await commands.startLoop(root, loop, draft.once)).name };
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
      const { repository, run } = await commands.startTicket(root, ticket);
      return { root: repository.root, name: run.name };
    }
  }
}
