import { appendInstruction, callInstruction } from "../../fixes/instruction.js";
import type { JsonDocument } from "../../json/document.js";
import { copyOf, type Edit, remove } from "../../json/edit.js";
import { asArray, asObject, asString, type JsonObject } from "../../json/value.js";
import { addBreakpoint, canHaveBreakpoint, hasBreakpoint } from "../../request/breakpoints.js";
import { isForced } from "../../request/choice.js";
import { IndexedRequest, type IndexOptions } from "../../request/indexed-request.js";
import type { Rule } from "../../rules/rule.js";
import { leaveToModel } from "../../rules/tool-choice/ask-instead.js";
import { forcedUnsupported } from "../../rules/tool-choice/forced-unsupported.js";
import { forcedWithThinking } from "../../rules/tool-choice/forced-with-thinking.js";
import { withoutTools } from "../../rules/tool-choice/without-tools.js";
import type { UnsupportedFeature } from "../events.js";
import type { RepairState } from "../request/repair-state.js";
import { harmlessStrictEdits } from "./strict.js";

/** A forced call, put to a model that takes none. */
export interface Emulation {
  /** Mended, and with its `tool_choice` still forced. */
  request: IndexedRequest;
  /** What is sent in its place. */
  document: JsonDocument;
  addsStrict: boolean;
  addsSystemMessage: boolean;
  /** The response's thinking will be bound to something that the application's history lacks. */
  bindsThinking: boolean;
}

export interface EmulationOptions {
  lacks: ReadonlySet<UnsupportedFeature>;
  /** Follows the instruction. */
  reminder: string;
  canInstruct: boolean;
}

export const isForcingRule = (rule: Rule): boolean => rule === forcedUnsupported || rule === forcedWithThinking;

export function isEmulated({ document, remaining }: RepairState, lacks: ReadonlySet<UnsupportedFeature>): boolean {
  if (!isForced(asObject(document.value.tool_choice))) return false;
  const faults = remaining.filter(
    ({ path, severity, rule }) => path[0] === "tool_choice" && (severity === "error" || rule === withoutTools),
  );
  // A call that no model could make is not worth three attempts. The API's refusal tells more.
  if (!faults.every(({ rule }) => isForcingRule(rule))) return false;
  return faults.length > 0 || lacks.has("forced-calls") || lacks.has("forced-calls-while-thinking");
}

export function emulate(draft: RepairState, { lacks, reminder, canInstruct }: EmulationOptions): Emulation {
  const request = new IndexedRequest(draft.document.value, draft.options);
  const { type, name } = request.toolChoice;
  const forced = type === "tool" ? asString(name) : undefined;
  const words = `${callInstruction(forced)} ${reminder}`.trimEnd();
  const options = lacks.has("system-messages") ? withoutSystemMessages(request) : draft.options;

  let { document } = draft;
  let asked = firstAsked(document.value, options);
  const strict = lacks.has("strict") || lacks.has("added-strict") ? [] : harmlessStrictEdits(asked, forced);
  const instructs = canInstruct && appendInstruction(asked, words).length > 0;
  if (instructs && request.automaticBreakpoint) {
    document = document.edited(pinAutomaticMarker(asked));
    asked = firstAsked(document.value, options);
  }
  const instruction = instructs ? appendInstruction(asked, words) : [];
  document = document.edited([...leaveToModel(), ...instruction, ...strict]);

  return {
    request,
    document,
    addsStrict: strict.length > 0,
    addsSystemMessage: asArray(document.value.messages).length > request.messages.length,
    bindsThinking: (instructs || strict.length > 0) && request.model.prefixCheck !== "never",
  };
}

/** A resumed request must repeat the one that was cut short, so its edits are worked out without the partial answer. */
function firstAsked(body: JsonObject, options: IndexOptions): IndexedRequest {
  const request = new IndexedRequest(body, options);
  const last = request.turns.at(-1);
  if (!request.resumes || last?.role !== "assistant") return request;
  return new IndexedRequest({ ...body, messages: asArray(body.messages).slice(0, last.messages[0].index) }, options);
}

function withoutSystemMessages({ options, context, model }: IndexedRequest): IndexOptions {
  return { ...options, models: { [context.model ?? ""]: { ...model, systemMessages: false } } };
}

/** Left to itself it would mark the instruction, and write an entry that no later request can read. */
function pinAutomaticMarker({ allBlocks }: IndexedRequest): Edit[] {
  const path = ["cache_control"];
  const last = allBlocks.findLast(canHaveBreakpoint);
  return last && !hasBreakpoint(last) ? [remove(path), addBreakpoint(last, copyOf(path))] : [remove(path)];
}
