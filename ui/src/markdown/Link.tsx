import type { ReactNode } from "react";
import { commands } from "../backend";
import { notify } from "../components/notices";

/** Opens in the system's browser when chosen. Any other kind of address stays plain text. */
export function Link({ url, children }: { url: string; children: ReactNode }) {
  if (!/^(https?:\/\/|mailto:)/i.test(url)) return <span>{children}</span>;
  const open = (): void => void commands.openLink(url).catch(notify);
  return (
    // biome-ignore lint/a11y/useSemanticElements: with an href, the web view's own menu could load the page in this window
    <span
      className="link"
      role="link"
      tabIndex={0}
      title={url}
      onClick={open}
      onKeyDown={(event) => event.key === "Enter" && open()}
    >
      {children}
    </span>
  );
}
