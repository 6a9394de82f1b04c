import type { Context } from "../../api/context.js";
import { errorMessageOf } from "../../api/errors.js";
import { readRoute } from "../../api/route.js";
import { assemble } from "../../api/stream-assemble.js";
import { parseEvents } from "../../api/stream-sse.js";
import {
  asArray,
  asObject,
  asString,
  isObject,
  isTooDeep,
  type JsonObject,
  MAX_DEPTH,
  parseEmbedded,
} from "../../json/value.js";

/** One exchange with the Messages API, from a recording or a HAR file. */
export interface LogEntry {
  /** In milliseconds since 1970. */
  startedAt: number | undefined;
  durationMs: number;
  /** Shared by the attempts that toolmend made for one call. */
  call: string | undefined;
  attempt: number;
  /** What toolmend did to it in flight. */
  events: readonly JsonObject[];
  context: Context;
  model: string;
  body: JsonObject;
  bodyText: string;
  /** The message, as far as it came. */
  response?: JsonObject;
  /** Calls in `response` whose input was cut off, or is no JSON. */
  brokenCalls?: readonly JsonObject[];
  failure?: Failure;
}

export interface Failure {
  /** Such as `529 overloaded_error`. */
  label: string;
  /** Absent where there was no answer, or where a stream failed after its 200. */
  status?: number;
  message?: string;
}

/** A record that is skipped. The message is the reason, and quotes nothing from it. */
export class UnreadableRecord extends Error {}

/** Trusts no field of the record. `undefined` for other traffic. */
export function readEntry(record: JsonObject): LogEntry | undefined {
  const { method, url, headers, body: bodyText } = asObject(record.request);
  if (typeof url !== "string") throw new UnreadableRecord("it holds no request");
  const context = routeOf(method, url, headersOf(Object.entries(asObject(headers))));
  if (!context) return undefined;
  if (typeof bodyText !== "string" || bodyText === "") throw new UnreadableRecord("the request's body was not saved");
  const body = parseBody(bodyText);
  const answer = readAnswer(asObject(record.response), record.cut);
  const startedAt = Date.parse(asString(record.startedAt) ?? "");
  return {
    startedAt: Number.isNaN(startedAt) ? undefined : startedAt,
    durationMs: typeof record.durationMs === "number" ? record.durationMs : 0,
    call: asString(record.call),
    attempt: typeof record.attempt === "number" ? record.attempt : 1,
    events: asArray(record.events).filter(isObject),
    context,
    model: context.model ?? asString(body.model) ?? "",
    body,
    bodyText,
    ...answer,
  };
}

export function routeOf(method: unknown, url: string, headers: Headers): Context | undefined {
  const context = asString(method)?.toUpperCase() === "POST" ? readRoute(url, headers) : undefined;
  return context?.endpoint === "messages" ? context : undefined;
}

/** Without those that `Headers` would refuse, such as the `:path` of HTTP/2. */
export function headersOf(pairs: readonly (readonly unknown[])[]): Headers {
  const headers = new Headers();
  for (const [name, value] of pairs) {
    if (typeof name !== "string" || typeof value !== "string") continue;
    if (/^[\w.-]+$/.test(name) && /^[\t -~]*$/.test(value)) headers.append(name, value);
  }
  return headers;
}

export function parseBody(text: string): JsonObject {
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    throw new UnreadableRecord("the request's body is not JSON: it may be compressed, or cut short");
  }
  if (isTooDeep(body)) throw new UnreadableRecord(`the request is nested more than ${MAX_DEPTH} deep`);
  return asObject(body);
}

/** The body tells its own form, since exporters relabel and drop content types. */
function readAnswer(
  { status, body }: JsonObject,
  cut: unknown,
): Pick<LogEntry, "response" | "brokenCalls" | "failure"> {
  const text = asString(body)?.trimStart() ?? "";
  const broke = cut === "failed" ? { label: "connection lost" } : undefined;
  if (typeof status !== "number") return { failure: cut === "aborted" ? undefined : { label: "no answer" } };
  if (status >= 300) {
    const error = parseEmbedded(text);
    return {
      failure: { label: `${status} ${errorTypeOf(error)}`.trim(), status, message: errorMessageOf(error) ?? text },
    };
  }
  if (text.startsWith("{")) {
    const message = asObject(parseEmbedded(text));
    return { response: Array.isArray(message.content) ? message : undefined, failure: broke };
  }
  const stream = assemble(parseEvents(text));
  const { message, error } = stream;
  return {
    response: message,
    brokenCalls: message?.content.filter((block) => stream.hasBrokenInput(block)),
    failure: error ? { label: `${errorTypeOf(error)} in mid-stream`, message: errorMessageOf(error) } : broke,
  };
}

const errorTypeOf = (body: unknown): string => asString(asObject(asObject(body).error).type) ?? "";
