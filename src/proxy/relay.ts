import type { IncomingMessage, ServerResponse } from "node:http";
import { errorResponse } from "../api/errors.js";
import { readRoute } from "../api/route.js";
import { clientLeft } from "../http/listen.js";
import { respond, respondWith, targetOf } from "../http/messages.js";
import type { TransportOptions } from "../transport/options.js";
import { createPipeline, InvalidRequestError, type Pipeline } from "../transport/pipeline.js";
import { type Fetch, textOfBytes } from "../transport/request/api-call.js";
import { acceptOnlyReadable } from "./compression.js";
import { endToEndHeaders } from "./headers.js";
import type { ParseCache } from "./parse-cache.js";
import { readBody, TooLargeError } from "./request-body.js";
import { type Upstream, UpstreamError } from "./upstream.js";
import { toResponse, untouched } from "./upstream-response.js";

const HEALTH_PATH = "/healthz";

/** A response of ours or the pipeline's, or the upstream's own. */
type Answer = Response | IncomingMessage;

/** Takes each request to the upstream, through the pipeline if it is one of the Messages API. */
export class Relay {
  readonly #pipeline: Pipeline;

  constructor(
    readonly upstream: Upstream,
    readonly maxBody: number,
    options: TransportOptions,
    readonly cache: ParseCache,
  ) {
    this.#pipeline = createPipeline(options);
  }

  async handle(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const signal = clientLeft(outgoing);
    const answer = await this.#answer(incoming, signal).catch((error: unknown) => this.#failure(error));
    if (answer instanceof Response) return respondWith(outgoing, answer, signal);
    return respond(
      outgoing,
      { status: answer.statusCode ?? 0, headers: endToEndHeaders(answer), body: answer },
      signal,
    );
  }

  async #answer(incoming: IncomingMessage, signal: AbortSignal): Promise<Answer> {
    const { method = "GET" } = incoming;
    const target = targetOf(incoming);
    if (target.split("?")[0] === HEALTH_PATH) return Response.json({ status: "ok" });

    const url = this.upstream.urlOf(target);
    const headers = endToEndHeaders(incoming);
    if (method === "POST" && readRoute(url, headers)) return this.#mended(incoming, url, headers, signal);
    const hasBody = "content-length" in incoming.headers || "transfer-encoding" in incoming.headers;
    return this.upstream.send(url, { method, headers, body: hasBody ? incoming : undefined, signal });
  }

  async #mended(incoming: IncomingMessage, url: string, headers: Headers, signal: AbortSignal): Promise<Answer> {
    acceptOnlyReadable(headers);
    const { sent, decompressed } = await readBody(incoming, headers, this.maxBody);
    const chunks = decompressed ?? sent;
    const source = {
      parse: () => this.cache.parse(chunks),
      text: () => textOfBytes(Buffer.concat(chunks)),
    };
    const asSent = { method: "POST", headers, body: sent, signal };

    const fetch: Fetch = async (_, { body, headers: newHeaders } = {}) => {
      const edited = typeof body === "string" && { headers: new Headers(newHeaders), body: [Buffer.from(body)] };
      return toResponse(await this.upstream.send(url, { ...asSent, ...edited }));
    };
    const init = { method: "POST", headers: decompressed ? unencoded(headers) : headers, signal };
    const response = await this.#pipeline(fetch, url, init, source);
    return untouched(response) ?? response;
  }

  #failure(error: unknown): Response {
    if (error instanceof InvalidRequestError) return errorResponse(400, error.message);
    if (error instanceof UpstreamError) {
      return errorResponse(502, `toolmend proxy got no answer from its upstream: ${error.message}`);
    }
    if (error instanceof TooLargeError) {
      return errorResponse(413, `The request is larger than toolmend proxy's limit of ${this.maxBody} bytes.`);
    }
    return errorResponse(500, `toolmend proxy failed: ${String(error)}`);
  }
}

function unencoded(headers: Headers): Headers {
  const copy = new Headers(headers);
  copy.delete("content-encoding");
  return copy;
}
