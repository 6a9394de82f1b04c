/** The members of a body that tests read most. A refused request may lack any of them. */
export interface RequestBody {
  model: string;
  messages: { role: string; content: string | { type: string; [field: string]: unknown }[] }[];
  tools?: { name?: string; [field: string]: unknown }[];
  [field: string]: unknown;
}

export interface ReceivedRequest {
  method: string;
  url: string;
  /** By lower-case name. */
  headers: Record<string, string>;
  /** The body as it was sent, once decompressed. */
  text: string;
  /** The body, parsed. It is empty where that failed. */
  body: RequestBody;
  /** Set once the request is answered. */
  status?: number;
  /** The message, whether or not it was streamed, or the error body. */
  response?: Record<string, unknown>;
  /** The id of the rule that refused it. */
  rule?: string;
}

/** How many requests are kept, and how many characters of their bodies. */
export const LOG_LIMITS = { entries: 1000, size: 32 * 2 ** 20 };
