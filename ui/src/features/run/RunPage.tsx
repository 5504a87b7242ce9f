import "./run.css";
import { useQuery } from "@tanstack/react-query";
import { useDeferredValue } from "react";
import { usePlace } from "../../app/navigation";
import type { RunId } from "../../backend";
import { detailQuery } from "../../backend/queries";
import { Failure, Loading } from "../../components/states";
import { RefusedList } from "../access/RefusedList";
import { MergeDialog } from "../finish/MergeDialog";
import { RedoDialog } from "../hands-on/RedoDialog";
import { RewindDialog } from "../hands-on/RewindDialog";
import { TryoutPanel } from "../hands-on/TryoutPanel";
import { CapDialog } from "../loop/CapDialog";
import { RemarksDialog } from "../remarks/RemarksDialog";
import { Banner } from "./Banner";
import { DocumentSheet } from "./DocumentSheet";
import { Pending } from "./Pending";
import { Refusals } from "./Refusals";
import { RequestDialog } from "./RequestDialog";
import { RunHeader } from "./RunHeader";
import { RunTabs } from "./RunTabs";

export function RunPage({ id }: { id: RunId }) {
  const { overlay } = usePlace();
  const { data: run, error, refetch } = useQuery(detailQuery(id));
  const failure = error && <Failure error={error} retry={refetch} padded />;
  // Deferred, the page's first drawing is done in slices, between which the window stays alive.
  const isDue = useDeferredValue(run !== undefined);
  if (!run || !isDue) return failure ?? <Loading what={id.name} />;
  return (
    <>
      {failure}
      <RunHeader id={id} run={run} />
      <Banner id={id} run={run} />
      <RefusedList id={id} refused={run.refused_access} />
      <Pending requests={run.pending} />
      <Refusals id={id} refusals={run.refusals} />
      {run.tryout && <TryoutPanel id={id} tryout={run.tryout} />}
      <RunTabs id={id} run={run} />
      {overlay?.kind === "redo" && <RedoDialog id={id} turn={overlay.turn} />}
      {overlay?.kind === "rewind" && <RewindDialog id={id} />}
      {overlay?.kind === "remarks" && <RemarksDialog id={id} run={run} />}
      {overlay?.kind === "request" && <RequestDialog id={id} run={run} kind={overlay.request} />}
      {overlay?.kind === "merge" && <MergeDialog id={id} run={run} first={overlay.way} />}
      {overlay?.kind === "cap" && run.summary.loop && <CapDialog id={id} loop={run.summary.loop} />}
      {overlay?.kind === "document" && <DocumentSheet id={id} run={run} path={overlay.path} />}
    </>
  );
}
