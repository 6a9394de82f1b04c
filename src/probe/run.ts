import { setMaxListeners } from "node:events";
import { IndexedRequest } from "../request/indexed-request.js";
import { type Grade, gradeResponse } from "./grade.js";
import { type ProbeCase, ProbeError, type ProbePlan, requestFor } from "./plan.js";
import type { SendRequest } from "./send.js";

export interface ProbeRun extends Grade {
  model: string;
  case: ProbeCase;
}

export interface ProbeResults {
  /** In the order of the plan, whatever the order of the answers. */
  runs: ProbeRun[];
  /** Why some requests were not made. */
  stopped?: string;
}

export interface ProbeRunOptions {
  concurrency: number;
  signal: AbortSignal;
  onProgress(done: number): void;
}

/** Stops at the first request that fails for good, and keeps the runs that are already paid for. */
export async function runPlan(
  plan: ProbePlan,
  send: SendRequest,
  { concurrency, signal, onProgress }: ProbeRunOptions,
): Promise<ProbeResults> {
  const declared = new IndexedRequest({ tools: plan.tools });
  const failure = new AbortController();
  const stop = AbortSignal.any([signal, failure.signal]);
  setMaxListeners(0, stop);
  // Round by round, so that a probe that stops early has seen every case about as often.
  const round = plan.cases.flatMap((each) => plan.models.map((model) => ({ model, case: each })));
  const queue = Array.from({ length: plan.runs }, () => round)
    .flat()
    .entries();
  const runs: ProbeRun[] = [];
  let done = 0;

  async function work(): Promise<void> {
    for (const [index, job] of queue) {
      const response = await send(requestFor(plan, job.model, job.case), stop);
      runs[index] = { ...job, ...gradeResponse(response, job.case, declared) };
      onProgress(++done);
    }
  }

  await Promise.all(Array.from({ length: concurrency }, () => work().catch((error) => failure.abort(error))));
  const error: unknown = failure.signal.reason;
  if (error && !signal.aborted && !(error instanceof ProbeError)) throw error;
  const stopped = error instanceof ProbeError ? error.message : error ? "Interrupted." : undefined;
  return { runs: runs.filter(Boolean), stopped };
}
