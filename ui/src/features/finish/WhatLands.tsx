import type { ChangedFile, Proposal } from "../../backend";
import { Scroll } from "../../components/Scroll";
import { Size } from "../../components/Size";
import { count, shortId } from "../../text/format";

interface Props {
  proposal: Proposal;
  /** Whether the run's own commits land, and not one that has them all. */
  hasHistory: boolean;
  hasDocuments: boolean;
}

/** Exactly which commits and files the branch gets. */
export function WhatLands({ proposal, hasHistory, hasDocuments }: Props) {
  const { files, commits } = proposal;
  const documents = hasDocuments ? proposal.documents : [];
  const describe = ({ status, old_path, path, additions, deletions, binary }: ChangedFile): string =>
    `${status.padEnd(9)}${old_path ? `${old_path} → ` : ""}${path}  ${binary ? "binary" : `+${additions} −${deletions}`}`;
  const paths = [...files.map(describe), ...documents.map((path) => `document ${path}`)];

  return (
    <section className="card divided what-lands" aria-label="What lands">
      {hasHistory ? (
        <details>
          <summary>The run's {count(commits.length, "commit")}, each as it is</summary>
          <Scroll label="Commits">
            <pre>{commits.map(({ commit, subject }) => `${shortId(commit)} ${subject}`).join("\n")}</pre>
          </Scroll>
        </details>
      ) : (
        <p>One new commit, with the message below</p>
      )}
      <details open={paths.length <= 6}>
        <summary>
          {count(files.length, "file")}
          {documents.length > 0 && ` and ${count(documents.length, "document")} of the run's`} <Size {...proposal} />
        </summary>
        <Scroll label="Files">
          <pre>{paths.join("\n")}</pre>
        </Scroll>
      </details>
    </section>
  );
}
