import { findModel } from "../../api/find-model.js";
import { Rejection } from "../../api/rejection.js";
import { isForced } from "../../api/tool-choice.js";
import { addUsage } from "../../api/usage.js";
import { type Change, toChange } from "../../engine/repair.js";
import { runRepair } from "../../engine/run-repair.js";
import { undoRenames } from "../../engine/undo-renames.js";
import type { Edit } from "../../json/edit.js";
import { edited } from "../../json/patch-value.js";
import { asArray, asObject, type JsonObject } from "../../json/value.js";
import { IndexedRequest } from "../../request/indexed-request.js";
import { isPending } from "../../request/server-calls.js";
import { failureOf } from "../../rules/server/close-call.js";
import { untilAborted } from "../abort.js";
import type { MessagesResource, RunState } from "../client.js";
import type { LoopOptions } from "../options.js";
import { blamedFeature, type Feature, rememberRefused, wasRefused } from "./features.js";
import { type PreparedRequest, prepareRequest } from "./prepare-request.js";
import { fieldsAfter, isEmptyResponse, resumptionTokenOf } from "./response.js";
import { type ReceivedResponse, send } from "./send.js";

/** Each refusal that is answered changes the request, so this is only a backstop. */
const MAX_REFUSALS = 8;

export type ModelResponse = ReceivedResponse & { prepared: PreparedRequest };

/**
 * The history, and the requests that extend it. It only ever grows at its end, since thinking and the cache are bound
 * to what came before. An instruction joins it together with the response that it brought about, and never alone.
 */
export class Conversation {
  #body: JsonObject;
  #usage: JsonObject = { input_tokens: 0, output_tokens: 0 };
  #sentTools: unknown;
  #instructions: string[] = [];
  #isPaused = false;
  /** The request that a resumption token must go with. */
  #resumption: PreparedRequest | undefined;
  readonly #changes: Change[] = [];
  readonly #renamings: ((call: JsonObject) => Edit[])[] = [];
  readonly #refused = new Set<Feature>();
  readonly #maxTokensLimit: number;

  constructor(
    readonly endpoint: MessagesResource,
    body: JsonObject,
    readonly options: LoopOptions,
  ) {
    this.#body = body;
    this.#repair();
    const { maxOutputTokens = Number.POSITIVE_INFINITY } = findModel(String(body.model), options.models);
    this.#maxTokensLimit = Math.min(options.maxTokensLimit ?? 4 * Number(body.max_tokens), maxOutputTokens);
  }

  get choice(): JsonObject {
    return asObject(this.#body.tool_choice);
  }

  set choice(tool_choice: JsonObject) {
    this.#body = { ...this.#body, tool_choice };
  }

  get forcesCall(): boolean {
    return isForced(this.choice);
  }

  /** A call under the name and the keys that its tool was declared with. */
  asDeclared(call: JsonObject): JsonObject {
    return this.#renamings.reduceRight((each, undo) => edited(each, undo(each)), call);
  }

  instruct(text: string): void {
    if (!this.#instructions.includes(text)) this.#instructions.push(text);
  }

  /** Doubles `max_tokens`, and says whether there was room to. */
  raiseMaxTokens(): boolean {
    const current = Number(this.#body.max_tokens);
    if (!(current < this.#maxTokensLimit)) return false;
    this.#body = { ...this.#body, max_tokens: Math.min(2 * current, this.#maxTokensLimit) };
    return true;
  }

  /** Gets the next response. The history takes it only through `keep`. */
  async ask(): Promise<ModelResponse> {
    const { signal, onCall } = this.options;
    const declared: LoopOptions["onCall"] = (call) => {
      const { name, input } = this.asDeclared({ type: "tool_use", ...call });
      return onCall?.({ id: call.id, name: String(name), input });
    };
    const options = { ...this.options, onCall: onCall && declared };
    if (!this.#resumption) this.#repair();
    for (let refusals = 0; ; refusals++) {
      const prepared = this.#resumption ?? this.#prepared();
      try {
        const received = await untilAborted(signal, () => send(this.endpoint, prepared.request, options));
        this.#usage = addUsage(this.#usage, received.message.usage);
        // Only a request that passes without the feature shows that the feature was to blame.
        if (refusals > 0) for (const each of this.#refused) rememberRefused(this.endpoint, each, this.#body);
        return { ...received, prepared };
      } catch (error) {
        const { status, message } = asObject(error);
        const mayRecover = status === 400 && refusals < MAX_REFUSALS && !this.#resumption;
        if (!mayRecover || !this.#recover(String(message), prepared)) throw error;
      }
    }
  }

  keep({ message, prepared }: ModelResponse, isPaused: boolean): void {
    const reply = message.content.length > 0 ? [{ role: "assistant", content: message.content }] : [];
    const messages = [...asArray(prepared.request.messages), ...reply];
    const token = isPaused ? resumptionTokenOf(message) : undefined;
    const resumed = { ...prepared.request, messages, resumption: { type: "enabled", token } };
    this.#resumption = token ? { ...prepared, request: resumed } : undefined;
    this.#isPaused = isPaused && (this.#isPaused || !isEmptyResponse(message));
    if (isEmptyResponse(message)) return;

    this.#body = { ...fieldsAfter(message, this.#body), messages };
    this.#sentTools = prepared.request.tools;
    if (prepared.instructs) this.#instructions = [];
  }

  answer(results: readonly JsonObject[]): void {
    if (results.length > 0) this.#append({ role: "user", content: results });
  }

  /** The history as it stands, for a caller who is going to answer its last call. */
  progress(): RunState {
    return {
      messages: [...asArray(this.#body.messages)],
      tools: [...asArray(this.#sentTools ?? this.#prepared().request.tools)],
      usage: this.#usage,
      changes: this.#changes,
      heldInstructions: this.#instructions,
    };
  }

  /** The history, made ready for a user message: an open server call would forbid one. */
  close(): RunState {
    const open = new IndexedRequest(this.#body).serverCalls.filter(isPending);
    const failures = open.flatMap((call) => failureOf(call) ?? []);
    if (failures.length > 0) this.#append({ role: "assistant", content: failures });
    this.#repair();
    return this.progress();
  }

  #append(message: JsonObject): void {
    this.#body = { ...this.#body, messages: [...asArray(this.#body.messages), message] };
  }

  #prepared(): PreparedRequest {
    const allows = (feature: Feature): boolean =>
      !(feature === "strict-field" && this.options.strict === false) &&
      !this.#refused.has(feature) &&
      !wasRefused(this.endpoint, feature, this.#body);
    const { models } = this.options;
    return prepareRequest(this.#body, { allows, models, instructions: this.#instructions, isPaused: this.#isPaused });
  }

  /** Whether the refusal has led to a change that is worth another attempt. */
  #recover(refusal: string, { uses }: PreparedRequest): boolean {
    const feature = blamedFeature(uses, new Rejection(refusal));
    if (feature) this.#refused.add(feature);
    return feature !== undefined || this.#repair(refusal);
  }

  #repair(refusal?: string): boolean {
    const mending = runRepair(this.#body, { models: this.options.models, refusal, skipAdvice: true });
    if (mending.fixed.length === 0) return false;
    this.#body = asObject(mending.request);
    for (const each of mending.fixed) this.#changes.push(toChange(each));
    const undo = undoRenames(mending);
    if (undo) this.#renamings.push(undo.edits);
    return true;
  }
}
