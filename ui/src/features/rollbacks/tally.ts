import type { RollbackView } from "../../backend";
import { TEAM } from "../../trip/roles";

export interface Seat {
  voter: string;
  stance: "proposed" | "supports" | "opposes" | "unclear" | "absent";
  reasons: string;
}

/** The three agents' places in a vote, and the user's once they have voted. */
export function seatsOf({ proposer, votes }: RollbackView): Seat[] {
  return [...new Set([...TEAM, ...votes.map(({ voter }) => voter)])].map((voter) => {
    const vote = votes.find((it) => it.voter === voter);
    if (!vote) return { voter, stance: voter === proposer ? "proposed" : "absent", reasons: "" };
    const stance = vote.support === null ? "unclear" : vote.support ? "supports" : "opposes";
    return { voter, stance, reasons: vote.body };
  });
}

/** Whether the user's vote went against what the agents' majority chose. */
export function overruled({ votes, support }: RollbackView): boolean {
  const own = votes.find(({ voter }) => voter === "person")?.support ?? null;
  return own !== null && own !== support >= 2;
}
