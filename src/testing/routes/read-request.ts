import { brotliDecompressSync, gunzipSync, inflateSync } from "node:zlib";
import type { Context } from "../../api/context.js";
import { VERSION_2023, VERSION_2026 } from "../../api/limits.js";
import { readRoute } from "../../api/route.js";
import { httpError, RequestError } from "../request-error.js";

const MAX_BODY_BYTES = 128 * 2 ** 20;
/** Not a path that lacks /v1, which only gateways take, nor Bedrock's binary stream. */
const SERVED_PATHS = /\/v1\/messages(\/count_tokens)?$|[rR]awPredict$|\/invoke$/;
const VERSIONS: readonly unknown[] = [VERSION_2023, VERSION_2026];
const DECODERS = new Map([
  ["gzip", gunzipSync],
  ["deflate", inflateSync],
  ["br", brotliDecompressSync],
]);

export async function readBodyText(request: Request): Promise<string> {
  const bytes = new Uint8Array(await request.arrayBuffer());
  if (bytes.length > MAX_BODY_BYTES) throw httpError({ status: 413 });
  const decode = DECODERS.get(request.headers.get("content-encoding") ?? "");
  try {
    return new TextDecoder().decode(decode?.(bytes, { maxOutputLength: MAX_BODY_BYTES }) ?? bytes);
  } catch (error) {
    throw error instanceof RangeError ? httpError({ status: 413 }) : notJson(error);
  }
}

export function parseBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw notJson(error);
  }
}

const notJson = (error: unknown): RequestError =>
  new RequestError(400, `The request body is not valid JSON: ${(error as Error).message}`);

/** What the URL and the headers say of a request that carries a conversation. `undefined` for any other. */
export function requestContext({ method, url, headers }: Request): Context | undefined {
  const context = method === "POST" ? readRoute(url, headers) : undefined;
  if (!context || !SERVED_PATHS.test(new URL(url).pathname)) return undefined;
  const { platform, version } = context;
  // The cloud platforms take the version in the body.
  if (platform === "bedrock" || platform === "vertex" || VERSIONS.includes(version)) return context;
  const complaint = version === undefined ? "header is required" : `${JSON.stringify(version)} is not a valid version`;
  throw new RequestError(400, `anthropic-version: ${complaint}`);
}
