import { causeOf, type TransportEvent } from "../events.js";
import type { Settings } from "../options.js";
import { withHeader } from "../response/responses.js";
import { activeSpan, addSpanEvent, type Span } from "./telemetry.js";

const HEADER = "x-toolmend";
const MAX_LINE = 400;

/** Makes all that happens to one call visible: to the callback, in the log, on the span and in a response header. */
export class Reporter {
  readonly #labels = new Set<string>();
  readonly #unrecorded: TransportEvent[] = [];
  #span: Span | undefined;

  /** `logged` outlives the call. It holds types and causes, of which there is a fixed number. */
  constructor(
    readonly settings: Settings,
    readonly logged: Set<string>,
  ) {
    void quietly(() => {
      this.#span = activeSpan();
    });
  }

  tell(event: TransportEvent): void {
    const { onEvent, record, log = console.warn } = this.settings;
    const label = `${event.type}=${causeOf(event)}`;
    this.#labels.add(label);
    if (record) this.#unrecorded.push(event);
    if (log && !this.logged.has(label)) void quietly(() => log(lineOf(event)));
    this.logged.add(label);
    void quietly(() => this.#span && addSpanEvent(this.#span, event));
    void quietly(() => onEvent?.(event));
  }

  /** `undefined` where `work` throws. */
  guard<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      return this.ownFailure(error);
    }
  }

  ownFailure(error: unknown): undefined {
    const message = `toolmend met an error of its own, and let the call go on: ${String(error)}`;
    this.tell({ type: "bypassed", cause: "own-failure", message, error });
  }

  /** The events since this was last asked. */
  takeUnrecorded(): TransportEvent[] {
    return this.#unrecorded.splice(0);
  }

  /** The very same response, if there is nothing to tell. */
  stamp(response: Response): Response {
    if (this.#labels.size === 0) return response;
    const stamped = this.guard(() => withHeader(response, HEADER, [...this.#labels].join(", ")));
    return stamped ?? response;
  }
}

function lineOf(event: TransportEvent): string {
  const place = "path" in event && event.path ? ` at ${event.path}` : "";
  const remedy = "action" in event ? ` Fix: ${event.action}.` : "hint" in event ? ` ${event.hint}` : "";
  const line = `toolmend: ${event.type} ${causeOf(event)}${place}: ${event.message}${remedy}`;
  return (line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line).replace(/[\p{Cc}\p{Cf}\u2028\u2029]+/gu, " ");
}

/** A listener that throws or rejects has nowhere to be reported, and must not fail the call. */
async function quietly(listener: () => unknown): Promise<void> {
  try {
    await listener();
  } catch {}
}
