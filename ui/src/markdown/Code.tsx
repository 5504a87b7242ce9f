import { useQuery } from "@tanstack/react-query";
import { Fragment } from "react";
import { inWorker } from "../code/inWorker";
import { Tokens } from "../code/Tokens";

/** Plain at first and in an unknown language, coloured as soon as it can be. */
export function Code({ source, language }: { source: string; language: string }) {
  const { data: lines } = useQuery({
    queryKey: ["colours", language, source],
    queryFn: () => inWorker("colourLines", source, language),
    staleTime: Number.POSITIVE_INFINITY,
  });
  return (
    <code>
      {lines?.map((tokens, index) => (
        <Fragment key={index}>
          {index > 0 && "\n"}
          <Tokens tokens={tokens} />
        </Fragment>
      )) ?? source}
    </code>
  );
}
