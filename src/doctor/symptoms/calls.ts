import { isFailure } from "../../api/blocks.js";
import { stopKindOf } from "../../api/stop-reasons.js";
import { asObject, asString, asText, formatPath, isEqual, isSet, type JsonObject } from "../../json/value.js";
import { quote } from "../../rules/describe.js";
import { type InputProblem, validateInput } from "../../schema/validate.js";
import { excerptOf } from "../excerpt.js";
import type { Kind, Observation } from "../findings.js";
import { blocksOf } from "../message-parts.js";
import type { ToolTally } from "../tool-tally.js";
import type { Visit } from "../visit.js";
import { KINDS } from "./kinds.js";

const KIND_OF_PROBLEM: Record<InputProblem["kind"], Kind | undefined> = {
  "wrong-type": KINDS.wrongType,
  "json-string": KINDS.wrongType,
  "unknown-key": KINDS.inventedParameter,
  "not-in-enum": KINDS.outsideEnum,
  missing: KINDS.offSchema,
  constraint: KINDS.offSchema,
  unchecked: undefined,
};

/** What is wrong with the calls in a response. */
export function* badCalls(visit: Visit, tally: ToolTally): Iterable<Observation> {
  const { response, brokenCalls = [] } = visit.entry;
  const outcome = stopKindOf(response?.stop_reason);
  if (!isSet(response?.stop_reason) || outcome === "discard") return;
  const blocks = blocksOf(response);
  for (const [index, call] of blocks.entries()) {
    if (call.type !== "tool_use") continue;
    const name = asString(call.name) ?? "";
    const path = `response.content.${index}`;
    const report = (kind: Kind, subject: string, message: string): Observation => ({
      kind,
      subject,
      describe: () => ({ message, path }),
    });

    if (outcome === "truncated" && index === blocks.length - 1) {
      yield report(
        KINDS.truncatedCall,
        name,
        `The response stopped for ${response.stop_reason} inside its call to ${quote(name)}.`,
      );
    } else if (brokenCalls.includes(call)) {
      tally.countOffSchema(name);
      yield report(KINDS.offSchema, name, `The streamed input of a call to ${quote(name)} is not JSON.`);
    } else if (!visit.news.tool(name)) {
      const isKnown = visit.news.knowsAllTools && !visit.news.hasUnlistedTools && !isSet(call.toolset_name);
      if (isKnown)
        yield report(KINDS.unknownTool, name, `The model called ${quote(name)}, which is not in the request's tools.`);
    } else {
      const problems = offSchema(visit, call, path);
      if (problems.length > 0) tally.countOffSchema(name);
      yield* problems;
      const mistaken = mistakenFor(visit, call);
      const message = `A call to ${quote(mistaken)} failed, and the model then gave the same input to ${quote(name)}.`;
      if (mistaken) yield report(KINDS.wrongTool, `${mistaken} for ${name}`, message);
    }
  }
}

function offSchema({ news }: Visit, { name, input }: JsonObject, path: string): Observation[] {
  const schema = news.tool(asText(name))?.value.input_schema;
  const bySubject = new Map<string, Observation>();
  for (const problem of isSet(schema) ? validateInput(schema, input, { closed: true }) : []) {
    const kind = KIND_OF_PROBLEM[problem.kind];
    // The same parameter of every item in a list is one subject.
    const subject = problem.path.reduce<string>(
      (head, key) => head + (typeof key === "number" ? "[]" : `.${key}`),
      asText(name),
    );
    if (!kind || bySubject.has(subject)) continue;
    const describe: Observation["describe"] = () => ({
      message: `In a call to ${quote(name)}: ${problem.message}`,
      path: formatPath([path, "input", ...problem.path]),
      excerpt: excerptOf(input),
    });
    bySubject.set(subject, { kind, subject, describe });
  }
  return [...bySubject.values()];
}

/** A log does not say what was meant. The nearest sign is a failed call whose input then goes to another tool. */
function mistakenFor({ news }: Visit, { name, input }: JsonObject): string | undefined {
  const valuesOf = (each: unknown): unknown[] => Object.values(asObject(each));
  if (valuesOf(input).length === 0) return undefined;
  return news.rounds
    .at(-1)
    ?.calls.find(
      (earlier) =>
        earlier.name !== name &&
        earlier.results.some(({ value }) => isFailure(value)) &&
        isEqual(valuesOf(earlier.block.value.input), valuesOf(input)),
    )?.name;
}
