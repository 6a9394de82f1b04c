import http, { type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { checkServerIdentity } from "node:tls";
import { urlToHttpOptions } from "node:url";
import { ProxyError } from "../failure.js";
import type { HeaderFields } from "../headers.js";
import { sizeOf } from "../request/body.js";

export interface UpstreamRequest {
  method: string;
  /** The path and the query, including the upstream's own path. */
  path: string;
  headers: HeaderFields;
  body: readonly Uint8Array[] | Readable | undefined;
  signal?: AbortSignal;
}

export const AGENT_OPTIONS = {
  keepAlive: true,
  // TCP probes keep routers from dropping the connection while the model thinks.
  keepAliveMsecs: 15_000,
  // This closes idle connections only. A call may stay silent for as long as its client waits.
  timeout: 30_000,
};

export const ANTHROPIC_API = "https://api.anthropic.com";

export const isAnthropicApi = (url: URL): boolean => url.origin === ANTHROPIC_API;

/** The AI SDK expects `/v1` to be part of its base URL, so it leaves that out of its paths. */
const WITHOUT_VERSION = /^\/(messages|files|models|skills)(\/|\?|$)/;

/** The one server that the proxy talks to. It does not use `fetch`, which gives up after five silent minutes. */
export class Upstream {
  readonly origin: string;
  readonly #basePath: string;
  readonly #addsVersion: boolean;
  readonly #client: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #options: https.RequestOptions;

  constructor(url: URL, addsVersion: boolean, agent?: http.Agent) {
    this.origin = url.origin;
    this.#basePath = url.pathname.replace(/\/+$/, "");
    this.#addsVersion = addsVersion && !this.#basePath.endsWith("/v1");
    this.#client = url.protocol === "https:" ? https : http;
    this.#agent = agent ?? new this.#client.Agent(AGENT_OPTIONS);
    const { protocol, hostname, port } = urlToHttpOptions(url);
    this.#options = { protocol, hostname, port, agent: this.#agent };
    // Through a tunnel to an IP address, the certificate would be compared with the egress proxy's name.
    if (agent) this.#options.checkServerIdentity = (_, certificate) => checkServerIdentity(hostname ?? "", certificate);
  }

  pathOf(target: string): string {
    return this.#basePath + (this.#addsVersion && WITHOUT_VERSION.test(target) ? "/v1" : "") + target;
  }

  send({ method, path, headers, body, signal }: UpstreamRequest): ClientRequest {
    const request = this.#client.request({ ...this.#options, method, path, headers, signal });
    if (body instanceof Readable) {
      if (!headers["content-length"]) request.setHeader("transfer-encoding", "chunked");
      // If the upstream stops reading, the rest is discarded, so that the client finishes and reads the response.
      body.pipe(request).once("close", () => body.resume());
    } else {
      if (body) request.setHeader("content-length", sizeOf(body));
      for (const chunk of body ?? []) request.write(chunk);
      request.end();
    }
    return request;
  }

  close(): void {
    this.#agent.destroy();
  }
}

/** Resolves when the response's headers have arrived. */
export function responseTo(request: ClientRequest): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    function fail(cause: string): void {
      reject(new ProxyError("upstream_unreachable", 502, `toolmend proxy got no answer from its upstream: ${cause}`));
    }
    const onClose = (): void => fail("connection closed");
    request
      .on("response", (message) => {
        request.off("close", onClose);
        resolve(message);
      })
      .on("proxyConnect", ({ statusCode = 200 }: { statusCode?: number }) => {
        if (statusCode === 200) return;
        fail(`the egress proxy answered ${statusCode} to CONNECT`);
        request.once("response", (message) => message.resume());
      })
      .on("error", (error: NodeJS.ErrnoException) => fail(error.code ?? error.message))
      .on("close", onClose);
  });
}
