import { type Rejection, UNEXPECTED_ROLE } from "../api/rejection.js";
import { mentionsSchemas, refusesStrictField } from "../api/strict.js";
import { asArray, asObject, asText, isSet, type JsonObject } from "../json/value.js";
import { unfinishedServerCall } from "../rules/server/unfinished-call.js";
import { refusedField } from "../rules/shape/refused-field.js";
import { systemUnsupported } from "../rules/system/unsupported.js";
import { forcedUnsupported } from "../rules/tool-choice/forced-unsupported.js";
import { forcedWithThinking } from "../rules/tool-choice/forced-with-thinking.js";
import type { UnsupportedFeature } from "./events.js";
import type { Emulation } from "./forced/emulation.js";
import type { ApiCall } from "./request/api-call.js";
import type { Remedy, RepairState } from "./request/repair-state.js";

export const LACKS: Readonly<Record<UnsupportedFeature, string>> = {
  "forced-calls": "forced calls",
  "forced-calls-while-thinking": "forced calls in this thinking mode",
  strict: "the field strict",
  "added-strict": "a tool that toolmend made strict",
  "system-messages": "system messages",
};

/** A lack together with what it may depend on. */
export function circumstancesOf(lack: UnsupportedFeature, { body, context }: ApiCall): string {
  if (lack === "forced-calls-while-thinking") return `${lack} ${asText(asObject(body.thinking).type).slice(0, 20)}`;
  return lack === "strict" ? `${lack} ${context.betas?.join()}` : lack;
}

export const hasStrictTools = (body: JsonObject): boolean =>
  asArray(body.tools).some((tool) => isSet(asObject(tool).strict));

/** Unsafe, but where the field does not exist there is no other way to be served at all. */
export const WITHOUT_STRICT: Remedy = {
  refusal: "tools.0.custom.strict: Extra inputs are not permitted",
  apply: [refusedField.id],
};

/** What a refusal that no fix answers says of the model. `answered` is the draft, checked with that refusal. */
export function lackIn(
  rejection: Rejection,
  answered: RepairState,
  emulation: Emulation | undefined,
): UnsupportedFeature | undefined {
  const confirmed = answered.remaining.filter((finding) => finding.confirmed).map(({ rule }) => rule);
  const isAboutRole = [...systemUnsupported.wording, UNEXPECTED_ROLE].some((wording) => rejection.matches(wording));

  if (confirmed.includes(forcedUnsupported)) return "forced-calls";
  if (confirmed.includes(forcedWithThinking)) return "forced-calls-while-thinking";
  if (refusesStrictField(rejection)) return "strict";
  if (emulation?.addsStrict && mentionsSchemas(rejection)) return "added-strict";
  return emulation?.addsSystemMessage && isAboutRole ? "system-messages" : undefined;
}

/** In a thread, only the server knows that one of its own calls is pending, which leaves no place for an instruction. */
export function isForPendingCall(rejection: Rejection, emulation: Emulation | undefined): boolean {
  const continues = emulation?.request.continuesThread ?? false;
  return continues && unfinishedServerCall.wording.some((wording) => rejection.matches(wording));
}
