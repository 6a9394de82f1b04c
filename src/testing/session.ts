import type { Context } from "../api/context.js";
import { errorBody, errorResponse } from "../api/errors.js";
import type { ApiMessage } from "../api/stream-events.js";
import { PromptCache } from "../cache/prompt-cache.js";
import { runningTokens } from "../cache/tokens.js";
import type { CheckOptions } from "../engine/options.js";
import { asObject } from "../json/value.js";
import { prefixPartsOf } from "../prefix/parts.js";
import { IndexedRequest } from "../request/indexed-request.js";
import { Binding } from "./binding.js";
import { contentOf } from "./content.js";
import { plainResponse, streamedResponse, wait } from "./deliver.js";
import { Ids } from "./ids.js";
import { judge } from "./judge.js";
import { LOG_LIMITS, type ReceivedRequest, type RequestBody } from "./log.js";
import { endingOf, outputTokensOf, withoutCutInput } from "./message.js";
import { answerModels, requireKnownModel } from "./model-list.js";
import { Pauses } from "./pauses.js";
import { contextOf, parseBody, readBodyText } from "./read-request.js";
import { Recent } from "./recent.js";
import { Refused, refusedWith } from "./refused.js";
import type { Reply } from "./reply.js";
import { Script } from "./script.js";
import { checkThreadFeatures, Threads, withoutStoredBreakpoints } from "./threads.js";

export interface MockOptions extends Pick<CheckOptions, "rules" | "models"> {
  /** Also refuses what the API may refuse: warnings, unknown models, and thinking that was signed elsewhere. */
  refuseDoubtful?: boolean;
  /** The clock by which cache entries and threads expire, in milliseconds. */
  now?: () => number;
}

/** The server with all that it remembers. A reset starts a new one. */
export class Session {
  readonly script = new Script();
  readonly log = new Recent<ReceivedRequest, ReceivedRequest>(LOG_LIMITS);
  readonly #ids = new Ids();
  readonly #now = (): number => this.options.now?.() ?? Date.now();
  readonly #threads = new Threads(this.#now);
  readonly #pauses = new Pauses();
  readonly #cache = new PromptCache();

  constructor(readonly options: MockOptions) {}

  async handle(http: Request, signal: AbortSignal): Promise<Response> {
    signal.throwIfAborted();
    const requestId = this.#ids.next("req");
    const headers = Object.fromEntries(http.headers);
    const received: ReceivedRequest = {
      method: http.method,
      url: http.url,
      headers,
      text: "",
      body: {} as RequestBody,
    };
    const response = await this.#route(http, received, signal).catch((error: unknown) => {
      if (!(error instanceof Refused)) throw error;
      const { errorCode, details, rule, headers } = error.particulars;
      const options = { requestId, headers, details: errorCode ? { error_code: errorCode, ...details } : undefined };
      received.response = errorBody(error.status, error.message, options);
      if (rule) received.rule = rule;
      return errorResponse(error.status, error.message, options);
    });
    received.status = response.status;
    response.headers.set("request-id", requestId);
    if (received.rule) response.headers.set("toolmend-refused-by", received.rule);
    return response;
  }

  async #route(http: Request, received: ReceivedRequest, signal: AbortSignal): Promise<Response> {
    try {
      received.text = await readBodyText(http);
    } finally {
      this.log.set(received, received, received.text.length);
    }
    const context = contextOf(http);
    if (context) return this.#converse(received, context, signal);
    const models = http.method === "GET" ? answerModels(new URL(http.url), this.options.models) : undefined;
    if (!models) throw new Refused(404, "Not Found");
    received.response = models;
    return Response.json(models);
  }

  async #converse(received: ReceivedRequest, context: Context, signal: AbortSignal): Promise<Response> {
    const sent = parseBody(received.text);
    received.body = asObject(sent) as RequestBody;
    const asSent = new IndexedRequest(sent, { ...context, models: this.options.models });
    const request = this.#admit(sent, asSent, context);
    const binding = new Binding(request, this.options.refuseDoubtful ?? false);
    if (context.endpoint === "count_tokens") {
      received.response = { input_tokens: runningTokens(prefixPartsOf(binding.prompt)).at(-1) };
      return Response.json(received.response);
    }

    const reply = await this.script.next(received);
    const { faults } = reply;
    const isStreamed = request.body.stream === true;
    await wait(faults.delayMs, signal);
    if (reply.error) throw refusedWith(reply.error);
    if (faults.errorAfterEvents !== undefined && !isStreamed) throw refusedWith({ status: 529 });

    const message = this.#write(reply, binding);
    const whole = withoutCutInput(message);
    this.#pauses.note(whole);
    received.response = whole;
    const arrives = faults.cutAfterEvents === undefined && faults.errorAfterEvents === undefined;
    if (arrives) this.#threads.store(asSent, request, whole);
    return (isStreamed ? streamedResponse : plainResponse)(message, faults, signal);
  }

  #write(reply: Reply, binding: Binding): ApiMessage {
    const { request, prompt, report } = binding;
    const id = this.#ids.next("msg");
    const content = binding.sign(contentOf(request, reply, this.#ids), id);
    const input = this.#cache.use(prompt, this.#now());
    return {
      id,
      type: "message",
      role: "assistant",
      model: request.context.model,
      content,
      ...endingOf(content, request, reply),
      usage: { ...input, output_tokens: outputTokensOf(content), service_tier: "standard" },
      ...report,
    };
  }

  /** The whole conversation that a body stands for, unless the API would refuse it. */
  #admit(sent: unknown, asSent: IndexedRequest, context: Context): IndexedRequest {
    const { rules, models, refuseDoubtful = false } = this.options;
    const request = asSent.scan.tooDeep ? asSent : this.#threads.expand(asSent);
    const body = request === asSent ? sent : withoutStoredBreakpoints(request, asSent);
    checkThreadFeatures(request === asSent ? asSent : new IndexedRequest(body, context));
    judge(body, { ...context, rules, models, previous: this.#pauses.before(body) }, refuseDoubtful);
    if (request.scan.tooDeep) throw new Refused(400, "toolmend mock: The request is nested too deeply to be read.");
    if (refuseDoubtful) requireKnownModel(request.modelName, models);
    return request;
  }
}
