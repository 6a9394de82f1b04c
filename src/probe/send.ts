import { setTimeout as sleep } from "node:timers/promises";
import { errorMessageOf, isWorthRetrying } from "../api/errors.js";
import { asObject, type JsonObject, parseEmbedded } from "../json/value.js";
import { API_VERSION, ProbeError } from "./plan.js";

const RETRIES = 6;
const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 120_000;

export interface Connection {
  baseUrl: URL;
  apiKey: string;
  betas: readonly string[];
  onWait(reason: string, milliseconds: number): void;
}

export type SendRequest = (request: JsonObject, signal: AbortSignal) => Promise<JsonObject>;

interface Failure {
  reason: string;
  retryable: boolean;
  /** As the API asked for it. */
  waitMs?: number;
}

/** Posts requests, and retries those that may succeed later. While one of them waits, all do: the limit is shared. */
export function createSender({ baseUrl, apiKey, betas, onWait }: Connection): SendRequest {
  const url = new URL(baseUrl);
  url.pathname = `${url.pathname.replace(/\/$/, "")}/v1/messages`;
  const headers = {
    "content-type": "application/json",
    "anthropic-version": API_VERSION,
    "x-api-key": apiKey,
    ...(betas.length > 0 && { "anthropic-beta": betas.join(",") }),
  };
  let pausedUntil = 0;

  return async (request, signal) => {
    const body = JSON.stringify(request);
    for (let retries = 0; ; retries++) {
      while (pausedUntil > Date.now()) await sleep(pausedUntil - Date.now(), undefined, { signal });
      // A redirect would take the key to wherever it points.
      const outcome = await attempt(url, { method: "POST", headers, body, signal, redirect: "manual" });
      signal.throwIfAborted();
      if ("message" in outcome) return outcome.message;

      const reason = outcome.reason.replaceAll(apiKey, "…");
      const waitMs = outcome.waitMs ?? FIRST_WAIT_MS * 2 ** retries * (1 - Math.random() / 4);
      if (!outcome.retryable) throw new ProbeError(reason);
      if (retries === RETRIES) throw new ProbeError(`${reason} (tried ${RETRIES + 1} times)`);
      if (waitMs > MAX_WAIT_MS) throw new ProbeError(`${reason} (it asks to wait ${Math.round(waitMs / 1000)} s)`);
      if (pausedUntil <= Date.now()) onWait(reason, waitMs);
      pausedUntil = Math.max(pausedUntil, Date.now() + waitMs);
    }
  };
}

async function attempt(url: URL, init: RequestInit): Promise<{ message: JsonObject } | Failure> {
  let response: Response;
  let body: JsonObject;
  try {
    response = await fetch(url, init);
    body = asObject(parseEmbedded(await response.text()));
  } catch (error) {
    const { code, message } = asObject((error as Error).cause ?? error);
    const isWrongAddress = code === undefined || code === "ECONNREFUSED" || code === "ENOTFOUND";
    return { reason: `No answer from ${url.origin}: ${code ?? message}`, retryable: !isWrongAddress };
  }
  const { ok, status, headers } = response;
  if (ok && Array.isArray(body.content)) return { message: body };
  const verdict = headers.get("x-should-retry");
  return {
    reason: `${url.origin} answered ${status}: ${errorMessageOf(body) ?? "not a response of the Messages API"}`,
    retryable: verdict ? verdict === "true" : isWorthRetrying(status),
    waitMs: retryAfterOf(headers),
  };
}

function retryAfterOf(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return readings.find((milliseconds) => milliseconds >= 0);
}
