import { call } from "../../backend";
import { tell } from "../../components/notices";

/** Has the merge queue land these runs, in this order and in the project's usual way. */
export async function joinQueue(root: string, runs: string[]): Promise<void> {
  const options = { squash: false, into: null, code_only: null, message: null, without_review: false };
  const notes = await call("join_queue", { folder: root, runs, options });
  if (notes.length > 0) tell(notes.join("\n"), { stays: true });
}
