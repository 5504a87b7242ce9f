import { useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { explain } from "../backend/problem";
import { Scroll } from "../components/Scroll";
import { Failure, Loading } from "../components/states";

const darkScheme = (): MediaQueryList => matchMedia("(prefers-color-scheme: dark)");

function onSchemeChange(listener: () => void): () => void {
  const scheme = darkScheme();
  scheme.addEventListener("change", listener);
  return () => scheme.removeEventListener("change", listener);
}

let drawn = 0;

/** The result is shown as an image, in which no script runs, no link works and nothing loads. */
async function draw(source: string, dark: boolean): Promise<{ url: string; width: number | undefined }> {
  const { default: mermaid } = await import("mermaid");
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: "strict",
    suppressErrorRendering: true,
    theme: dark ? "dark" : "neutral",
    fontFamily: "sans-serif",
  });
  drawn += 1;
  const { svg } = await mermaid.render(`diagram-${drawn}`, source);
  // Mermaid writes HTML, and an image must be well-formed XML.
  const element = new DOMParser().parseFromString(svg, "text/html").querySelector("svg");
  if (!element) throw new Error("Mermaid drew nothing.");
  const xml = new XMLSerializer().serializeToString(element);
  return { url: `data:image/svg+xml,${encodeURIComponent(xml)}`, width: element.viewBox.baseVal.width || undefined };
}

export function Diagram({ source }: { source: string }) {
  const dark = useSyncExternalStore(onSchemeChange, () => darkScheme().matches);
  const { data, error } = useQuery({
    queryKey: ["diagram", source, dark],
    queryFn: () => draw(source, dark),
    staleTime: Number.POSITIVE_INFINITY,
  });
  return (
    <figure className="diagram">
      {data && <img src={data.url} width={data.width} alt="Diagram; its source follows" />}
      {error && <Failure error={{ message: "This diagram could not be drawn.", hint: explain(error).message }} />}
      {!data && !error && <Loading what="the diagram" />}
      <details open={error !== null}>
        <summary>Source</summary>
        <Scroll className="code-block">
          <pre>{source}</pre>
        </Scroll>
      </details>
    </figure>
  );
}
