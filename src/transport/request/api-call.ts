import type { Context } from "../../api/context.js";
import { parseUrl, readRoute } from "../../api/route.js";
import { asString, isObject, type JsonObject } from "../../json/value.js";
import { CHOICE_HEADER } from "../forced/restored-choice.js";

export type FetchInput = string | URL | Request;
export type Fetch = (input: FetchInput, init?: RequestInit) => Promise<Response>;

/** A body that has been read. Both methods throw where it is no JSON in UTF-8. */
export interface BodySource {
  /** What it returns is never modified. */
  parse(): unknown;
  text(): string;
}

/** One request of the Messages API, as the application made it. */
export interface ApiCall {
  url: string;
  headers: Headers;
  signal: AbortSignal | null | undefined;
  context: Context;
  body: JsonObject;
  text(): string;
  /** A signature covers the body, so that any edit would void it. */
  isSigned: boolean;
  /** The response comes in AWS's binary framing, which is passed on unread. */
  hasOpaqueResponse: boolean;
  /** Sends it as it is, or with another body, which `leaving` aborts too. */
  send(text?: string, leaving?: AbortSignal): Promise<Response>;
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export const textOfBytes = (bytes: Uint8Array): string => utf8.decode(bytes);

/** Gives the call, or else a function that passes the request on as it is. */
export async function readApiCall(
  fetch: Fetch,
  input: FetchInput,
  givenInit: RequestInit | undefined,
  givenSource: BodySource | undefined,
): Promise<ApiCall | (() => Promise<Response>)> {
  let init = givenInit;
  const pass = (): Promise<Response> => fetch(input, init);
  const request = typeof input === "object" && "url" in input ? input : undefined;
  if ((init?.method ?? request?.method)?.toUpperCase() !== "POST") return pass;

  const url = request?.url ?? String(input);
  const headers = new Headers(init?.headers ?? request?.headers);
  const context = readRoute(url, headers);
  if (!context || (headers.get("content-encoding") ?? "identity") !== "identity") return pass;

  const content = await contentOf(init?.body ?? request?.clone().body);
  // Reading has used the stream up.
  if (init?.body instanceof ReadableStream) init = { ...init, body: content as RequestInit["body"] };
  const source = content ? sourceOf(content) : givenSource;
  const body = source && parsed(source);
  if (!source || !isObject(body) || !isForClaude(body, context)) return pass;

  const signal = init?.signal ?? request?.signal;
  const { pathname = "", search = "" } = parseUrl(url) ?? {};
  return {
    url,
    headers,
    context,
    body,
    signal,
    text: source.text,
    isSigned: /^AWS4-/.test(headers.get("authorization") ?? "") || /[?&]X-Amz-Signature=/i.test(search),
    hasOpaqueResponse: pathname.endsWith("/invoke-with-response-stream"),
    send(text, leaving) {
      if (text === undefined) return pass();
      const aborting = leaving && { signal: signal ? AbortSignal.any([signal, leaving]) : leaving };
      return fetch(input, { ...init, ...aborting, body: text, headers: forNewBody(headers) });
    },
  };
}

async function contentOf(body: RequestInit["body"]): Promise<string | Uint8Array | undefined> {
  if (typeof body === "string" || body instanceof Uint8Array) return body;
  const isReadable = body instanceof ArrayBuffer || body instanceof Blob || body instanceof ReadableStream;
  return isReadable ? new Uint8Array(await new Response(body).arrayBuffer()) : undefined;
}

function sourceOf(content: string | Uint8Array): BodySource {
  const text = (): string => (typeof content === "string" ? content : textOfBytes(content));
  return { text, parse: () => JSON.parse(text()) };
}

function parsed(source: BodySource): unknown {
  try {
    return source.parse();
  } catch {
    return undefined;
  }
}

const OTHER_VENDORS = /deepseek|gemini|gemma|glm-|gpt-|grok|kimi|llama|minimax|mistral|qwen/i;

/** Other vendors speak this protocol too, and refuse other things. */
const namesOtherVendor = (model = ""): boolean => OTHER_VENDORS.test(model) && !/claude/i.test(model);

/** Bedrock serves other vendors' models on the same route, and other services have a `/v1/messages` too. */
function isForClaude(body: JsonObject, { version, model }: Context): boolean {
  if (namesOtherVendor(model ?? asString(body.model))) return false;
  if (version || body.anthropic_version) return true;
  return model === undefined ? Array.isArray(body.messages) : model.includes("claude");
}

function forNewBody(headers: Headers): Headers {
  const copy = new Headers(headers);
  for (const name of ["content-length", CHOICE_HEADER]) copy.delete(name);
  return copy;
}
