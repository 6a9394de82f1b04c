import QuickLRU from "quick-lru";
import { parseUrl } from "../../api/route.js";
import { asArray, asString } from "../../json/value.js";
import { normalize } from "../../prefix/normalize.js";
import { shortHash } from "../../text/hash.js";
import type { ApiCall } from "../request/api-call.js";
import type { Remedy } from "../request/repair-state.js";

export const MIN_ENTRIES = 1000;
/** What the API refuses changes over the months, and a process can run for as long. */
export const LIFETIME_MS = 24 * 60 * 60 * 1000;
/** It keeps the `maxSize` entries that were used last, and at most twice as many. */
const BOUNDS = { maxSize: MIN_ENTRIES, maxAge: LIFETIME_MS };
const MAX_REMEDIES = 16;
/** Conversations may all open with the same words. These many messages take in the first answer, which tells them apart. */
const OPENING = 3;

const CREDENTIAL_HEADERS = ["x-api-key", "authorization", "api-key"];

interface Memo {
  /** How many messages `prefix` covers. */
  length: number;
  prefix: string;
  remedies: readonly Remedy[];
}

/** What refusals have taught. It saves 400s and decides nothing: without it, each call learns the same again. */
export class Memory {
  readonly #lacks = new QuickLRU<string, readonly string[]>(BOUNDS);
  readonly #memos = new QuickLRU<string, Memo>(BOUNDS);

  /** What the call's model does not take, on this upstream and for this credential. */
  async lacks(call: ApiCall): Promise<readonly string[]> {
    return (this.#lacks.size > 0 && this.#lacks.get(await digest(scopeOf(call)))) || [];
  }

  async learn(call: ApiCall, lack: string): Promise<void> {
    const key = await digest(scopeOf(call));
    this.#lacks.set(key, [...new Set(this.#lacks.get(key)).add(lack)]);
  }

  /** What got an earlier request of this conversation accepted. */
  async remedies(call: ApiCall): Promise<readonly Remedy[]> {
    const { length } = asArray(call.body.messages);
    for (let opening = this.#memos.size > 0 ? Math.min(length, OPENING) : 0; opening > 0; opening--) {
      const memo = this.#memos.get(openingOf(call, opening));
      if (memo && memo.length <= length && memo.prefix === (await prefixOf(call, memo.length))) return memo.remedies;
    }
    return [];
  }

  async remember(call: ApiCall, remedies: readonly Remedy[]): Promise<void> {
    const { length } = asArray(call.body.messages);
    const memo = { length, prefix: await prefixOf(call, length), remedies };
    // A list that has grown too long is forgotten, and learned again in one piece.
    this.#memos.set(
      openingOf(call, Math.min(length, OPENING)),
      remedies.length > MAX_REMEDIES ? { ...memo, remedies: [] } : memo,
    );
  }
}

function scopeOf({ url, headers, context, body }: ApiCall): unknown[] {
  const { origin, pathname = "" } = parseUrl(url) ?? {};
  const upstream = pathname.replace(/(\/count_tokens|:\w+|\/invoke[\w-]*)$/, "");
  const credentials = CREDENTIAL_HEADERS.map((name) => headers.get(name));
  return [origin, upstream, credentials, context.model ?? asString(body.model)];
}

/** Finds the one memo that is worth hashing a whole history for. */
function openingOf(call: ApiCall, length: number): string {
  return shortHash(JSON.stringify([scopeOf(call), normalize(call.body.system), historyOf(call, length)]));
}

function prefixOf(call: ApiCall, length: number): Promise<string> {
  const { system, tools, thinking, output_config } = call.body;
  const prompt = [normalize({ system, tools }), historyOf(call, length)];
  return digest([scopeOf(call), call.context, thinking, output_config, prompt]);
}

const historyOf = ({ body }: ApiCall, length: number): unknown => normalize(asArray(body.messages).slice(0, length));

async function digest(value: unknown): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(value)));
  return String.fromCharCode(...new Uint8Array(hash));
}
