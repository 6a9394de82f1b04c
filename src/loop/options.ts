import type { ModelOverrides } from "../api/find-model.js";
import type { StreamEvent } from "../api/stream-sse.js";
import type { Client, RequestOptionsOf } from "./client.js";

export interface LoopOptions<C extends Client = Client> {
  signal?: AbortSignal;
  /** Turns before the closing one. Default: 20. */
  maxSteps?: number;
  /** Further attempts at a turn that misses a forced call, is cut off in a call, or fails its schema. Default: 2. */
  maxRetries?: number;
  /** How far `max_tokens` may be raised when a call is cut off. Default: four times `max_tokens`. */
  maxTokensLimit?: number;
  /** `false` makes no tool strict. */
  strict?: boolean;
  /** Adds models to the table, or corrects it. */
  models?: ModelOverrides;
  /** For each request of the SDK: `headers`, `timeout` and so on. */
  requestOptions?: RequestOptionsOf<C>;
  /** Text as it arrives. */
  onText?(text: string): unknown;
  /** A call as soon as its input has arrived. It has not been validated yet, and may never run. */
  onCall?(call: { id: string; name: string; input: unknown }): unknown;
  /** Every event of every response. */
  onEvent?(event: StreamEvent): unknown;
}

export const DEFAULT_MAX_STEPS = 20;
