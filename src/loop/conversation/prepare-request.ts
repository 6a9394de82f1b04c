import { findModel, type ModelOverrides } from "../../api/find-model.js";
import { appendInstruction, callInstruction } from "../../fixes/instruction.js";
import { planStrict } from "../../fixes/strict.js";
import { type Edit, insert, remove } from "../../json/edit.js";
import { edited } from "../../json/patch-value.js";
import { asString, type JsonObject } from "../../json/value.js";
import { IndexedRequest } from "../../request/indexed-request.js";
import { isPending } from "../../request/server-calls.js";
import { leaveToModel } from "../../rules/tool-choice/ask-instead.js";
import type { Feature } from "./features.js";

export interface PrepareOptions {
  allows(feature: Feature): boolean;
  models: ModelOverrides | undefined;
  /** The application's words that wait for a place. */
  instructions: readonly string[];
  /** The last response was cut short by the server, and must be the last message. */
  isPaused: boolean;
}

/** A request as it goes out. */
export interface PreparedRequest {
  request: JsonObject;
  uses: Feature[];
  /** Whether the instructions found a place in it. */
  instructs: boolean;
}

/** Adds `strict` and the instructions, and asks in words for a call that cannot be forced. */
export function prepareRequest(
  body: JsonObject,
  { allows, models, instructions, isPaused }: PrepareOptions,
): PreparedRequest {
  const name = String(body.model);
  const model = { ...findModel(name, models), ...(!allows("system-message") && { systemMessages: false }) };
  const { forcedCalls, structuredOutput, systemMessages } = model;
  const request = new IndexedRequest(body, { models: { [name]: model } });
  const uses: Feature[] = systemMessages ? ["system-message"] : [];
  const edits: Edit[] = [];

  const mayBeStrict = structuredOutput !== false && allows("strict-field") && allows("strict-schemas");
  if (mayBeStrict) edits.push(...planStrict(request).flatMap((plan) => plan.edits));
  if (edits.length > 0) uses.push("strict-field", "strict-schemas");
  // Some platforms refuse the field whatever its value.
  for (const { value, path } of request.tools) if (value.strict === false) edits.push(remove([...path, "strict"]));

  const words = [...instructions];
  const followsAssistant = request.turns.at(-1)?.role === "assistant";
  if (request.forcesCall) {
    const isNative = forcedCalls !== false && request.thinkingMode !== "enabled" && allows("forced-call");
    if (isNative) uses.push("forced-call");
    else edits.push(...leaveToModel());
    if (!isNative || followsAssistant) words.push(callInstruction(asString(request.toolChoice.name)));
  }

  const instructs = words.length > 0 && !isPaused && !request.serverCalls.some(isPending);
  const text = words.join("\n\n");
  // Only the user can speak after the assistant.
  const asUser = insert(["messages", request.messages.length], [{ role: "user", content: text }]);
  if (instructs) edits.push(...(followsAssistant ? [asUser] : appendInstruction(request, text)));

  return { request: edited(body, edits), uses, instructs };
}
