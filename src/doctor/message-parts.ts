import { isThinking, signatureOf } from "../api/blocks.js";
import { asArray, asObject, isObject, type JsonObject } from "../json/value.js";
import { hashOf, plainContent } from "../prefix/hash.js";

export const blocksOf = (message: unknown): JsonObject[] => asArray(asObject(message).content).filter(isObject);
export const callsOf = (message: unknown): JsonObject[] => blocksOf(message).filter(({ type }) => type === "tool_use");
export const thinkingOf = (message: unknown): JsonObject[] => blocksOf(message).filter(({ type }) => isThinking(type));

export function textOf(content: unknown): string {
  return plainContent(content)
    .filter((part) => typeof part === "string")
    .join("\n");
}

/** The same for a response and for the message that sends it back untouched. */
export function echoOf(message: unknown): number {
  return hashOf(
    blocksOf(message).map((block) => [block.type, block.id, block.text, block.thinking, signatureOf(block)]),
  );
}
