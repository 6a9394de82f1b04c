import { createHash } from "node:crypto";
import { isObject } from "../../json/value.js";

/** What a thinking block's signature records. The server keeps nothing of it, so a history outlives a restart. */
export interface SignatureData {
  /** The id of the response that the block was in, and its index there. */
  response: string;
  position: number;
  /** The id of the response that began its turn: an earlier one, where that was paused. */
  began: string;
  /** Digests of its own text, and of what came before it. */
  text: string;
  system: string;
  tools: string;
  history: string;
  /** The digest of the signature of the thinking block before it, if there was one. */
  follows: string | null;
  /** Whether the model that wrote it binds its thinking to the conversation. */
  bound: boolean;
}

// At both ends, so that a signature which was cut or overwritten at one of them is still known for ours.
const MARK = "toolmend";

/** Key order does not count. */
export function digest(...values: unknown[]): string {
  const json = JSON.stringify(values, (_, value) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
  return createHash("sha256").update(json).digest("hex").slice(0, 16);
}

export function encodeSignature(signed: SignatureData): string {
  const payload = Buffer.from(JSON.stringify(signed)).toString("base64");
  return MARK + digest(payload) + payload + MARK;
}

/** `foreign` is a signature from elsewhere, such as a recording of the real API, which cannot be verified here. */
export function decodeSignature(signature: string): SignatureData | "damaged" | "foreign" {
  if (!signature.includes(MARK)) return "foreign";
  const payload = signature.slice(MARK.length + 16, -MARK.length);
  if (signature !== MARK + digest(payload) + payload + MARK) return "damaged";
  return JSON.parse(Buffer.from(payload, "base64").toString());
}
