import { isThinking, signatureOf } from "../api/blocks.js";
import { asArray, asObject, asString, isObject, type JsonObject } from "../json/value.js";
import { fingerprint } from "./fingerprint.js";

/** A request reduced to hashes, by which it can be compared with one that is no longer in memory. */
export interface Outline {
  /** Of its tools and its system prompt. */
  head: number;
  /** At `n`, that of its first `n` messages. */
  history: number[];
}

export function outlineOf({ tools, system, messages }: JsonObject): Outline {
  const history = [0];
  for (const message of asArray(messages)) {
    const { role, content } = asObject(message);
    history.push(fingerprint(history.at(-1), role, plain(content)));
  }
  return { head: fingerprint(tools, plain(system)), history };
}

/** Clients turn a string into a text block to put a cache marker on it, and back when the marker moves on. */
function plain(content: unknown): unknown[] {
  return Array.isArray(content) ? content.map((block) => asString(asObject(block).text) ?? block) : [content];
}

export const blocksOf = (message: unknown): JsonObject[] => asArray(asObject(message).content).filter(isObject);
export const callsOf = (message: unknown): JsonObject[] => blocksOf(message).filter(({ type }) => type === "tool_use");
export const thinkingOf = (message: unknown): JsonObject[] => blocksOf(message).filter(({ type }) => isThinking(type));

export function textOf(content: unknown): string {
  return plain(content)
    .filter((part) => typeof part === "string")
    .join("\n");
}

/** The same for a response and for the message that sends it back untouched. */
export function echoOf(message: unknown): number {
  return fingerprint(
    blocksOf(message).map((block) => [block.type, block.id, block.text, block.thinking, signatureOf(block)]),
  );
}
