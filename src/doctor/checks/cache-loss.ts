import { LIFETIMES } from "../../api/caching.js";
import { formatPath } from "../../json/value.js";
import type { IndexedRequest } from "../../request/indexed-request.js";
import { CACHE_RULES } from "../../rules/cache/index.js";
import { cacheMissOf } from "../../rules/cache/miss.js";
import { formatCount } from "../../text/words.js";
import { diffOf } from "../excerpt.js";
import type { ExchangeContext, PastExchange } from "../exchange-context.js";
import type { Occurrence } from "../findings.js";
import { formatDuration } from "../format.js";
import { costOfMiss } from "../usage.js";
import { kindOf } from "./by-rule.js";
import { LOG_RULES } from "./log-rules.js";

/** No model that we know caches less. */
const LOWEST_MINIMUM = 512;

export const minimumOf = ({ model }: ExchangeContext): number => model.minCacheTokens ?? LOWEST_MINIMUM;
export const cachedBy = ({ turn: { tokens } }: PastExchange): number => tokens.cacheRead + tokens.cacheWrite;

/** Adds the size and the price of the loss to its cause. No more can be lost than the request paid for in full. */
export function withLoss(cause: Occurrence, lost: number, { tokens, rates }: ExchangeContext): Occurrence {
  const paid = Math.round(Math.min(lost, tokens.cacheWrite + tokens.uncached));
  return { ...cause, tokens: paid, cost: cause.cost ?? (rates && costOfMiss(paid, tokens, rates)) };
}

/** The change that the cache rules find in a request which was indexed with `previous`. */
export function changeIn(
  request: IndexedRequest,
  exchange: ExchangeContext,
  earlier: PastExchange,
): Occurrence | undefined {
  const miss = cacheMissOf(request);
  if (!miss) return undefined;
  for (const rule of CACHE_RULES) {
    const [problem] = rule.check(request, undefined);
    if (!problem) continue;
    // The rule ends on its own estimate of the loss, and here the usage is known.
    const change = problem.message.replace(/ That (loses|may lose) about [\d,]+ cached tokens\.$/, "");
    return {
      kind: kindOf(rule, { ...problem, severity: "warning" }),
      describe: () => ({
        message: `${change} ${readAgainst(exchange, earlier)}`,
        path: formatPath(problem.path),
        diff: miss.cause === "lookback" ? undefined : diffOf(miss.before, miss.after),
      }),
    };
  }
  return undefined;
}

const pauseBetween = ({ entry }: ExchangeContext, earlier: PastExchange): number =>
  (entry.startedAt ?? Number.NaN) - (earlier.startedAt ?? Number.NaN);

/** No lifetime on offer would have bridged the pause, so whatever else has changed cost nothing. */
export const outlastsAnyEntry = (exchange: ExchangeContext, earlier: PastExchange): boolean =>
  pauseBetween(exchange, earlier) > LIFETIMES["1h"].milliseconds;

export function expiry(
  exchange: ExchangeContext,
  earlier: PastExchange,
  written: IndexedRequest,
): Occurrence | undefined {
  const ttl = (written.automaticBreakpoint ?? written.breakpoints.at(-1))?.ttl === "1h" ? "1h" : "5m";
  const pause = pauseBetween(exchange, earlier);
  if (!(pause > LIFETIMES[ttl].milliseconds)) return undefined;
  const lifetime = formatDuration(LIFETIMES[ttl].milliseconds);
  const isUnavoidable = outlastsAnyEntry(exchange, earlier);
  const unavoidable = {
    ...LOG_RULES.cacheExpired,
    severity: "advice",
    hint: "No entry lasts that long. Shorten or compact a history before it is taken up again.",
  } as const;
  return {
    kind: isUnavoidable ? unavoidable : LOG_RULES.cacheExpired,
    ...(isUnavoidable && { subject: "a pause of over an hour", cost: 0 }),
    describe: () => ({
      message: `The request began ${formatDuration(pause)} after the one before it, whose entry lasted ${lifetime}. ${readAgainst(exchange, earlier)}`,
    }),
  };
}

export function readAgainst({ tokens, parent }: ExchangeContext, earlier: PastExchange): string {
  const source = `${earlier === parent ? "" : `conversation ${earlier.conversation.id}, `}turn ${earlier.turn.turn}`;
  return `It read ${formatCount(tokens.cacheRead)} of the ${formatCount(cachedBy(earlier))} tokens that ${source} had cached.`;
}
