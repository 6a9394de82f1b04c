import type { IncomingMessage, ServerResponse } from "node:http";
import { errorResponse } from "../api/errors.js";
import type { Route } from "../api/route.js";
import { clientLeft } from "../http/listen.js";
import { respond, respondWith, targetOf } from "../http/messages.js";
import { asLazy, type ChangedRequest, headersOf, type LazyResponse } from "../transport/host.js";
import type { TransportOptions } from "../transport/options.js";
import { createPipeline, type Pipeline } from "../transport/pipeline.js";
import { CallSummary, SUMMARY_HEADER } from "../transport/reporting/summary.js";
import { InvalidRequestError } from "../transport/request/check-only.js";
import { decodeUtf8 } from "../transport/request/read-call.js";
import { withHeader } from "../transport/response/bodies.js";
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
    this.#pipeline = createPipeline(options, "cli");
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
    const route = method === "POST" && this.#pipeline.routeOf(url, headers);
    if (route) return this.#mended(incoming, url, route, headers, signal);
    const hasBody = "content-length" in incoming.headers || "transfer-encoding" in incoming.headers;
    return this.upstream.send(url, { method, headers, body: hasBody ? incoming : undefined, signal });
  }

  async #mended(
    incoming: IncomingMessage,
    url: string,
    route: Route,
    headers: Headers,
    signal: AbortSignal,
  ): Promise<Answer> {
    acceptOnlyReadable(headers);
    const { sent, decompressed } = await readBody(incoming, headers, this.maxBody);
    const chunks = decompressed ?? sent;
    const source = {
      parse: () => this.cache.parse(chunks),
      text: () => decodeUtf8(Buffer.concat(chunks)),
    };
    const asSent = { method: "POST", headers, body: sent, signal };

    const send = async (changed?: ChangedRequest): Promise<LazyResponse> => {
      const edited = changed && {
        headers: headersOf(unencoded(headers), changed),
        body: [Buffer.from(changed.text())],
      };
      return asLazy(toResponse(await this.upstream.send(url, { ...asSent, ...edited })));
    };
    const summary = new CallSummary();
    const response = (
      await this.#pipeline.handle(
        { url, route, headers: decompressed ? unencoded(headers) : headers, signal, body: source, send },
        summary,
      )
    ).toResponse();
    return summary.header ? withHeader(response, SUMMARY_HEADER, summary.header) : (untouched(response) ?? response);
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
