import type { JsonObject } from "../../json/value.js";
import { untilAborted } from "../abort.js";
import { describeThrown, errorOutput, type ToolOutput } from "../tools/output.js";
import { readReturned } from "../tools/returned-value.js";
import { type CheckedCall, isValidCall, toolResultOf, type ValidCall } from "./check-calls.js";

/** Above this, a timer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const UNKNOWN_EFFECT = "It may or may not have taken effect.";

/** How a call went. */
export interface FinishedCall {
  id: string;
  name: string;
  input: unknown;
  /** What the model is told, as a `tool_result` block. */
  result: JsonObject;
  /** What the handler threw, stack included. */
  error?: unknown;
}

export interface HandlerOptions {
  signal?: AbortSignal;
  /** Handlers that run at once. Default: 8. */
  concurrency?: number;
  /** For each call. Default: two minutes. */
  timeoutMs?: number;
}

/** Runs each valid call once, and gives every call its result, in their order. It never throws. */
export async function execute(calls: readonly CheckedCall[], limits: HandlerOptions): Promise<FinishedCall[]> {
  const { concurrency = 8 } = limits;
  const finished: FinishedCall[] = [];
  const queue = calls.entries();
  const work = async (): Promise<void> => {
    for (const [index, call] of queue) {
      const { error, ...output }: Ending = isValidCall(call)
        ? await run(call, limits)
        : errorOutput(`Not run: ${call.rejection}`);
      const { id, name, input, block } = call;
      finished[index] = { id, name, input, result: toolResultOf(block, output), ...(error !== undefined && { error }) };
    }
  };
  await Promise.all(Array.from({ length: Math.min(concurrency, calls.length) }, work));
  return finished;
}

type Ending = ToolOutput & { error?: unknown };

async function run({ entry, id, name, input }: ValidCall, limits: HandlerOptions): Promise<Ending> {
  if (limits.signal?.aborted) return errorOutput("Not run: the run was aborted first.");
  if (!entry.run) return errorOutput("Not run: this application has no handler for the tool.");

  const timeoutMs = entry.timeoutMs ?? limits.timeoutMs ?? 120_000;
  const timeout = new AbortController();
  const expire = (): void => timeout.abort(new DOMException(`No result after ${timeoutMs} ms.`, "TimeoutError"));
  const timer = setTimeout(expire, Math.min(timeoutMs, LONGEST_TIMER_MS));
  const signal = limits.signal ? AbortSignal.any([limits.signal, timeout.signal]) : timeout.signal;

  let returned: unknown;
  try {
    returned = await untilAborted(signal, async () =>
      readReturned(await entry.run?.(input, { signal, id, name }), signal),
    );
    timeout.signal.throwIfAborted();
  } catch (error) {
    if (!signal.aborted) return { ...errorOutput(`The tool failed: ${describeThrown(error)}`), error };
    const what = timeout.signal.aborted ? `timed out after ${timeoutMs} ms` : "was aborted";
    return { ...errorOutput(`The call ${what}. ${UNKNOWN_EFFECT}`), error };
  } finally {
    clearTimeout(timer);
  }

  try {
    return entry.toOutput(returned);
  } catch (error) {
    return { ...errorOutput(`The tool ran, but its output cannot be sent: ${describeThrown(error)}`), error };
  }
}
