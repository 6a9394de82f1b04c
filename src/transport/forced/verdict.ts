import { stopKindOf } from "../../api/stop-reasons.js";
import { asArray, asObject, asText, formatPath, isSet, type JsonObject } from "../../json/value.js";
import { fitsChoice, meetsChoice, sinceFallback } from "../../request/choice.js";
import type { IndexedRequest } from "../../request/indexed-request.js";
import { quote } from "../../rules/describe.js";
import { type InputProblem, validateInput } from "../../schema/validate.js";
import type { Miss } from "../events.js";

export interface Missed {
  cause: Miss;
  /** For the application. */
  message: string;
  /** For the model. It repeats none of the model's words, which a tool's output may have put there. */
  reminder: string;
}

/** `passed`: it is handed back as a forced call would be. `unfinished`: it is handed back as it is. */
export type Verdict = "passed" | "unfinished" | Missed;

/** The blocks of the assistant turn that the response carries on, such as a paused one. */
export function carriedOver({ turns }: IndexedRequest): JsonObject[] {
  const last = turns.at(-1);
  return last?.role === "assistant" ? last.blocks.map(({ value }) => value) : [];
}

export function judge(
  request: IndexedRequest,
  message: JsonObject,
  hasBrokenInput: (block: JsonObject) => boolean,
): Verdict {
  const { toolChoice } = request;
  const content = sinceFallback(asArray(message.content).map(asObject));
  const outcome = stopKindOf(message.stop_reason);
  if (message.stop_reason === "schema_enforcement_failed") {
    const reminder = "Follow the tool's input schema exactly.";
    return { cause: "schema-enforcement", message: "The API could not hold the call to its schema.", reminder };
  }
  if (outcome === "continue") return "passed";
  if (outcome === "truncated" || outcome === "discard") return "unfinished";

  if (!meetsChoice(toolChoice, [...carriedOver(request), ...content])) {
    return outcome === undefined ? "unfinished" : noCall(content.find(({ type }) => type === "tool_use"));
  }
  for (const block of content) {
    if (block.type !== "tool_use" || !fitsChoice(toolChoice, block)) continue;
    const missed = hasBrokenInput(block) ? brokenInput(block) : judgeCall(request, block);
    if (missed) return missed;
  }
  return "passed";
}

function judgeCall(request: IndexedRequest, block: JsonObject): Missed | undefined {
  if (isSet(block.toolset_name)) return undefined;
  const tool = request.tool(asText(block.name));
  if (!tool) return request.knowsAllTools && !request.hasUnlistedTools ? noCall(block) : undefined;

  const schema = tool.value.input_schema;
  // Input that is too costly to check would be no easier the next time.
  const found = isSet(schema) ? validateInput(schema, block.input) : [];
  const problems = found.filter(({ kind }) => kind !== "unchecked").slice(0, 3);
  if (problems.length === 0) return undefined;
  return {
    cause: "invalid-input",
    message: `The call to ${quote(block.name)} did not fit its schema: ${problems.map(({ message }) => message).join(" ")}`,
    reminder: `Follow the input schema exactly, and take care with: ${placesIn(schema, problems)}.`,
  };
}

/** Names only the keys that the schema itself has. */
function placesIn(schema: unknown, problems: readonly InputProblem[]): string {
  const declared = JSON.stringify(schema);
  const places = problems.map(({ path, kind }) => {
    const known = path.filter((key) => typeof key === "number" || declared.includes(JSON.stringify(key)));
    return `${formatPath(["input", ...known])} (${kind})`;
  });
  return [...new Set(places)].join(", ");
}

const noCall = (other: JsonObject | undefined): Missed => ({
  cause: "no-call",
  message: other ? `The model called ${quote(other.name)} instead.` : "The model answered without a call.",
  reminder: "No other answer can be used, so make the call even if you are unsure.",
});

const brokenInput = ({ name }: JsonObject): Missed => ({
  cause: "invalid-input",
  message: `The input of the call to ${quote(name)} was no JSON.`,
  reminder: "The input must be valid JSON.",
});
