import type { RunDetail, RunId, TripView } from "../backend";

export interface RunProps {
  id: RunId;
  run: RunDetail;
}

export interface TripProps extends RunProps {
  trip: TripView;
}
