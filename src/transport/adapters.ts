import type { TransportOptions } from "./options.js";
import { createPipeline } from "./pipeline.js";
import type { Fetch } from "./request/api-call.js";

/** For `new Anthropic({ middleware: [middleware()] })`, and the SDK's Bedrock, Vertex and Foundry clients. */
export function middleware(
  options: TransportOptions = {},
): <Request extends RequestInit & { url: string }>(
  request: Request,
  next: (request: Request) => Promise<Response>,
) => Promise<Response> {
  const pipeline = createPipeline(options);
  return (request, next) =>
    pipeline((_, init) => next(init === request ? request : { ...request, ...init }), request.url, request);
}

/** For any client that takes a `fetch`. Whatever is not a request of the Messages API passes through. */
export function wrapFetch(fetch: Fetch, options: TransportOptions = {}): Fetch {
  const pipeline = createPipeline(options);
  return (input, init) => pipeline(fetch, input, init);
}
