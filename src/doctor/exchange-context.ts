import { findModel, type ModelOverrides } from "../api/find-model.js";
import type { Model } from "../api/models.js";
import { isLongEnough } from "../cache/tokens.js";
import type { LogEntry } from "../formats/logs/entry.js";
import { asArray, asObject, asString, type JsonObject, type Path } from "../json/value.js";
import type { PrefixHashes } from "../prefix/hash.js";
import { IndexedRequest } from "../request/indexed-request.js";
import type { Ancestry } from "./exchange-index.js";
import type { TurnRef } from "./findings.js";
import { echoOf, thinkingOf, toolCallsOf } from "./message-parts.js";
import type { TokenCounts } from "./report.js";
import type { RingBuffer, RingSlice } from "./ring-buffer.js";
import { isSummed, ratesOf, tokenCountsOf } from "./usage.js";

/** The little that is remembered of every recent exchange. */
export interface PastExchange extends TurnRef {
  call: string | undefined;
  answered: boolean;
  /** For one that was not answered, the last before it that was. */
  lastAnswered: PastExchange | undefined;
  startedAt: number | undefined;
  durationMs: number;
  head: number;
  history: number | undefined;
  /** Present where the response had thinking. */
  echo: number | undefined;
  summed: boolean;
  /** How many calls the response made, where the request allowed several. */
  parallelCalls: number;
  /** The request and the response, where a later request may need to be compared with them. */
  kept: readonly [request: RingSlice | undefined, response: RingSlice | undefined] | undefined;
}

export interface PreviousExchange {
  request: JsonObject;
  response: JsonObject;
}

export interface Surroundings extends Ancestry<PastExchange> {
  outline: PrefixHashes;
  ring: RingBuffer;
  models: ModelOverrides | undefined;
}

/** One exchange while it is examined. What is dear to work out waits until a symptom asks for it. */
export class ExchangeContext {
  readonly tokens: TokenCounts;
  readonly model: Model;
  readonly rates: TokenCounts | undefined;
  /** The answered exchange that this one carries on from. */
  readonly parent: PastExchange | undefined;
  /** Whether something to compare with had already been written over. */
  forgot = false;
  #previous: PreviousExchange | undefined;
  #whole: IndexedRequest | undefined;
  #newPart: IndexedRequest | undefined;

  constructor(
    readonly entry: LogEntry,
    readonly around: Surroundings,
  ) {
    this.tokens = tokenCountsOf(entry.response);
    this.model = findModel(entry.model, around.models);
    // A deployment's name says nothing, but the response names the model behind it.
    const answering = findModel(asString(entry.response?.model) ?? "", around.models);
    this.rates = ratesOf(this.model.prices ? this.model : answering, entry.response);
    this.parent = around.parent?.answered ? around.parent : around.parent?.lastAnswered;
  }

  get answered(): boolean {
    return this.entry.response !== undefined;
  }

  get continuesThread(): boolean {
    return asObject(this.entry.body.thread).type === "continue";
  }

  /** It has a breakpoint after a prefix that is long enough, and yet nothing was read or written. */
  get hasIgnoredMarker(): boolean {
    const { cacheRead, cacheWrite, uncached } = this.tokens;
    return (
      cacheRead + cacheWrite === 0 &&
      this.entry.bodyText?.includes('"cache_control"') === true &&
      isLongEnough(this.whole, uncached)
    );
  }

  /** The parent's request and response. */
  get previous(): PreviousExchange | undefined {
    this.#previous ??= this.parent?.kept && this.recall(this.parent);
    return this.#previous;
  }

  get whole(): IndexedRequest {
    this.#whole ??= this.index(this.entry.body);
    return this.#whole;
  }

  /** The request with only the messages that its parent lacked, so that a fault in a history counts once. */
  get newPart(): IndexedRequest {
    this.#newPart ??= this.index(this.#newsBody());
    return this.#newPart;
  }

  /** Where a path of `newPart` lies in the request as it was sent. */
  pathInRequest([section, index, ...rest]: Path): Path {
    if (section === undefined || index === undefined) return section === undefined ? [] : [section];
    const shift = this.continuesThread && this.previous ? -1 : this.around.firstNew;
    return [section, section === "messages" ? Number(index) + shift : index, ...rest];
  }

  index(body: JsonObject, previous?: PreviousExchange): IndexedRequest {
    return new IndexedRequest(body, { ...this.entry.context, models: this.around.models, previous });
  }

  recall({ kept = [undefined, undefined] }: PastExchange): PreviousExchange | undefined {
    const [request, response] = kept.map((each) => each && this.around.ring.recall(each));
    this.forgot ||= !request || !response;
    return request && response ? { request: JSON.parse(request), response: JSON.parse(response) } : undefined;
  }

  leaveTrace(where: TurnRef): PastExchange {
    const { body, response, startedAt, durationMs } = this.entry;
    const { outline, ring } = this.around;
    const thought = thinkingOf(response).length > 0;
    const isComparable = response && (thought || body.thread || this.tokens.cacheRead + this.tokens.cacheWrite > 0);
    return {
      conversation: where.conversation,
      turn: where.turn,
      call: this.entry.call,
      answered: this.answered,
      lastAnswered: this.answered ? undefined : this.parent,
      startedAt,
      durationMs,
      head: outline.head,
      history: outline.history.at(-1),
      echo: thought ? echoOf(response) : undefined,
      summed: isSummed(response),
      parallelCalls: asObject(body.tool_choice).disable_parallel_tool_use ? 0 : toolCallsOf(response).length,
      kept: isComparable ? [ring.keep(this.#textToKeep()), ring.keep(JSON.stringify(response))] : undefined,
    };
  }

  /** A thread's tools are sent once, and must be handed down. */
  #textToKeep(): string {
    const { body, bodyText } = this.entry;
    return this.continuesThread
      ? JSON.stringify({ ...body, tools: this.previous?.request.tools })
      : (bodyText ?? JSON.stringify(body));
  }

  #newsBody(): JsonObject {
    const { body } = this.entry;
    const messages = asArray(body.messages).slice(this.around.firstNew);
    if (!this.continuesThread || !this.previous) return { ...body, messages };
    const { request, response } = this.previous;
    const reply = { role: "assistant", content: response.content };
    return {
      ...body,
      thread: request.tools ? undefined : body.thread,
      tools: request.tools,
      messages: [reply, ...messages],
    };
  }
}
