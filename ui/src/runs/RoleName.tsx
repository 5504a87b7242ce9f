import {
  Bot,
  Cog,
  Compass,
  Flag,
  FlaskConical,
  Glasses,
  Hammer,
  Landmark,
  type LucideIcon,
  PanelsTopLeft,
  Rocket,
  Scale,
  ScanEye,
  Server,
  User,
} from "lucide-react";
import { roleTitle, TRIPDECK, toRole } from "./roles";

const ICONS = new Map<string, LucideIcon>([
  ["planner", Compass],
  ["architect", Landmark],
  ["constructor", Hammer],
  ["lead", Flag],
  ["evaluator", Scale],
  ["backend-dev", Server],
  ["frontend-dev", PanelsTopLeft],
  ["reviewer", Glasses],
  ["tester", FlaskConical],
  ["qa", ScanEye],
  ["releaser", Rocket],
  ["person", User],
  [TRIPDECK, Cog],
]);

export function RoleIcon({ name }: { name: string | null }) {
  const role = toRole(name);
  const Icon = ICONS.get(role) ?? Bot;
  return (
    <span className="role-icon" data-role={role}>
      <Icon aria-hidden />
    </span>
  );
}

export function RoleName({ name }: { name: string }) {
  return (
    <span className="role-name">
      <RoleIcon name={name} />
      <span className="truncate">{roleTitle(name)}</span>
    </span>
  );
}
