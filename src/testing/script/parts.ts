import type { StopReason } from "../../api/stop-reasons.js";
import { SERVER_TOOLS } from "../../api/tools.js";
import type { JsonObject } from "../../json/value.js";

/** A piece of one reply. It is plain data, so a script file holds the same. */
export type ReplyPart =
  | string
  | { type: string }
  | { type: string; [field: string]: unknown }
  | { stop_reason: string; stop_details?: JsonObject; stop_sequence?: string }
  | { error: ScriptedError }
  | { fault: Faults }
  | readonly ReplyPart[];

export interface ScriptedError {
  status: number;
  message?: string;
  /** Sent as `error.details.error_code`. */
  errorCode?: string;
  /** In seconds. A 429 or a 529 has 1 unless given, and none with `null`. */
  retryAfter?: number | null;
}

export interface Faults {
  /** Waits before the response's headers. */
  delayMs?: number;
  /** Waits between the events of a stream. */
  eventDelayMs?: number;
  /** Drops the connection after this many events, or half-way through a body that is not streamed. */
  cutAfterEvents?: number;
  /** Ends a stream with `overloaded_error` after this many events. A request that is not streamed gets a 529. */
  errorAfterEvents?: number;
  /** Writes `/` and all that is not ASCII as JSON escapes: in a plain body, and in the input of a streamed call. */
  escapeJson?: boolean;
  /** Gives each call an input that its schema does not allow. */
  offSchema?: boolean;
  /** Answers with text where a call is only asked for in words. */
  ignoreInstruction?: boolean;
  /** Sends the content as scripted, whatever `tool_choice` says. */
  ignoreToolChoice?: boolean;
}

/** A call of one of the client's tools. Without `input`, one is made that fits the tool's schema. */
export function toolCall(name: string, input?: object, { id }: { id?: string } = {}): ReplyPart {
  return { type: "tool_use", id, name, input };
}

/** A thinking block. The server signs it, and shows its text where the model would. */
export function thinking(text = "Let me work this out."): ReplyPart {
  return { type: "thinking", thinking: text };
}

/** A call that the API runs itself, such as `web_search`, with its result's `content`. Without that it stays pending. */
export function serverCall(name: string, input: object = {}, result?: unknown): ReplyPart {
  const call = { type: "server_tool_use", name, input };
  return result === undefined ? call : [call, { type: resultTypeOf(name), content: result }];
}

const resultTypeOf = (serverTool: string): string =>
  SERVER_TOOLS.get(serverTool)?.resultType ?? `${serverTool}_tool_result`;

/** Why the reply ends. `max_tokens` right after a call cuts that call's input off. */
export function stopReason(reason: StopReason | (string & {}), details?: JsonObject): ReplyPart {
  return { stop_reason: reason, stop_details: details };
}

/** An HTTP error in place of a message. */
export function apiError(status: number, options: Omit<ScriptedError, "status"> = {}): ReplyPart {
  return { error: { status, ...options } };
}

export function fault(faults: Faults): ReplyPart {
  return { fault: faults };
}
