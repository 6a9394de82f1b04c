import { isBlank, isThinking, signatureOf } from "../../api/blocks.js";
import { requestShape } from "../../api/request-shape.js";
import { mismatchesOf } from "../../api/shape.js";
import { scan } from "../../json/scan.js";
import { asArray, asObject, asString, isObject, isTooDeep, type JsonObject } from "../../json/value.js";
import type { IndexedRequest } from "../../request/indexed-request.js";
import { type Block, type Message, readMessages } from "../../request/messages.js";

/** The previous response, and the message that sends it back. */
export interface Echo {
  message: Message;
  original: readonly JsonObject[];
  /** The message is all of that response and nothing else: the turn was neither continued nor split. */
  standsAlone: boolean;
}

/** What makes a block the same block. Edits to the rest of it do not disturb thinking's place in the message. */
export function identityOf(block: JsonObject): string {
  const mark = isThinking(block.type)
    ? signatureOf(block)
    : (block.id ?? block.tool_use_id ?? asString(block.text)?.trim());
  return `${block.type}:${asString(mark) ?? ""}`;
}

/** A seal that was cut short is still known by its start, if enough of that is left. */
const SHORTEST_TELLING_SEAL = 32;

/** Only what the API could have written is worth restoring. */
function isGenuine(content: readonly JsonObject[]): boolean {
  const mismatches = mismatchesOf({ messages: [{ role: "assistant", content }] }, requestShape);
  const isMalformed =
    scan(content).brokenStrings.length > 0 ||
    mismatches.some(({ kind }) => kind === "missing" || kind === "wrong-type");
  return !isMalformed && content.every((block) => !isThinking(block.type) || signatureOf(block) !== "");
}

export function findEcho(request: IndexedRequest): Echo | undefined {
  const { request: sent, response } = asObject(request.context.previous);
  const original = asArray(asObject(response).content).filter(isObject);
  if (!original.some(({ type }) => isThinking(type)) || isTooDeep(response) || !isGenuine(original)) return undefined;

  const sentMessages = readMessages(asObject(sent).messages);
  const marks = new Set(original.filter(({ type }) => type !== "text").map(identityOf));
  const seals = original.map(signatureOf).filter((seal) => seal.length >= SHORTEST_TELLING_SEAL);
  const isOriginal = ({ type, value }: Block): boolean =>
    marks.has(identityOf(value)) ||
    (isThinking(type) &&
      signatureOf(value).length >= SHORTEST_TELLING_SEAL &&
      seals.some((seal) => seal.startsWith(signatureOf(value))));

  const spoken = request.messages.filter(({ role }) => role === "assistant");
  const message =
    spoken.findLast(({ blocks }) => blocks.some(isOriginal)) ?? byPosition(request, sentMessages, original);
  const turn = request.turns.find(({ messages }) => message && messages.includes(message));
  if (!message || message.garbled || !turn) return undefined;
  return { message, original, standsAlone: turn.messages.length === 1 && sentMessages.at(-1)?.role !== "assistant" };
}

/** With its seals gone, the message is known by its place, and by its text being the response's. */
function byPosition(
  { messages }: IndexedRequest,
  sent: readonly Message[],
  original: readonly JsonObject[],
): Message | undefined {
  const message = messages[sent.length];
  const texts = new Set(original.filter((block) => block.type === "text" && !isBlank(block.text)).map(identityOf));
  const isUnsealed = ({ type, value }: Block): boolean => isThinking(type) && signatureOf(value) === "";
  const words = new Set(original.map((block) => block.thinking).filter(Boolean));
  const sameWords = message?.blocks.some(({ value }) => words.has(value.thinking));
  const sameText = message?.blocks.some(isUnsealed) && message.blocks.some(({ value }) => texts.has(identityOf(value)));
  return message?.role === "assistant" && (sameWords || sameText) ? message : undefined;
}
