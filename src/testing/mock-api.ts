import { validateOptions } from "../engine/options.js";
import type { Address, Listening } from "../http/listen.js";
import { serve } from "../http/serve.js";
import type { MockOptions } from "./options.js";
import type { ScriptedPart } from "./script/script.js";
import { serveApi } from "./server.js";
import type { ReceivedRequest } from "./state/request-log.js";
import { ServerState } from "./state/state.js";

export type { MockOptions };

type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

export interface MockApi {
  /** Answers in this process, whatever host the URL names. */
  readonly fetch: Fetch;
  /** For `new Anthropic(server.clientOptions)`. */
  readonly clientOptions: { baseURL: string; apiKey: string; fetch: Fetch };
  /** Oldest first. Only the latest thousand are kept. */
  readonly requests: readonly ReceivedRequest[];
  /** Adds one reply to the script. With no content among its parts, the server supplies that. */
  reply(...parts: ScriptedPart[]): MockApi;
  /** Sets the reply for whenever the script has no other. */
  always(...parts: ScriptedPart[]): MockApi;
  /** Forgets the script, the requests, the threads and the cache. */
  reset(): void;
  /** Serves the same script over HTTP: on loopback and a free port, unless told otherwise. */
  listen(address?: Address): Promise<Listening>;
}

/** An offline Messages API that refuses what the real one refuses. */
export function mockApi(options: MockOptions = {}): MockApi {
  validateOptions(options);
  let state = new ServerState(options);
  const fetch: Fetch = async (input, init) => {
    const request = input instanceof Request && !init ? input : new Request(input, init);
    // A request's own signal stops following the caller's once the request has been collected.
    return serveApi(state, request, init?.signal ?? request.signal);
  };

  const server: MockApi = {
    fetch,
    // A client that loses the `fetch` must not reach the real API.
    clientOptions: { baseURL: "http://127.0.0.1:9", apiKey: "mock-key", fetch },
    get requests() {
      return state.requests.values();
    },
    reply(...parts) {
      state.script.add(parts);
      return server;
    },
    always(...parts) {
      state.script.setStanding(parts);
      return server;
    },
    reset() {
      state = new ServerState(options);
    },
    listen: (address) => serve(fetch, address),
  };
  return server;
}
