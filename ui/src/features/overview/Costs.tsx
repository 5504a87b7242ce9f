import type { Attempt } from "../../backend";
import { RoleName } from "../../runs/RoleName";
import { describeSpending, describeTurns, spendingOf } from "./spending";

export function Costs({
  cast,
  attempts,
  scripted,
}: {
  cast: readonly string[];
  attempts: Attempt[];
  scripted: boolean;
}) {
  const total = spendingOf(attempts);
  if (total.turns === 0) return <p className="card card-body muted">Unknown: no turn has run in Tripdeck.</p>;
  const roles = [...new Set([...cast, ...attempts.map(({ role }) => role)])];
  const rows = [
    ...roles.map((role) => ({ role, spending: spendingOf(attempts.filter((attempt) => attempt.role === role)) })),
    { role: null, spending: total },
  ].filter(({ spending }) => spending.turns > 0);
  return (
    <ul className="card divided ledger">
      {rows.map(({ role, spending }) => (
        <li key={role}>
          {role ? <RoleName name={role} /> : <strong>Total</strong>}
          <span className="muted">{describeTurns(spending)}</span>
          <span className={spending.usd === null ? "muted" : undefined}>
            {scripted ? "No model" : describeSpending(spending)}
          </span>
        </li>
      ))}
    </ul>
  );
}
