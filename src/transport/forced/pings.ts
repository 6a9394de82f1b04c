import { errorBody } from "../../api/errors.js";
import { encodeEvent, isEventStream, PING, type StreamEvent } from "../../api/stream-sse.js";
import { asObject, parseEmbedded } from "../../json/value.js";
import type { RequestContext } from "../request/plan.js";
import { bodyUntil, errorTextOf, readWhole, streamOf, withBody } from "../response/responses.js";

/** Past this much silence upstream the pings stop, so that the client's own idle timeout can end a dead call. */
export const MAX_SILENCE_MS = 5 * 60 * 1000;

/**
 * The answer itself, with its own status, if it comes before the first ping is due. Otherwise a stream with the
 * headers of `first` that pings until it has come, since clients give up on one that is silent.
 */
export async function withPings(answer: Promise<Response>, first: Response, flight: RequestContext): Promise<Response> {
  const prompt = await within(answer, flight.settings.pingInterval);
  return prompt ?? withBody(first, streamOf(pingsThen(answer, flight), flight.leaving));
}

async function* pingsThen(answer: Promise<Response>, flight: RequestContext): AsyncGenerator<string | Uint8Array> {
  const { call, settings, leaving } = flight;
  let response: Response | undefined;
  try {
    while (!response) {
      if (Date.now() - flight.heardAt < MAX_SILENCE_MS) yield encodeEvent(PING);
      response = await within(answer, settings.pingInterval);
    }
  } catch (error) {
    if (call.signal?.aborted) throw error;
    return yield encodeEvent(brokenConnection(error));
  }
  if (!response.ok || !isEventStream(response.headers)) return yield encodeEvent(await asErrorEvent(response));

  const reader = bodyUntil(response, leaving.signal).getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
}

export const brokenConnection = (error: unknown): StreamEvent =>
  errorBody(500, `The connection to the API broke: ${error instanceof Error ? error.message : String(error)}`);

async function asErrorEvent(response: Response): Promise<StreamEvent> {
  const { text } = await readWhole(response);
  const body = asObject(parseEmbedded(text));
  return body.type === "error" ? { ...body, type: "error" } : errorBody(response.status, errorTextOf(text));
}

async function within<Value>(promise: Promise<Value>, milliseconds: number): Promise<Value | undefined> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const due = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), milliseconds);
  });
  return Promise.race([promise, due]).finally(() => clearTimeout(timer));
}
