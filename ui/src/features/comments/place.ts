import type { Comment } from "../../backend";
import { placeName } from "../../runs/places";

/** As in `src/login.ts:40-44`, or `design-v2`. */
export function placeOfComment({ on, lines, deleted }: Pick<Comment, "on" | "lines" | "deleted">): string {
  return (lines ? placeName({ path: on, lines }) : on) + (deleted && lines ? ", before the change" : "");
}
