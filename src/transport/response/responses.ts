import { errorMessageOf } from "../../api/errors.js";
import { parseEmbedded } from "../../json/value.js";

type Body = ConstructorParameters<typeof Response>[0];

function rebuilt(response: Response, body: Body, headers: Headers): Response {
  const { status, statusText, url } = response;
  return Object.defineProperty(new Response(body, { status, statusText, headers }), "url", { value: url });
}

export function withHeader(response: Response, name: string, value: string): Response {
  return rebuilt(response, response.body, new Headers([...response.headers, [name, value]]));
}

export function withBody(response: Response, body: Body): Response {
  const headers = new Headers(response.headers);
  headers.delete("content-length");
  headers.delete("content-encoding");
  return rebuilt(response, body, headers);
}

/** A response's text, and a response that still has it. Where the body breaks off, so does that one's. */
export async function readWhole(response: Response): Promise<{ text: string; intact: Response }> {
  try {
    const bytes = await response.arrayBuffer();
    return { text: new TextDecoder().decode(bytes), intact: withBody(response, bytes) };
  } catch (error) {
    return { text: "", intact: withBody(response, new ReadableStream({ start: (stream) => stream.error(error) })) };
  }
}

export const errorTextOf = (body: string): string => errorMessageOf(parseEmbedded(body)) ?? body;

/** A body that is produced at its reader's pace. Cancelling it aborts `leaving`, which must end whatever `chunks` is waiting for. */
export function streamOf(
  chunks: AsyncIterator<string | Uint8Array>,
  leaving: AbortController,
): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(stream) {
      let next = await chunks.next();
      while (next.value === "") next = await chunks.next();
      if (next.done) stream.close();
      else stream.enqueue(typeof next.value === "string" ? encoder.encode(next.value) : next.value);
    },
    cancel: () => leaving.abort(),
  });
}

/** A response's body, which `signal` cancels even while a read is under way. */
export function bodyUntil(response: Response, signal: AbortSignal): ReadableStream<Uint8Array> {
  const body = new Response(response.body ?? "").body as ReadableStream<Uint8Array>;
  return body.pipeThrough(new TransformStream<Uint8Array, Uint8Array>(), { signal });
}
