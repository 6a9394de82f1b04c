import { check, type Finding } from "../engine/check.js";
import { IndexedRequest } from "../request/indexed-request.js";
import { quote } from "../rules/describe.js";
import { API_VERSION, betasOf, countRequests, MAX_REQUESTS, ProbeError, type ProbePlan, requestFor } from "./plan.js";

const NAMES_SHOWN = 20;

/** Throws where the plan is sure to fail, before any of it is paid for. Returns what `check` says of the tools. */
export function preflight(plan: ProbePlan): Finding[] {
  if (plan.models.length === 0) throw new ProbeError('No model is named. Add "models", or pass --model.');
  if (plan.tools.length === 0) throw new ProbeError('There are no tools. Add "tools", or pass --mcp.');
  if (countRequests(plan) > MAX_REQUESTS) {
    throw new ProbeError(`That makes ${countRequests(plan)} requests, and the limit is ${MAX_REQUESTS}.`);
  }

  let onTools: Finding[] = [];
  for (const [index, each] of plan.cases.entries()) {
    for (const model of plan.models) {
      const findings = check(requestFor(plan, model, each), { version: API_VERSION, betas: betasOf(plan) });
      const error = findings.find(({ severity }) => severity === "error");
      if (error) {
        const subject = error.path.startsWith("messages") ? `cases.${index}` : "these requests";
        throw new ProbeError(
          `The API would refuse ${subject} on ${model}. ${error.message} ${error.hint} (${error.rule})`,
        );
      }
      onTools = findings.filter(({ path }) => path.startsWith("tools."));
    }
  }
  checkExpectations(plan);
  return onTools;
}

function checkExpectations({ tools, cases }: ProbePlan): void {
  const request = new IndexedRequest({ tools });
  for (const [index, { expect }] of cases.entries()) {
    const unknown = expect.find((name) => name !== null && !request.tool(name));
    if (unknown === undefined) continue;
    const names = request.tools.slice(0, NAMES_SHOWN).map(({ name }) => name);
    const more = tools.length > NAMES_SHOWN ? ", …" : "";
    throw new ProbeError(
      `cases.${index}.expect names ${quote(unknown)}, which is not among the tools: ${names.join(", ")}${more}. For no call, write null.`,
    );
  }
}
