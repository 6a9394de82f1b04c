import QuickLRU from "quick-lru";
import { LIFETIMES, type Ttl } from "../api/caching.js";
import { chainedKeys } from "../prefix/keys.js";
import { prefixPartsOf, reachOf } from "../prefix/parts.js";
import type { IndexedRequest } from "../request/indexed-request.js";
import { runningTokens } from "./tokens.js";

/** The input side of a response's `usage`. */
export interface InputUsage {
  input_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
  cache_creation: { ephemeral_5m_input_tokens: number; ephemeral_1h_input_tokens: number };
}

/** Taken for a model whose own minimum is not known. It is that of its nearest relatives. */
const USUAL_MINIMUM = 512;
const ENTRIES_KEPT = 10_000;

/** A stand-in for the API's cache. Its counts are estimates; what is read and what is written follows the API's rules. */
export class PromptCache {
  readonly #entries = new QuickLRU<string, { ttl: Ttl; usedAt: number }>({ maxSize: ENTRIES_KEPT });

  /** Reads and writes as the API would for a request that starts at `now`, in milliseconds. */
  use(request: IndexedRequest, now: number): InputUsage {
    const positions = prefixPartsOf(request);
    const tokens = runningTokens(positions);
    const keys = positions.some(({ ttl }) => ttl) ? chainedKeys(positions) : [];
    const reaches = reachOf(positions);
    const minimum = request.model.minCacheTokens ?? USUAL_MINIMUM;

    const isAlive = (key: string): boolean => {
      const entry = this.#entries.get(key);
      return entry !== undefined && now - entry.usedAt < LIFETIMES[entry.ttl].milliseconds;
    };
    const hit = keys.findLastIndex((key, index) => reaches(index) && isAlive(key));
    const read = tokens[hit] ?? 0;
    const written = { "5m": 0, "1h": 0 };
    let cached = read;
    for (const [index, key] of keys.entries()) {
      const ttl = (index === hit ? this.#entries.get(key) : positions[index])?.ttl;
      const upToHere = tokens[index] ?? 0;
      if (!ttl || upToHere < minimum) continue;
      this.#entries.set(key, { ttl, usedAt: now });
      if (index <= hit) continue;
      written[ttl] += upToHere - cached;
      cached = upToHere;
    }
    return {
      input_tokens: (tokens.at(-1) ?? 0) - cached,
      cache_creation_input_tokens: cached - read,
      cache_read_input_tokens: read,
      cache_creation: { ephemeral_5m_input_tokens: written["5m"], ephemeral_1h_input_tokens: written["1h"] },
    };
  }
}
