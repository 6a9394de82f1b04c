import QuickLRU from "quick-lru";
import { runningTokens } from "../../cache/tokens.js";
import { asArray, asObject, asText, isEqual, type JsonObject } from "../../json/value.js";
import { hashOf } from "../../prefix/hash.js";
import { type PrefixPart, prefixPartsOf } from "../../prefix/parts.js";
import { cacheMissOf } from "../../rules/cache/miss.js";
import { formatCount } from "../../text/words.js";
import { BOUNDS } from "../bounds.js";
import { sharedEnds } from "../excerpt.js";
import type { Observation } from "../findings.js";
import { textOf } from "../message-parts.js";
import type { Previous, Trace, Visit } from "../visit.js";
import { cachedBy, changeIn, expiry, minimumOf, outlastsAnyEntry, readAgainst, withLoss } from "./cache-loss.js";
import { KINDS } from "./kinds.js";

const EDGE_LENGTH = 200;
/** Prompts that differ by more belong to different agents. A date, a name or a note on the user fits in the allowance. */
const MOST_DIFFERENCE = { ofText: 0.3, characters: 60, ofTools: 0.1 };
/** The share by which an estimate of a prefix may be off. */
const ESTIMATE_ERROR = 0.2;

/** Compares the first request of a conversation with that of the latest one like it, whose start it should read. */
export class Openings {
  readonly #latest = new QuickLRU<number, Trace>({ maxSize: BOUNDS.linkedRequests });

  *examine(visit: Visit, trace: Trace): Iterable<Observation> {
    if (visit.parent || visit.continuesThread || !visit.answered || trace.summed) return;
    if (cachedBy(trace) === 0) return yield* this.#neverCached(visit, trace);
    const keys = kinshipKeys(visit);
    const earlier = keys.map((key) => this.#latest.get(key)).find(Boolean);
    for (const key of keys) this.#latest.set(key, trace);
    const previous = earlier && cachedBy(earlier) - visit.tokens.cacheRead >= minimumOf(visit) && visit.recall(earlier);
    const found = previous && areAlike(previous.request, visit.entry.body) && missBetween(visit, earlier, previous);
    if (found) yield found;
  }

  *#neverCached(visit: Visit, trace: Trace): Iterable<Observation> {
    const { entry, tokens, around } = visit;
    if (tokens.uncached < minimumOf(visit) || entry.bodyText?.includes('"cache_control"')) return;
    const key = hashOf("uncached", entry.model, around.outline.head);
    const earlier = this.#latest.get(key);
    this.#latest.set(key, trace);
    if (!earlier || !pauseIsShort(visit, earlier)) return;
    const positions = prefixPartsOf(visit.whole);
    const estimates = runningTokens(positions);
    const head = estimates[positions.findLastIndex(({ role }) => !role)] ?? 0;
    const shared = (tokens.uncached * head) / (estimates.at(-1) || 1);
    if (shared >= minimumOf(visit))
      yield withLoss(unshared(shared, earlier, "neither has a breakpoint"), shared, visit);
  }
}

const toolNamesOf = ({ tools }: JsonObject): string[] =>
  asArray(tools)
    .map((tool) => asText(asObject(tool).name))
    .sort();

/** Each leaves out another part that may vary. */
function kinshipKeys({ entry: { model, body }, around }: Visit): number[] {
  const [names, system] = [toolNamesOf(body), textOf(body.system)];
  const [start, end] = [system.slice(0, EDGE_LENGTH), system.slice(-EDGE_LENGTH)];
  return [[around.outline.head], [names, start], [names, end], [start, end], [names]].map((key) => hashOf(model, key));
}

const sentencesOf = (text: string): string[] => text.split(/(?<=[.\n。])/);

