import type { LucideIcon } from "lucide-react";

/** A state has words and a shape as well as a colour. */
export interface Look {
  label: string;
  tone: "neutral" | "active" | "good" | "warn" | "bad";
  icon: LucideIcon;
}

export function Badge({ label, tone, icon: Icon }: Look) {
  return (
    <span className="badge" data-tone={tone} title={label}>
      <Icon aria-hidden />
      <span className="truncate">{label}</span>
    </span>
  );
}

/** A badge for tight rows: the shape alone, named for tooltips and screen readers. */
export function Mark({ label, tone, icon: Icon }: Look) {
  return (
    <span className="mark" data-tone={tone} role="img" aria-label={label} title={label}>
      <Icon aria-hidden />
    </span>
  );
}
