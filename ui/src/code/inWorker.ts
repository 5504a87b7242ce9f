import type { Jobs } from "./worker";

let worker: Worker | undefined;

/** Runs one of the worker's jobs. The worker starts with the first. */
export function inWorker<Job extends keyof Jobs>(
  job: Job,
  ...input: Parameters<Jobs[Job]>
): Promise<ReturnType<Jobs[Job]>> {
  return new Promise((resolve, reject) => {
    worker ??= new Worker(new URL("./worker.ts", import.meta.url));
    const { port1, port2 } = new MessageChannel();
    const answered = new AbortController();
    const broken = (): void => {
      worker = undefined;
      reject(new Error("The worker that colours code could not run."));
    };
    worker.addEventListener("error", broken, { signal: answered.signal });
    port1.onmessage = ({ data }) => {
      answered.abort();
      port1.close();
      if ("failure" in data) reject(new Error(data.failure));
      else resolve(data.result);
    };
    worker.postMessage({ job, input }, [port2]);
  });
}
