import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  icon?: LucideIcon;
  variant?: "plain" | "primary" | "quiet";
}

export function Button({ icon: Icon, variant = "plain", children, ...rest }: Props) {
  return (
    <button type="button" className="button" data-variant={variant} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: Props & { label: string; icon: LucideIcon }) {
  return <Button variant="quiet" className="button icon-button" aria-label={label} title={label} {...rest} />;
}
