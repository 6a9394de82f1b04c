import { isServerResult } from "../api/blocks.js";
import { promptTokensOf } from "../api/caching.js";
import { asObject } from "../json/value.js";
import { changeAt, type PrefixChange, type Prompt, settingChange } from "../prefix/change.js";
import { type PrefixPart, prefixPartsOf, reachOf } from "../prefix/parts.js";
import { LEVELS, SETTINGS } from "../prefix/settings.js";
import type { IndexedRequest } from "../request/indexed-request.js";
import { runningTokens } from "./tokens.js";

/** Why a request does not read all that the one before it had cached. */
export interface CacheMiss extends PrefixChange {
  /** An estimate, and an upper one: requests before those two may have left entries that still match. */
  lostTokens: number;
}

interface Loss {
  change: PrefixChange;
  /** The index of the first position that cannot be read. */
  from: number;
}

/** The first change that is sure to lose cached tokens, or else the first that may. `response` is that to `earlier`. */
export function findCacheMiss(
  earlier: IndexedRequest,
  later: IndexedRequest,
  response?: unknown,
): CacheMiss | undefined {
  const usage = promptTokensOf(response);
  const cachedTokens = usage && usage.read + usage.written;
  if (cachedTokens === 0 || (earlier.breakpoints.length === 0 && !earlier.automaticBreakpoint)) return undefined;
  const before = { request: earlier, positions: prefixPartsOf(earlier) };
  const now = { request: later, positions: prefixPartsOf(later) };
  const end = before.positions.findLastIndex(({ ttl }) => ttl);

  let loss: Loss | undefined;
  for (const each of lossesUpTo(end, before, now)) {
    if (!loss || each.change.sure) loss = each;
    if (each.change.sure) break;
  }
  if (!loss) return undefined;

  const { change, from } = loss;
  const reaches = reachOf(now.positions);
  const kept = before.positions.findLastIndex(({ ttl }, index) => ttl && index < from && reaches(index));
  const tokens = runningTokens(before.positions);
  const [all = 0, left = 0] = [tokens[end], tokens[kept]];
  // A request that wrote nothing had been sent before. Where only its question differs, this one may have been too.
  const mayHaveOwnEntry = usage?.written === 0 && change.cause === "message" && earlier.messages.length === 1;
  const share = all > 0 ? 1 - left / all : 1;
  return { ...change, sure: change.sure && !mayHaveOwnEntry, lostTokens: Math.round((cachedTokens ?? all) * share) };
}

/** `end` is the index of the last breakpoint of `before`. What changes after it was never cached. */
function* lossesUpTo(end: number, before: Prompt, now: Prompt): Generator<Loss> {
  const last = before.positions[end];
  if (!last) return;
  const compacted = now.request.blocks("compaction").length > before.request.blocks("compaction").length;
  for (let index = 0; index <= end; index++) {
    // A history that was rewound or compacted gave the rest up on purpose.
    if (index >= now.positions.length || (compacted && before.positions[index]?.role)) return;
    const change = changeAt(index, before, now);
    if (change) yield { change, from: index };
  }

  if (!reachOf(now.positions)(end)) yield { change: outOfReach(last, now.positions.slice(end)), from: end };

  for (const setting of SETTINGS) {
    if (!setting.mayLose || LEVELS.indexOf(setting.mayLose) > LEVELS.indexOf(last.level)) continue;
    const change = settingChange(setting, before.request, now.request);
    const from = before.positions.findIndex(({ level }) => level === setting.mayLose);
    if (change) yield { change: { ...change, sure: false }, from };
  }
}

/** `rest` starts where the entry ends. For the lookback, `before` and `after` are the two breakpoints' steps. */
function outOfReach(entry: PrefixPart, rest: readonly PrefixPart[]): PrefixChange {
  const [start = entry] = rest;
  const next = rest.find(({ ttl }) => ttl);
  if (!next) return { cause: "breakpoint removed", path: start.path, before: entry.ttl, after: undefined, sure: true };
  // The API puts breakpoints of its own on the results of server tools.
  const mayHaveNearerEntry = rest.some(({ value }) => isServerResult(asObject(value).type));
  return { cause: "lookback", path: next.path, before: start.step, after: next.step, sure: !mayHaveNearerEntry };
}
