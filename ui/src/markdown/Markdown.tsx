import "./markdown.css";
import { Square, SquareCheck } from "lucide-react";
import { memo } from "react";
import ReactMarkdown, { type Components, type ExtraProps, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Scroll } from "../components/Scroll";
import { Code } from "./Code";
import { Diagram } from "./Diagram";
import { Link } from "./Link";
import { remarkFields } from "./remarkFields";

function fenced(pre: ExtraProps["node"]): { language: string; source: string } | null {
  const code = pre?.children[0];
  if (code?.type !== "element") return null;
  const language = /^language-(.+)/.exec(String(code.properties.className))?.[1]?.toLowerCase();
  const text = code.children[0];
  return language && text?.type === "text" ? { language, source: text.value } : null;
}

const COMPONENTS: Components = {
  // A document's headings rank below those of the page around it.
  h1: "h3",
  h2: "h4",
  h3: "h5",
  h4: "h6",
  h5: "h6",
  a: ({ href, children }) => <Link url={href ?? ""}>{children}</Link>,
  img: ({ alt, src }) => <span className="muted">[Image not loaded: {[alt, src].filter(Boolean).join(", ")}]</span>,
  input: ({ checked }) =>
    checked ? <SquareCheck role="img" aria-label="Done" /> : <Square role="img" aria-label="Not done" />,
  table: ({ children }) => (
    <Scroll>
      <table>{children}</table>
    </Scroll>
  ),
  pre: ({ node, children }) => {
    const block = fenced(node);
    if (block?.language === "mermaid") return <Diagram source={block.source} />;
    return (
      <Scroll className="code-block">
        <pre>{block ? <Code {...block} /> : children}</pre>
      </Scroll>
    );
  },
};

export type RemarkPlugin = NonNullable<Options["remarkPlugins"]>[number];

const PLUGINS = [remarkGfm, remarkFields];

/** Text from an agent or a repository. Raw HTML stays text, and nothing is fetched. */
export const Markdown = memo(function Markdown({ text, plugin }: { text: string; plugin?: RemarkPlugin }) {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={plugin ? [plugin, ...PLUGINS] : PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