function areAlike(first: JsonObject, second: JsonObject): boolean {
  const [old, current] = [textOf(first.system), textOf(second.system)];
  const { head, tail } = sharedEnds(old, current);
  const longest = Math.max(old.length, current.length);
  const oldSentences = new Set(sentencesOf(old));
  const inSentences = sentencesOf(current).reduce((sum, each) => sum + (oldSentences.has(each) ? each.length : 0), 0);
  const changed = longest - Math.max(head + tail, inSentences);
  const [oldNames, names] = [toolNamesOf(first), toolNamesOf(second)];
  const allNames = new Set([...oldNames, ...names]).size;
  const unsharedNames = 2 * allNames - oldNames.length - names.length;
  return (
    changed <= Math.max(MOST_DIFFERENCE.characters, longest * MOST_DIFFERENCE.ofText) &&
    unsharedNames <= Math.max(1, allNames * MOST_DIFFERENCE.ofTools)
  );
}

function missBetween(visit: Visit, earlier: Trace, previous: Previous): Observation | undefined {
  const positions = prefixPartsOf(visit.index(previous.request));
  const estimates = runningTokens(positions);
  const end = positions.findLastIndex(({ ttl }) => ttl);
  const tokensUpTo = (index: number): number => (cachedBy(earlier) * (estimates[index] ?? 0)) / (estimates[end] || 1);
  const own = firstOfItsOwn(positions, prefixPartsOf(visit.whole));
  const shared = positions.findLastIndex(({ ttl }, index) => ttl && index < own);
  const expected = tokensUpTo(shared >= 0 ? shared : own - 1);
  if (expected - visit.tokens.cacheRead < Math.max(minimumOf(visit), expected * ESTIMATE_ERROR)) return undefined;

  const isSameHead = earlier.head === visit.around.outline.head;
  if (shared < 0)
    return isSameHead && pauseIsShort(visit, earlier)
      ? withLoss(
          unshared(expected, earlier, "that one's first breakpoint came after a message of its own"),
          expected,
          visit,
        )
      : undefined;

  const start = positions[shared]?.role
    ? previous.request
    : { ...previous.request, cache_control: undefined, messages: [] };
  const request = visit.index(visit.entry.body, { ...previous, request: start });
  const change = cacheMissOf(request)?.cause === "message" ? undefined : changeIn(request, visit, earlier);
  // A prompt that changes once was released, and two that stay are two agents.
  const repeated = change &&
    !outlastsAnyEntry(visit, earlier) && { ...change, kind: { ...change.kind, least: { count: isSameHead ? 1 : 2 } } };
  const cause =
    repeated ||
    expiry(visit, earlier, visit.index(start)) ||
    overlap(visit, earlier) ||
    (isSameHead ? unexplained(visit, earlier) : undefined);
  const subject = cause?.kind === KINDS.cacheConcurrent ? undefined : (cause?.subject ?? "between conversations");
  return cause && withLoss({ ...cause, subject }, expected - visit.tokens.cacheRead, visit);
}

/** The index of the first block of a message in `earlier` that `later` does not have in the same place. */
function firstOfItsOwn(earlier: readonly PrefixPart[], later: readonly PrefixPart[]): number {
  const [old = [], current = []] = [earlier, later].map((positions) => positions.filter(({ role }) => role));
  const own = old.find(({ value }, index) => !isEqual(value, current[index]?.value));
  return own ? earlier.indexOf(own) : earlier.length;
}

const pauseIsShort = (visit: Visit, earlier: Trace): boolean => !expiry(visit, earlier, visit.whole);

function unshared(tokens: number, { conversation }: Trace, why: string): Observation {
  const message = `It opens with about ${formatCount(tokens)} tokens that conversation ${conversation.id} had sent too, but ${why}.`;
  return { kind: KINDS.cacheUnshared, describe: () => ({ message }) };
}

function overlap(visit: Visit, earlier: Trace): Observation | undefined {
  const lead = (visit.entry.startedAt ?? Number.NaN) - (earlier.startedAt ?? Number.NaN);
  const message = `It began before the other had been answered. ${readAgainst(visit, earlier)}`;
  return lead <= earlier.durationMs ? { kind: KINDS.cacheConcurrent, describe: () => ({ message }) } : undefined;
}

function unexplained(visit: Visit, earlier: Trace): Observation {
  const message = `${readAgainst(visit, earlier)} Nothing before their common breakpoint differs.`;
  // Now and then the API evicts an entry early.
  return { kind: { ...KINDS.cacheMiss, least: { count: 2 } }, describe: () => ({ message }) };
}
