import { errorBody } from "../../api/errors.js";
import { MessageAssembler } from "../../api/stream-assemble.js";
import { encodeEvent, isEventStream, readEvents, type StreamEvent } from "../../api/stream-sse.js";
import { JsonDocument } from "../../json/document.js";
import { isObject, type JsonObject, parseEmbedded } from "../../json/value.js";
import { brokenConnection } from "../forced/pings.js";
import type { RequestContext } from "../request/plan.js";
import { bodyUntil, readWhole, streamOf, withBody } from "./responses.js";
import { type Rewrite, rewriteMessage } from "./rewrite-message.js";
import { StreamRewriter } from "./rewrite-stream.js";

/** A successful response, plain or streamed, that is held until it can be judged. */
export interface Reply {
  /** `undefined` where none could be read. `release` then hands on the failure. */
  message: JsonObject | undefined;
  /** Whether more of a stream is still to come. */
  isPartial: boolean;
  hasBrokenInput(block: JsonObject): boolean;
  release(rewrite: Rewrite): Response;
}

/** Holds a stream to its end, or only up to the event for which `isEnough` is true. */
export function hold(
  response: Response,
  flight: RequestContext,
  isEnough: (event: StreamEvent) => boolean,
): Promise<Reply> {
  return isEventStream(response.headers) ? holdStream(response, flight, isEnough) : holdMessage(response, flight);
}

/** Rewrites a response without judging it, so a stream is not held at all. */
export async function rewritten(response: Response, flight: RequestContext, rewrite: Rewrite): Promise<Response> {
  if (!isEventStream(response.headers)) return (await holdMessage(response, flight)).release(rewrite);
  return streamed(response, flight, rewrite, [], readEvents(bodyUntil(response, flight.leaving.signal)));
}

async function holdMessage(response: Response, { reporter }: RequestContext): Promise<Reply> {
  const { text, intact } = await readWhole(response);
  const value = parseEmbedded(text);
  const message = isObject(value) && Array.isArray(value.content) ? value : undefined;
  const release = (rewrite: Rewrite): Response => {
    const changed = message && reporter.guard(() => rewriteMessage(new JsonDocument(message, text), rewrite).text);
    return changed ? withBody(response, changed) : intact;
  };
  return { message, isPartial: false, hasBrokenInput: () => false, release };
}

async function holdStream(
  response: Response,
  flight: RequestContext,
  isEnough: (event: StreamEvent) => boolean,
): Promise<Reply> {
  const events = readEvents(bodyUntil(response, flight.leaving.signal));
  const held: StreamEvent[] = [];
  const assembler = new MessageAssembler();
  let isPartial = false;
  let failure: StreamEvent | undefined;
  try {
    while (!isPartial && !assembler.complete && !assembler.error) {
      const { done, value: event } = await events.next();
      if (done) break;
      flight.heardAt = Date.now();
      held.push(event);
      assembler.add(event);
      isPartial = isEnough(event);
    }
  } catch (error) {
    if (flight.call.signal?.aborted) throw error;
    failure = brokenConnection(error);
  }

  if (!isPartial) void drain(events);
  if (assembler.error) failure = held.at(-1);
  else if (!isPartial && !assembler.complete) failure ??= errorBody(500, "The API's stream ended before its message.");
  return {
    message: failure ? undefined : assembler.message,
    isPartial,
    hasBrokenInput: (block) => assembler.hasBrokenInput(block),
    // What came before a failure was never verified, and none of it goes out.
    release: (rewrite) =>
      failure
        ? withBody(response, encodeEvent(failure))
        : streamed(response, flight, rewrite, held, isPartial ? events : []),
  };
}

/** A connection is reused only once its body has been read to the end. */
async function drain(events: AsyncIterable<StreamEvent>): Promise<void> {
  try {
    for await (const _ of events);
  } catch {}
}

function streamed(
  response: Response,
  { reporter, leaving }: RequestContext,
  rewrite: Rewrite,
  held: readonly StreamEvent[],
  rest: AsyncIterable<StreamEvent> | readonly StreamEvent[],
): Response {
  const rewriter = new StreamRewriter(rewrite);
  const framesOf = (event: StreamEvent): string => reporter.guard(() => rewriter.frames(event)) ?? encodeEvent(event);
  async function* chunks(): AsyncGenerator<string> {
    yield held.map(framesOf).join("");
    for await (const event of rest) yield framesOf(event);
  }
  return withBody(response, streamOf(chunks(), leaving));
}
