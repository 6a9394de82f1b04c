import type { Context } from "../api/context.js";
import { errorBody, errorResponse } from "../api/errors.js";
import type { ApiMessage } from "../api/stream-events.js";
import { PromptCache } from "../cache/prompt-cache.js";
import { runningTokens } from "../cache/tokens.js";
import type { CheckOptions } from "../engine/options.js";
import { asObject } from "../json/value.js";
import { prefixPartsOf } from "../prefix/parts.js";
import { IndexedRequest } from "../request/indexed-request.js";
import { checkRules } from "./checks/rules.js";
import { ThinkingBinding } from "./checks/thinking.js";
import { replyContent } from "./reply/content.js";
import { outputTokensOf, stopFields, withoutCutInput } from "./reply/stop-reason.js";
import { httpError, RequestError } from "./request-error.js";
import { modelsResponse, requireKnownModel } from "./routes/models.js";
import { parseBody, readBodyText, requestContext } from "./routes/read-request.js";
import { plainResponse, streamedResponse, wait } from "./routes/write-response.js";
import type { ScriptedReply } from "./script/parse-reply.js";
import { Script } from "./script/script.js";
import { BoundedMap } from "./state/bounded-map.js";
import { Ids } from "./state/ids.js";
import { PausedTurns } from "./state/paused-turns.js";
import { LOG_LIMITS, type ReceivedRequest, type RequestBody } from "./state/request-log.js";
import { checkThreadFeatures, Threads, withoutStoredBreakpoints } from "./state/threads.js";

export interface MockOptions extends Pick<CheckOptions, "rules" | "models"> {
  /** Also refuses what the API may refuse: warnings, unknown models, and thinking that was signed elsewhere. */
  refuseDoubtful?: boolean;
  /** The clock by which cache entries and threads expire, in milliseconds. */
  now?: () => number;
}

/** The server with all that it remembers. A reset starts a new one. */
export class TestServer {
  readonly script = new Script();
  readonly log = new BoundedMap<ReceivedRequest, ReceivedRequest>(LOG_LIMITS);
  readonly #ids = new Ids();
  readonly #now = (): number => this.options.now?.() ?? Date.now();
  readonly #threads = new Threads(this.#now);
  readonly #pauses = new PausedTurns();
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
      if (!(error instanceof RequestError)) throw error;
      const { errorCode, details, rule, headers } = error.options;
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
    const context = requestContext(http);
    if (context) return this.#converse(received, context, signal);
    const models = http.method === "GET" ? modelsResponse(new URL(http.url), this.options.models) : undefined;
    if (!models) throw new RequestError(404, "Not Found");
    received.response = models;
    return Response.json(models);
  }

  async #converse(received: ReceivedRequest, context: Context, signal: AbortSignal): Promise<Response> {
    const sent = parseBody(received.text);
    received.body = asObject(sent) as RequestBody;
    const asSent = new IndexedRequest(sent, { ...context, models: this.options.models });
    const request = this.#admit(sent, asSent, context);
    const binding = new ThinkingBinding(request, this.options.refuseDoubtful ?? false);
    if (context.endpoint === "count_tokens") {
      received.response = { input_tokens: runningTokens(prefixPartsOf(binding.prompt)).at(-1) };
      return Response.json(received.response);
    }

    const reply = await this.script.next(received);
    const { faults } = reply;
    const isStreamed = request.body.stream === true;
    await wait(faults.delayMs, signal);
    if (reply.error) throw httpError(reply.error);
    if (faults.errorAfterEvents !== undefined && !isStreamed) throw httpError({ status: 529 });

    const message = this.#write(reply, binding);
    const whole = withoutCutInput(message);
    this.#pauses.note(whole);
    received.response = whole;
    const arrives = faults.cutAfterEvents === undefined && faults.errorAfterEvents === undefined;
    if (arrives) this.#threads.store(asSent, request, whole);
    return (isStreamed ? streamedResponse : plainResponse)(message, faults, signal);
  }

  #write(reply: ScriptedReply, binding: ThinkingBinding): ApiMessage {
    const { request, prompt, report } = binding;
    const id = this.#ids.next("msg");
    const content = binding.sign(replyContent(request, reply, this.#ids), id);
    const input = this.#cache.use(prompt, this.#now());
    return {
      id,
      type: "message",
      role: "assistant",
      model: request.context.model,
      content,
      ...stopFields(content, request, reply),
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
    checkRules(body, { ...context, rules, models, previous: this.#pauses.before(body) }, refuseDoubtful);
    if (request.scan.tooDeep)
      throw new RequestError(400, "toolmend mock: The request is nested too deeply to be read.");
    if (refuseDoubtful) requireKnownModel(request.modelName, models);
    return request;
  }
}
