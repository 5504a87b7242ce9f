import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { addressOf, call, type RunId } from "../../backend";
import { Scroll } from "../../components/Scroll";
import { Failure, Loading } from "../../components/states";
import { diskSize } from "../../text/format";

/** `pass` counts QA's reports: a later one may write another picture under the same name. */
export function ProofFigure({ id, path, pass }: { id: RunId; path: string; pass: number }) {
  const [large, setLarge] = useState(false);
  const [undrawable, setUndrawable] = useState<string | null>(null);
  const { data, error, refetch } = useQuery({
    queryKey: ["proof", id, path, pass],
    queryFn: () => call("proof", { ...addressOf(id), path }),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 30_000,
  });
  const name = path.split("/").at(-1);
  const body = () => {
    if (error) return <Failure error={error} retry={refetch} />;
    if (!data) return <Loading what="the proof" />;
    if (data.picture && data.picture !== undrawable) {
      return (
        <button
          type="button"
          aria-pressed={large}
          title={large ? "Shrink" : "Enlarge"}
          onClick={() => setLarge(!large)}
        >
          <img src={data.picture} alt={`Proof ${name}`} onError={() => setUndrawable(data.picture)} />
        </button>
      );
    }
    if (data.text === null)
      return <p className="card-body muted">This file of {diskSize(data.size_kb)} cannot be shown here.</p>;
    return (
      <Scroll label={path} className="card-body">
        <pre className="verbatim">{data.text}</pre>
      </Scroll>
    );
  };
  return (
    <figure className="card proof" data-large={large}>
      {body()}
      <figcaption className="muted truncate" title={path}>
        {name}
      </figcaption>
    </figure>
  );
}
