import type { ScriptedError } from "./script/parts.js";

interface RequestErrorOptions {
  errorCode?: string;
  /** More fields for `error.details`. */
  details?: Record<string, unknown>;
  /** The rule that explains it. */
  rule?: string;
  headers?: Record<string, string>;
}

/** Thrown wherever a request turns out to get an error, and answered in one place. */
export class RequestError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly options: RequestErrorOptions = {},
  ) {
    super(message);
  }
}

const USUAL_MESSAGES: Readonly<Record<number, string>> = {
  401: "invalid x-api-key",
  413: "Request exceeds the maximum size",
  429: "This request would exceed your rate limit. Please try again later.",
  500: "Internal server error",
  529: "Overloaded",
};

export function httpError({ status, message, errorCode, retryAfter }: ScriptedError): RequestError {
  const seconds = retryAfter === undefined && (status === 429 || status === 529) ? 1 : retryAfter;
  const headers =
    typeof seconds === "number"
      ? { "retry-after": String(Math.ceil(seconds)), "retry-after-ms": String(Math.ceil(seconds * 1000)) }
      : undefined;
  return new RequestError(status, message ?? USUAL_MESSAGES[status] ?? `Error ${status}`, { errorCode, headers });
}
