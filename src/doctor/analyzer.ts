import type { ModelOverrides } from "../api/find-model.js";
import type { LogEntry } from "../formats/logs/entry.js";
import { type Log, readLog } from "../formats/logs/read-log.js";
import { hashPrefix } from "../prefix/hash.js";
import { formatCount, plural } from "../text/words.js";
import { FirstRequests } from "./checks/cache-across.js";
import { ShortPrefixes } from "./checks/cache-too-short.js";
import { cacheWithinConversation } from "./checks/cache-within.js";
import { badCalls } from "./checks/calls.js";
import { failures, mendedInFlight } from "./checks/failures.js";
import { editedThinking, lateDisableParallel, silentFaults } from "./checks/history.js";
import { Conversations } from "./conversations.js";
import { ExchangeContext, type PastExchange } from "./exchange-context.js";
import { ExchangeIndex } from "./exchange-index.js";
import { FindingList, type Occurrence, type TurnRef } from "./findings.js";
import { inputOf } from "./format.js";
import { LOG_LIMITS } from "./limits.js";
import type { Report, Skipped } from "./report.js";
import { RingBuffer } from "./ring-buffer.js";
import { ToolTally } from "./tool-tally.js";
import { addTokens, costOf, tokenCountsOf } from "./usage.js";

/** Reads logs one exchange at a time, and then gives one report on all of them. */
export class LogAnalyzer {
  readonly #index = new ExchangeIndex<PastExchange>();
  readonly #ring = new RingBuffer(LOG_LIMITS.recalledBytes);
  readonly #conversations = new Conversations();
  readonly #findings = new FindingList();
  readonly #tools = new ToolTally();
  readonly #firstRequests = new FirstRequests();
  readonly #shortPrefixes = new ShortPrefixes(this.#findings);
  readonly #skipped: Skipped[] = [];
  readonly #totals = { requests: 0, failed: 0, skipped: 0, ignored: 0, tokens: tokenCountsOf(undefined), cost: 0 };
  readonly #gaps = { uncompared: 0, unpriced: 0, unanswered: 0 };
  #from = Number.POSITIVE_INFINITY;
  #to = Number.NEGATIVE_INFINITY;

  constructor(readonly models?: ModelOverrides) {}

  async read(log: Log, name?: string): Promise<void> {
    for await (const { place, entry, fault } of readLog(log, name)) {
      if (entry) this.#examine(entry, place);
      else if (!fault) this.#totals.ignored++;
      else if (++this.#totals.skipped <= LOG_LIMITS.skipped) this.#skipped.push({ place, reason: fault });
    }
  }

  /** Ends the analyzer. */
  report(): Report {
    this.#shortPrefixes.releaseAll();
    this.#tools.reportUnused(this.#findings);
    const ranked = this.#findings.ranked();
    for (const { conversation } of ranked) this.#conversations.list(conversation);
    const conversations = this.#conversations.listed;
    const ranks = new Map(ranked.map(({ id }, rank) => [id, rank]));
    for (const turn of conversations.flatMap(({ turns }) => turns)) {
      turn.findings = turn.findings.flatMap((id) => ranks.get(id) ?? []).sort((first, second) => first - second);
    }
    const findings = ranked.map(({ finding }) => finding);
    const summary = {
      ...this.#totals,
      avoidableCost: findings.reduce((sum, { cost = 0 }) => sum + cost, 0),
      conversations: this.#conversations.count,
      ...(this.#from <= this.#to && { from: new Date(this.#from).toISOString(), to: new Date(this.#to).toISOString() }),
    };
    return { summary, findings, tools: this.#tools.uses, conversations, skipped: this.#skipped, notes: this.#notes() };
  }

  #examine(entry: LogEntry, place: string): void {
    const outline = hashPrefix(entry.body);
    const ancestry = this.#index.find(entry, outline);
    const exchange = new ExchangeContext(entry, { ...ancestry, outline, ring: this.#ring, models: this.models });
    const where = this.#locate(exchange, place);
    const observed = [
      ...failures(exchange),
      ...mendedInFlight(exchange),
      ...(exchange.answered ? this.#inAnswered(exchange, where) : []),
    ];
    // Not before now, since what it keeps may push out what this request is compared with.
    const trace = exchange.leaveTrace(where);
    for (const occurrence of [...observed, ...this.#firstRequests.examine(exchange, trace)])
      this.#findings.add(occurrence, where);
    this.#index.remember(entry, outline, trace);
    this.#count(exchange);
  }

  #locate({ entry, around: { parent, repeated } }: ExchangeContext, place: string): TurnRef {
    // The same opening after a good answer is a conversation of its own, as when a test runs twice.
    const again =
      repeated &&
      (parent ||
        repeated.turn.failed ||
        !repeated.answered ||
        (repeated.call !== undefined && repeated.call === entry.call))
        ? repeated
        : undefined;
    const conversation = (parent ?? again)?.conversation ?? this.#conversations.start(entry);
    const repeats = again?.conversation === conversation ? again.turn.turn : undefined;
    return {
      conversation,
      turn: this.#conversations.addTurn(conversation, entry, { place, follows: parent?.turn.turn, repeats }),
    };
  }

  *#inAnswered(exchange: ExchangeContext, where: TurnRef): Iterable<Occurrence> {
    this.#tools.count(exchange, where);
    this.#shortPrefixes.examine(exchange, where);
    yield* cacheWithinConversation(exchange);
    yield* badCalls(exchange, this.#tools);
    yield* silentFaults(exchange);
    yield* lateDisableParallel(exchange);
    yield* editedThinking(exchange);
  }

  #count({ entry: { failure, startedAt }, tokens, rates, forgot, answered }: ExchangeContext): void {
    this.#totals.requests++;
    if (failure) this.#totals.failed++;
    addTokens(this.#totals.tokens, tokens);
    if (rates) this.#totals.cost += costOf(tokens, rates);
    else if (inputOf(tokens) > 0) this.#gaps.unpriced++;
    if (forgot) this.#gaps.uncompared++;
    if (!answered && !failure) this.#gaps.unanswered++;
    this.#from = Math.min(this.#from, startedAt ?? this.#from);
    this.#to = Math.max(this.#to, startedAt ?? this.#to);
  }

  #notes(): string[] {
    const { uncompared, unpriced, unanswered } = this.#gaps;
    return [
      unanswered > 0 &&
        `The log holds no readable response for ${plural(unanswered, "request")}: aborted, not saved, or a binary stream.`,
      unpriced > 0 && `The costs leave out ${plural(unpriced, "request")} to models whose prices are not known.`,
      uncompared > 0 &&
        `For ${plural(uncompared, "request")}, the one to compare with lay more than ${LOG_LIMITS.recalledBytes / 2 ** 20} MB back. Split the log by application to name those changes.`,
      this.#findings.overflowed && `Past ${LOG_LIMITS.findings} findings, the rest are grouped by rule alone.`,
      this.#tools.overflowed && `Only the first ${formatCount(LOG_LIMITS.tools)} tool names are counted.`,
    ].filter((note) => note !== false);
  }
}
