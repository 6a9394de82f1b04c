import { LIFETIMES, promptTokensOf } from "../../api/caching.js";
import { asArray, asString, type JsonObject, valueAt } from "../../json/value.js";
import { cacheMissOf } from "../../rules/cache/miss.js";
import { formatCount } from "../../text/words.js";
import type { ExchangeContext, PastExchange } from "../exchange-context.js";
import type { Occurrence } from "../findings.js";
import { inputOf } from "../format.js";
import { cachedBy, changeIn, expiry, minimumOf, outlastsAnyEntry, readAgainst, withLoss } from "./cache-loss.js";
import { LOG_RULES } from "./log-rules.js";

/** Counts differ by a few tokens between requests that hit. */
const SLACK_TOKENS = 32;

/** The usage says whether a turn read what its parent had cached. Only where it did not are the two compared. */
export function* cacheWithinConversation(exchange: ExchangeContext): Iterable<Occurrence> {
  const { parent, tokens, entry } = exchange;
  if (!parent || !promptTokensOf(entry.response)) return;
  const lost = Math.min(cachedBy(parent) - tokens.cacheRead, tokens.cacheWrite + tokens.uncached);
  const found = lost > SLACK_TOKENS ? causeOfMiss(exchange, parent) : undefined;
  if (found) yield withLoss(found, lost, exchange);
  else yield* neverCached(exchange, parent);
}

function causeOfMiss(exchange: ExchangeContext, parent: PastExchange): Occurrence | undefined {
  const { previous, entry } = exchange;
  if (!previous || outlastsAnyEntry(exchange, parent))
    return expiry(exchange, parent, exchange.whole) ?? unexplained(exchange, parent);
  const comparable = exchange.continuesThread ? settingsOf : (body: JsonObject): JsonObject => body;
  const request = exchange.index(comparable(entry.body), { ...previous, request: comparable(previous.request) });
  const change = changeIn(request, exchange, parent);
  if (change && cacheMissOf(request)?.sure) return change;
  return expiry(exchange, parent, exchange.index(previous.request)) ?? change ?? unexplained(exchange, parent);
}

/** The server holds a thread's prompt, so that only the settings can differ. */
function settingsOf({ model, speed, tool_choice, thinking, output_config }: JsonObject): JsonObject {
  const prompt = { messages: [{ role: "user", content: "…" }], cache_control: { type: "ephemeral" } };
  return { model, speed, tool_choice, thinking, output_config, ...prompt };
}

function unexplained(exchange: ExchangeContext, parent: PastExchange): Occurrence | undefined {
  const { response } = exchange.entry;
  const wasEdited = asArray(valueAt(response, ["context_management", "applied_edits"])).length > 0;
  if (parent.summed || wasEdited || exchange.newPart.blocks("compaction").length > 0) return undefined;
  const reason = asString(valueAt(response, ["diagnostics", "cache_miss_reason", "type"]));
  const comparison = exchange.previous ? "Nothing before its breakpoint has changed." : forgotten(exchange, parent);
  return {
    kind: LOG_RULES.cacheMiss,
    describe: () => ({
      message: `${readAgainst(exchange, parent)} ${comparison}${reason ? ` The API's diagnostics say ${reason}.` : ""}`,
    }),
  };
}

function forgotten({ around: { outline, firstNew } }: ExchangeContext, { head, history }: PastExchange): string {
  if (head !== outline.head) return "That request is no longer in memory, but its tools or its system prompt differed.";
  return `That request is no longer in memory${history === outline.history[firstNew] ? "" : ", but its messages differed"}.`;
}

/** What the parent sent uncached, and this turn sends uncached again. */
function* neverCached(exchange: ExchangeContext, parent: PastExchange): Iterable<Occurrence> {
  const { tokens, rates, entry } = exchange;
  const earlier = parent.turn.tokens;
  const resent = Math.min(earlier.uncached, tokens.uncached);
  const pause = (entry.startedAt ?? 0) - (parent.startedAt ?? 0);
  if (parent.summed || resent < minimumOf(exchange) || pause > LIFETIMES["5m"].milliseconds) return;
  if (exchange.hasIgnoredMarker) return;
  // Caching has a price too: what is new in this turn would be written.
  const added = Math.max(0, inputOf(tokens) - inputOf(earlier));
  const saving = rates && resent * (rates.uncached - rates.cacheRead) - added * (rates.cacheWrite - rates.uncached);
  yield {
    kind: LOG_RULES.cacheUnused,
    tokens: resent,
    cost: saving && Math.max(0, saving),
    describe: () => ({
      message: `Turn ${parent.turn.turn} had already sent ${formatCount(resent)} of these tokens, with no breakpoint after them.`,
    }),
  };
}
