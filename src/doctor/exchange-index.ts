import QuickLRU from "quick-lru";
import { signatureOf } from "../api/blocks.js";
import type { LogEntry } from "../formats/logs/entry.js";
import { asArray, asObject, type JsonObject, valueAt } from "../json/value.js";
import type { PrefixHashes } from "../prefix/hash.js";
import { hashOf } from "../prefix/hash.js";
import { LOG_LIMITS } from "./limits.js";
import { plainTextOf, thinkingOf, toolCallsOf } from "./message-parts.js";

const KEYS_PER_REQUEST = 8;
/** A shorter answer may occur in several conversations, and a very short one, such as "Done.", in many. */
const TELLING_TEXT_LENGTH = 120;
const STOCK_REPLY_LENGTH = 7;

export interface Ancestry<PastExchange> {
  /** The exchange that this one carries on from. */
  parent?: PastExchange;
  /** The index of the message that sends the parent's response back, where all that is new begins. */
  firstNew: number;
  /** An earlier attempt at the same request. */
  repeated?: PastExchange;
}

/**
 * Tells conversations apart by the responses that they send back. The system prompt and the tools only break ties,
 * since conversations share them, and since a change to them is a thing to diagnose.
 */
export class ExchangeIndex<PastExchange> {
  readonly #traces = new QuickLRU<number, PastExchange>({ maxSize: LOG_LIMITS.linkedRequests * KEYS_PER_REQUEST });

  find({ body, call }: LogEntry, outline: PrefixHashes): Ancestry<PastExchange> {
    const messages = asArray(body.messages);
    const sameCall = call === undefined ? undefined : this.#first([hashOf("call", call)]);
    const threadId = valueAt(body, ["thread", "previous_message_id"]);
    if (threadId) return { parent: this.#first([hashOf("id", threadId)]), firstNew: 0, repeated: sameCall };

    const repeated = sameCall ?? this.#first([requestKey(outline, messages.length)]);
    for (let index = messages.length - 1; index > 0; index--) {
      const message = asObject(messages[index]);
      const keys = message.role === "assistant" ? replyKeys(message, messages[index - 1], outline, index) : [];
      const parent = this.#first([...keys, requestKey(outline, index)]);
      if (parent) return { parent, firstNew: index, repeated };
    }
    return { firstNew: 0, repeated };
  }

  remember({ body, call, response }: LogEntry, outline: PrefixHashes, trace: PastExchange): void {
    const messages = asArray(body.messages);
    const keys = [requestKey(outline, messages.length)];
    if (call !== undefined) keys.push(hashOf("call", call));
    if (response) keys.push(...replyKeys(response, messages.at(-1), outline, messages.length));
    if (response && body.thread) keys.push(hashOf("id", response.id));
    for (const key of keys) this.#traces.set(key, trace);
  }

  #first(keys: readonly number[]): PastExchange | undefined {
    return keys.map((key) => this.#traces.get(key)).find(Boolean);
  }
}

const requestKey = ({ head, history }: PrefixHashes, length: number): number => hashOf(head, history[length]);

/** From the surest to the loosest. The loose ones survive a history that was edited or trimmed. */
function replyKeys(reply: JsonObject, asked: unknown, { head, history }: PrefixHashes, index: number): number[] {
  const callId = toolCallsOf(reply).at(-1)?.id;
  const text = callId ? "" : plainTextOf(reply.content).replace(/\s+/g, "");
  const seal = signatureOf(thinkingOf(reply).at(-1) ?? {});
  const mark = hashOf(callId ?? text);
  const isTelling = callId !== undefined || text.length >= TELLING_TEXT_LENGTH;
  return [
    hashOf(mark, history[index], head),
    ...(seal ? [hashOf("seal", seal)] : []),
    hashOf(mark, history[index]),
    isTelling ? mark : hashOf(mark, "after", plainTextOf(asObject(asked).content)),
    ...(!isTelling && text.length >= STOCK_REPLY_LENGTH ? [hashOf(mark, "at", head, index)] : []),
  ];
}
