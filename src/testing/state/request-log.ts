import type { ScriptedUsage } from "../script/parts.js";

/** The fields of a body that tests read most. A rejected request may lack any of them. */
export interface RequestBody {
  model: string;
  messages: { role: string; content: string | { type: string; [field: string]: unknown }[] }[];
  tools?: { name?: string; [field: string]: unknown }[];
  [field: string]: unknown;
}

export interface ReceivedRequest {
  method: string;
  url: string;
  /** The names are in lower case. */
  headers: Record<string, string>;
  /** The body as it was sent, after decompression. */
  text: string;
  /** The parsed body. It is `{}` if the body is not a JSON object. */
  body: RequestBody;
  /** Set once the request is answered. */
  status?: number;
  /** The message, whether or not it was streamed, or the error body. */
  response?: { usage?: ScriptedUsage; [field: string]: unknown };
  /** The id of the rule that rejected the request. */
  rule?: string;
}
