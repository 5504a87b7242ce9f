// Aligning and colouring a large file takes long enough to freeze the page, so it happens here.

import { colourLines } from "./colours";
import { buildDiff } from "./diff";

const JOBS = { colourLines, buildDiff };
export type Jobs = typeof JOBS;

self.onmessage = ({ data: { job, input }, ports: [port] }: MessageEvent<{ job: keyof Jobs; input: unknown[] }>) => {
  try {
    port?.postMessage({ result: Reflect.apply(JOBS[job], undefined, input) });
  } catch (error) {
    port?.postMessage({ failure: String(error) });
  }
};
