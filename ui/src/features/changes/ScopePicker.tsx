import { useQuery } from "@tanstack/react-query";
import { addressOf, type ChangeScope, call, type RunId } from "../../backend";
import { runQueriesKey } from "../../backend/queries";
import { shortId } from "../../text/format";

interface Props {
  id: RunId;
  /** A kind of scope, or a commit. */
  value: string;
  isBuilding: boolean;
  hasNews: boolean;
  onChange(value: string): void;
}

export function scopeOf(value: string): ChangeScope {
  return value === "all" || value === "since-look" || value === "live"
    ? { kind: value }
    : { kind: "commit", commit: value };
}

/** All changes, the newer ones, the live ones, or those of one commit. */
export function ScopePicker({ id, value, isBuilding, hasNews, onChange }: Props) {
  const { data: steps = [] } = useQuery({
    queryKey: [...runQueriesKey(id), "steps"],
    queryFn: () => call("code_steps", addressOf(id)),
  });
  const commits = steps.filter(({ turn }) => turn !== "start");

  return (
    <select
      className="scope"
      name="scope"
      aria-label="Which changes"
      value={value}
      onChange={(event) => onChange(event.target.value)}
    >
      {isBuilding && <option value="live">Live, with uncommitted work</option>}
      <option value="all">{isBuilding ? "Committed changes" : "All changes"}</option>
      <option value="since-look">Since my last review{hasNews && " (new)"}</option>
      <optgroup label="One commit">
        {commits.map(({ commit, subject }) => (
          <option key={commit} value={commit}>
            {shortId(commit)} {subject}
          </option>
        ))}
      </optgroup>
    </select>
  );
}
