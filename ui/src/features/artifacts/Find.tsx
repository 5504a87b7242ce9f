import { ChevronDown, ChevronUp } from "lucide-react";
import { type RefObject, useEffect, useRef, useState } from "react";
import { usePlace } from "../../app/navigation";
import { useKeyDown, useShortcuts } from "../../app/useShortcuts";
import { IconButton } from "../../components/Button";
import { SearchField } from "../../components/SearchField";
import { findAll, highlight } from "./passages";

/** Finds words in the documents as they are drawn. It looks again whenever `texts` changes. */
export function Find({ documents, texts }: { documents: RefObject<HTMLElement | null>; texts: string }) {
  const field = useRef<HTMLInputElement>(null);
  const [words, setWords] = useState("");
  const [found, setFound] = useState<Range[]>([]);
  const [index, setIndex] = useState(0);

  const { overlay } = usePlace();
  useShortcuts({ "/": () => field.current?.select() });
  useKeyDown(
    (key, { ctrlKey, metaKey }) => !overlay && key === "f" && (ctrlKey || metaKey) && (() => field.current?.select()),
  );

  useEffect(() => {
    const roots = texts ? [...(documents.current?.querySelectorAll(".markdown") ?? [])] : [];
    const ranges = roots.flatMap((root) => findAll(root, words));
    setFound(ranges);
    setIndex(0);
    return highlight("found", ranges);
  }, [documents, texts, words]);

  const current = found[index];
  useEffect(() => {
    current?.startContainer.parentElement?.scrollIntoView({ block: "center" });
    return highlight("current", current ? [current] : []);
  }, [current]);

  const step = (by: 1 | -1): void => setIndex((index + by + found.length) % Math.max(1, found.length));

  return (
    <search className="find">
      <SearchField
        ref={field}
        name="find"
        label="Find in the plan"
        placeholder="Find"
        value={words}
        onChange={setWords}
        onEnter={({ shiftKey }) => step(shiftKey ? -1 : 1)}
      />
      <div className="row">
        <small className="muted" role="status">
          {words.trim() && (found.length > 0 ? `${index + 1} of ${found.length}` : "Not found")}
        </small>
        <span className="push" />
        <IconButton icon={ChevronUp} label="Previous match" disabled={found.length === 0} onClick={() => step(-1)} />
        <IconButton icon={ChevronDown} label="Next match" disabled={found.length === 0} onClick={() => step(1)} />
      </div>
    </search>
  );
}
