import { shortHash } from "../text/hash.js";
import type { PrefixPart } from "./parts.js";

/** For each position, a key that two prompts share when they are the same up to and including it. */
export function chainedKeys(positions: readonly PrefixPart[]): string[] {
  let hash = "";
  let length = 0;
  return positions.map(({ role = "", value }) => {
    const text = `${role}${JSON.stringify(value)}`;
    hash = shortHash(hash + text);
    length += text.length;
    return `${hash}-${length}`;
  });
}
