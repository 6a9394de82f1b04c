import { asArray, asObject, asString, type JsonObject } from "../json/value.js";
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
    history.push(fingerprint(history.at(-1), role, plainContent(content)));
  }
  return { head: fingerprint(tools, plainContent(system)), history };
}

/** Clients turn a string into a text block to put a cache marker on it, and back when the marker moves on. */
export function plainContent(content: unknown): unknown[] {
  return Array.isArray(content) ? content.map((block) => asString(asObject(block).text) ?? block) : [content];
}
