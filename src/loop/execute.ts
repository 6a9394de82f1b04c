import type { JsonObject } from "../json/value.js";
import { untilAborted } from "./abort.js";
import { type Call, isValid, resultOf, type ValidCall } from "./calls.js";
import { failure, messageOf, type Output } from "./output.js";
import { readReturned } from "./returned-value.js";

/** Above this, a timer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const UNKNOWN_EFFECT = "It may or may not have taken effect.";

/** How a call went. */
export interface Finished {
  id: string;
  name: string;
  input: unknown;
  /** What the model is told, as a `tool_result` block. */
  result: JsonObject;
  /** What the handler threw, stack included. */
  error?: unknown;
}

export interface Limits {
  signal?: AbortSignal;
  /** Handlers that run at once. Default: 8. */
  concurrency?: number;
  /** For each call. Default: two minutes. */
  timeoutMs?: number;
}

/** Runs each valid call once, and gives every call its result, in their order. It never throws. */
export async function execute(calls: readonly Call[], limits: Limits): Promise<Finished[]> {
  const { concurrency = 8 } = limits;
  const finished: Finished[] = [];
  const queue = calls.entries();
  const work = async (): Promise<void> => {
    for (const [index, call] of queue) {
      const { error, ...output }: Ending = isValid(call)
        ? await run(call, limits)
        : failure(`Not run: ${call.rejection}`);
      const { id, name, input, block } = call;
      finished[index] = { id, name, input, result: resultOf(block, output), ...(error !== undefined && { error }) };
    }
  };
  await Promise.all(Array.from({ length: Math.min(concurrency, calls.length) }, work));
  return finished;
}

type Ending = Output & { error?: unknown };

async function run({ entry, id, name, input }: ValidCall, limits: Limits): Promise<Ending> {
  if (limits.signal?.aborted) return failure("Not run: the run was aborted first.");
  if (!entry.run) return failure("Not run: this application has no handler for the tool.");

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
    if (!signal.aborted) return { ...failure(`The tool failed: ${messageOf(error)}`), error };
    const what = timeout.signal.aborted ? `timed out after ${timeoutMs} ms` : "was aborted";
    return { ...failure(`The call ${what}. ${UNKNOWN_EFFECT}`), error };
  } finally {
    clearTimeout(timer);
  }

  try {
    return entry.toOutput(returned);
  } catch (error) {
    return { ...failure(`The tool ran, but its output cannot be sent: ${messageOf(error)}`), error };
  }
}
